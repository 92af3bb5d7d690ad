import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { API, SignatureKind, SymbolFlags } from 'typescript/sync'
import { ROOT } from '../support/cli.ts'
import { section } from './snapshot.ts'

const NAMED_TYPE = SymbolFlags.Interface | SymbolFlags.Class | SymbolFlags.TypeAlias
/** What these hold is part of the promise. Of other libraries' types, the name is enough. */
const CONTAINERS = /^(Promise|Iterable|Record|(Readonly)?(Array|Map|Set))$/
/** The runtime's own view of what an author declared. Their names are ordinary words, which the manual has too. */
const OPAQUE = { FunctionSet: ['declared', 'functions', 'sources'], Kind: ['definition', 'types'] }
const byName = (a, b) => (a.name < b.name ? -1 : 1)

/**
 * Asks the compiler what each entry point of package.json exports. A type that is not exported is printed by its
 * shape, so renaming it changes nothing here.
 *
 * @param isShown Whether the manual shows a member of this name. No other is printed.
 */
export function readDeclarations(isShown) {
  const entries = Object.entries(JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).exports)
    .filter(([, target]) => /\w\.js$/.test(target))
    .map(([path, target]) => [join('ebbtide', path), join(ROOT, target.replace(/^\.\/dist\/(.*)\.js$/, '$1.ts'))])
  const api = new API({ cwd: ROOT })
  try {
    const [{ checker }] = api.createSnapshot({ openProjects: [join(ROOT, 'tsconfig.json')] }).getProjects()
    const modules = entries.map(([name, file]) => ({
      name,
      exports: [...checker.getExportsOfModule(checker.getSymbolOfSourceFile(file))].sort(byName).map((exported) => ({
        name: exported.name,
        symbol: exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported,
      })),
    }))
    const exported = new Set(modules.flatMap(({ exports }) => exports.map(({ symbol }) => symbol)))
    const printer = new Printer(checker, exported, isShown)
    return modules.map(({ name, exports }) => ({
      name,
      exports: exports.map(({ name, symbol }) => ({
        name,
        comment: checker.getDocumentationCommentOfSymbol(symbol),
        lines: printer.print(symbol, name),
      })),
    }))
  } finally {
    api.close()
  }
}

const isOurs = (symbol) => symbol?.declarations.some(({ path }) => !path.includes('/node_modules/')) ?? false

class Printer {
  #checker
  #exported
  #isShown
  /** The members of a type stand once, under the first place that has it. */
  #printed = new Set()
  #open = new Set()

  constructor(checker, exported, isShown) {
    this.#checker = checker
    this.#exported = exported
    this.#isShown = isShown
  }

  print(symbol, name) {
    const checker = this.#checker
    if (!(symbol.flags & NAMED_TYPE)) return this.#entry(`const ${name}`, checker.getTypeOfSymbol(symbol))
    const type = checker.getDeclaredTypeOfSymbol(symbol)
    if (symbol.flags & SymbolFlags.TypeAlias) return [`type ${name}`]
    if (!(symbol.flags & SymbolFlags.Class)) return section(`interface ${name}`, this.#members(type))
    const statics = checker.getTypeOfSymbol(symbol)
    const inner = []
    const constructors = this.#signatures(statics, SignatureKind.Construct, inner).map((text) => `new ${text}`)
    return section(`class ${name}`, [
      ...constructors,
      ...inner,
      ...this.#members(statics, 'static '),
      ...this.#members(type),
    ])
  }

  #entry(label, type) {
    const inner = []
    const line = `${label}: ${this.#text(type, inner)}`
    return inner.length > 0 ? section(line, inner) : [line]
  }

  #members(type, prefix = '') {
    return this.#checker
      .getPropertiesOfType(type)
      .filter((member) => isOurs(member) && this.#isShown(member.name))
      .filter((member) => !OPAQUE[type.getSymbol()?.name]?.includes(member.name))
      .sort(byName)
      .flatMap((member) => {
        const mark = member.flags & SymbolFlags.Optional ? '?' : ''
        return this.#entry(`${prefix}${member.name}${mark}`, this.#checker.getTypeOfSymbol(member))
      })
  }

  #signatures(type, kind, inner) {
    return this.#checker.getSignaturesOfType(type, kind).map((signature) => {
      const parameters = signature.getParameters().map((each) => this.#text(this.#checker.getTypeOfSymbol(each), inner))
      return `(${parameters.join(', ')}) => ${this.#text(signature.getReturnType(), inner)}`
    })
  }

  /** @param inner Gets the members of the objects that the text calls `object`. */
  #text(type, inner) {
    if (this.#open.has(type)) return 'itself'
    this.#open.add(type)
    const text = this.#named(type, inner) ?? this.#shape(type, inner)
    this.#open.delete(type)
    return text
  }

  #named(type, inner) {
    const alias = type.getAliasSymbol()
    const symbol = alias ?? type.getSymbol()
    if (!symbol || !(symbol.flags & NAMED_TYPE)) return undefined
    if (this.#exported.has(symbol)) return symbol.name
    if (!CONTAINERS.test(symbol.name)) return alias || isOurs(symbol) ? undefined : symbol.name
    const given = alias ? type.getAliasTypeArguments() : this.#checker.getTypeArguments(type)
    return `${symbol.name}<${given.map((each) => this.#text(each, inner)).join(', ')}>`
  }

  #shape(type, inner) {
    if (type.isUnionType() || type.isIntersectionType()) {
      const parts = [...new Set(type.getTypes().map((part) => this.#text(part, inner)))].sort()
      return parts.join(type.isUnionType() ? ' | ' : ' & ').replace(/false(.*) \| true/, 'boolean$1')
    }
    if (!type.isObjectType()) {
      const text = this.#checker.typeToString(type)
      return /^([a-z]+|".*"|\d+|`.*`)$/.test(text) ? text : 'T'
    }
    const calls = this.#signatures(type, SignatureKind.Call, inner)
    if (calls.length > 0) return calls.map((call) => `(${call})`).join(' & ')
    // By its declaration, as each instance of a generic type is a type of its own.
    const symbol = type.getSymbol()
    const identity = isOurs(symbol) ? symbol : type
    if (this.#printed.has(identity)) return 'object'
    this.#printed.add(identity)
    inner.push(...this.#members(type))
    return 'object'
  }
}
