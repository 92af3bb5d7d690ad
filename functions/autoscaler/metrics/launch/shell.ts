import {
  type AndOr,
  type Assignment,
  type Command,
  forEachChild,
  parse,
  type SyntaxNode,
  type Word,
  type WordPart,
} from 'unbash'
import { type Environment, LONGEST_VALUE, UNKNOWN } from './variables.ts'

/** A program with its arguments, and the variables that it starts with. */
export interface Invocation {
  readonly words: readonly string[]
  variable(name: string): string | undefined
}

/** A script that is longer, or that expands to four times as much, is read no further. */
export const LONGEST_SCRIPT = 65_536

const DECLARING = ['export', 'declare', 'typeset', 'local', 'readonly']
const BRANCHING = ['If', 'Case', 'For', 'While', 'Select', 'ArithmeticFor']

/** A piece of a word. An array gives several, and those end a word between them. */
interface Piece {
  readonly values: readonly string[]
  /** It is an expansion outside quotes, so white space in it ends a word. */
  readonly splits?: boolean
}

/** Follows a script's variables far enough to tell the words of its commands. Nothing is run. */
class Script {
  readonly commands: Invocation[] = []
  readonly #environment: Environment
  readonly #variables = new Map<string, readonly string[]>()
  /** Each assignment so far, with the value that it replaced. */
  readonly #assigned: { name: string; before: readonly string[] | undefined }[] = []
  #room = 4 * LONGEST_SCRIPT

  constructor(environment: Environment, positional: readonly string[]) {
    this.#environment = environment
    for (const [index, value] of positional.entries()) this.#variables.set(String(index), [value])
    for (const all of ['@', '*']) this.#variables.set(all, positional.slice(1))
  }

  visit(node: SyntaxNode): void {
    if (node.type === 'Command') this.#run(node)
    else if (BRANCHING.includes(node.type)) forEachChild(node, (child) => this.#maybe(child))
    else if (node.type === 'AndOr') this.#chain(node)
    else if (node.type !== 'Word') forEachChild(node, (child) => this.visit(child))
  }

  /** In `a && b && c`, each command sees what those before it have set, though only the first is sure to run. */
  #chain({ commands: [first, ...rest] }: AndOr): void {
    if (first) this.visit(first)
    this.#maybe(...rest)
  }

  /** Whether a branch runs is not known. Afterwards, only what it left in place of a variable is still sure. */
  #maybe(...branch: SyntaxNode[]): void {
    const start = this.#assigned.length
    for (const node of branch) this.visit(node)
    const earliest = new Map(
      this.#assigned
        .splice(start)
        .reverse()
        .map(({ name, before }) => [name, before]),
    )
    for (const [name, before = []] of earliest) {
      const [was, is] = [before.join(' '), this.#variables.get(name)?.join(' ') ?? '']
      this.#assigned.push({ name, before })
      if (is === was) continue
      const isAppended = was !== '' && is.startsWith(`${was} `)
      this.#variables.set(name, isAppended ? before : [UNKNOWN])
    }
  }

  #run({ name, prefix, args }: Command): void {
    const own = prefix.filter((each) => each.type === 'Assignment')
    if (!name || DECLARING.includes(name.value)) {
      for (const each of [...own, ...args]) if (each.type === 'Assignment') this.#assign(each)
      return
    }
    const words = [name, ...args].flatMap((word) => (word.type === 'Word' ? this.#fields(word) : word.text))
    const given = new Map(own.map((each) => [each.name, this.#valueOf(each).join(' ')]))
    this.commands.push({ words, variable: (key) => given.get(key) ?? this.#lookUp(key)?.join(' ') })
  }

  #assign(assignment: Assignment): void {
    const { name, append, value } = assignment
    const before = this.#lookUp(name)
    const added = this.#valueOf(assignment)
    const joined = value.type === 'ArrayValue' ? [...(before ?? []), ...added] : [`${before?.[0] ?? ''}${added[0]}`]
    const after = append ? joined : added
    this.#assigned.push({ name, before })
    this.#variables.set(name, after.join(' ').length > LONGEST_VALUE ? [UNKNOWN] : after)
  }

  #valueOf({ value }: Assignment): string[] {
    if (value.type === 'ArrayValue') return value.elements.flatMap((word) => this.#fields(word))
    return [
      this.#pieces(value)
        .map(({ values }) => values.join(' '))
        .join(''),
    ]
  }

  #lookUp(name: string): readonly string[] | undefined {
    const inherited = this.#environment.variables.get(name)
    return this.#variables.get(name) ?? (inherited === undefined ? undefined : [inherited])
  }

  #fields(word: Word): string[] {
    const fields: (string | undefined)[] = [undefined]
    for (const { values, splits } of this.#pieces(word)) {
      const [first, ...others] = splits
        ? values
            .join(' ')
            .split(/\s+/)
            .map((text) => text || undefined)
        : values
      if (first !== undefined) fields.push((fields.pop() ?? '') + first)
      for (const other of others) fields.push(other)
    }
    return fields.filter((field) => field !== undefined)
  }

  #pieces({ parts, value }: Word): Piece[] {
    return parts?.flatMap((part) => this.#expand(part, true)) ?? [{ values: [value] }]
  }

  #expand(part: WordPart, splits: boolean): Piece[] {
    if (part.type === 'DoubleQuoted')
      return part.parts.length === 0 ? [{ values: [''] }] : part.parts.flatMap((inner) => this.#expand(inner, false))
    if (part.type === 'SimpleExpansion') return [this.#spend(this.#lookUp(part.text.slice(1)), splits)]
    if (part.type === 'ParameterExpansion') {
      const { parameter, operation, prefix, index } = part
      const values = this.#lookUp(parameter)
      if (prefix || (index && !['@', '*'].includes(index.text))) return [{ values: [UNKNOWN] }]
      if (!operation) return [this.#spend(values, splits)]
      if (operation.type !== 'Default' || operation.operator.endsWith('+')) return [{ values: [UNKNOWN] }]
      const isUnset = values ? operation.operator.startsWith(':') && values.join('') === '' : !this.#environment.isOpen
      if (!isUnset || operation.operator.endsWith('?')) return [this.#spend(values, splits)]
      return this.#pieces(operation.operand).map((piece) => ({ ...piece, splits }))
    }
    if (part.type === 'BraceExpansion') return [{ values: [part.text] }]
    return [{ values: ['value' in part ? part.value : UNKNOWN] }]
  }

  /** The image may set a variable that the Pod does not, so one that is not found is not taken for empty. */
  #spend(values: readonly string[] = [UNKNOWN], splits: boolean): Piece {
    if (this.#room > 0) this.#room -= values.join(' ').length
    return { values: this.#room > 0 ? values : [UNKNOWN], splits }
  }
}

/**
 * The commands of a shell script, in the order in which they are written.
 * @param positional `$0`, `$1` and so on.
 */
export function commandsInScript(text: string, environment: Environment, positional: readonly string[]): Invocation[] {
  if (text.length > LONGEST_SCRIPT) return []
  const script = new Script(environment, positional)
  // A manifest that was saved on Windows can leave a CR after each continuing backslash.
  script.visit(parse(text.replaceAll('\r\n', '\n')))
  return script.commands
}
