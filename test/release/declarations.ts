import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { API, SignatureKind, SymbolFlags, TypeFormatFlags } from 'typescript/sync'
import { ROOT } from '../support/cli.ts'
import { section } from './snapshot.ts'

const FORMAT = TypeFormatFlags.NoTruncation | TypeFormatFlags.UseAliasDefinedOutsideCurrentScope
const NAMED_TYPE = SymbolFlags.Interface | SymbolFlags.Class | SymbolFlags.TypeAlias
const byName = (a, b) => (a.name < b.name ? -1 : 1)

/**
 * Asks the compiler what each entry point of package.json exports. `reached` has our types that are not exported, but
 * that authors meet as options and results, so that their members are promises too.
 */
export function readDeclarations() {
  const entries = Object.entries(JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).exports)
    .filter(([, target]) => target.endsWith('.js'))
    .map(([path, target]) => [join('ebbtide', path), join(ROOT, target.replace(/^\.\/dist\/(.*)\.js$/, '$1.ts'))])
  const api = new API({ cwd: ROOT })
  try {
    const [{ checker }] = api.createSnapshot({ openProjects: [join(ROOT, 'tsconfig.json')] }).getProjects()
    const printer = new Printer(checker)
    const entryPoints = entries.map(([name, file]) => ({
      name,
      exports: [...checker.getExportsOfModule(checker.getSymbolOfSourceFile(file))].sort(byName).map((exported) => {
        const symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported
        const comment = checker.getDocumentationCommentOfSymbol(symbol)
        return { name: exported.name, comment, lines: printer.print(symbol, exported.name) }
      }),
    }))
    return { entryPoints, reached: printer.printReached() }
  } finally {
    api.close()
  }
}

const isOurs = (symbol) => symbol?.declarations.some(({ path }) => !path.includes('/node_modules/')) ?? false
const isPublic = (symbol) => isOurs(symbol) && !/^(__)?#|^prototype$/.test(symbol.name)

class Printer {
  #checker
  #visited = new Set()
  #printed = new Set()
  #reached = new Set()

  constructor(checker) {
    this.#checker = checker
  }

  print(symbol, name = symbol.name) {
    this.#printed.add(symbol)
    const checker = this.#checker
    if (!(symbol.flags & NAMED_TYPE)) return [`const ${name}: ${this.#text(checker.getTypeOfSymbol(symbol), true)}`]
    const type = checker.getDeclaredTypeOfSymbol(symbol)
    if (symbol.flags & SymbolFlags.TypeAlias) return [`type ${this.#text(type)} = ${this.#text(type, true)}`]
    if (!(symbol.flags & SymbolFlags.Class)) return section(`interface ${this.#text(type)}`, this.#members(type))
    const statics = checker.getTypeOfSymbol(symbol)
    return section(`class ${name}`, [
      ...checker.getSignaturesOfType(statics, SignatureKind.Construct).map((each) => checker.signatureToString(each)),
      ...this.#members(statics).map((line) => `static ${line}`),
      ...this.#members(type),
    ])
  }

  printReached() {
    const blocks = []
    // Printing one reaches more, and a Set's iterator takes those in.
    for (const symbol of this.#reached)
      if (!this.#printed.has(symbol)) blocks.push({ name: symbol.name, lines: this.print(symbol) })
    return blocks.sort(byName).flatMap(({ lines }) => lines)
  }

  #members(type) {
    return this.#checker
      .getPropertiesOfType(type)
      .filter(isPublic)
      .sort(byName)
      .map((member) => {
        const mark = member.flags & SymbolFlags.Optional ? '?' : ''
        return `${member.name}${mark}: ${this.#text(this.#checker.getTypeOfSymbol(member))}`
      })
  }

  #text(type, isExpanded = false) {
    if (isExpanded) this.#visitParts(type)
    this.#visit(type)
    const flags = isExpanded ? FORMAT | TypeFormatFlags.InTypeAlias | TypeFormatFlags.UseStructuralFallback : FORMAT
    return this.#checker.typeToString(type, undefined, flags)
  }

  #visit(type) {
    if (!type || this.#visited.has(type)) return
    this.#visited.add(type)
    const alias = type.getAliasSymbol()
    const symbol = alias ?? type.getSymbol()
    // Of a Pick, only what it picks is promised.
    if (alias?.name === 'Pick') return this.#visitParts(type)
    const given = alias
      ? type.getAliasTypeArguments()
      : type.isTypeReference()
        ? this.#checker.getTypeArguments(type)
        : []
    for (const argument of given) this.#visit(argument)
    if (!symbol || !(symbol.flags & NAMED_TYPE)) this.#visitParts(type)
    else if (isOurs(symbol)) this.#reached.add(symbol)
  }

  #visitParts(type) {
    const checker = this.#checker
    if (type.isUnionType() || type.isIntersectionType()) for (const part of type.getTypes()) this.#visit(part)
    else if (type.isTypeParameter()) this.#visit(checker.getConstraintOfTypeParameter(type))
    else if (type.isObjectType()) {
      for (const member of checker.getPropertiesOfType(type).filter(isPublic))
        this.#visit(checker.getTypeOfSymbol(member))
      for (const signature of checker.getSignaturesOfType(type, SignatureKind.Call)) {
        for (const parameter of signature.getParameters()) this.#visit(checker.getTypeOfSymbol(parameter))
        this.#visit(signature.getReturnType())
      }
    }
  }
}
