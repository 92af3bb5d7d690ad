import type { Assignment, Word, WordPart } from 'unbash'
import { type Environment, LONGEST_VALUE, UNKNOWN } from './variables.ts'

const UNKNOWN_RUN = new RegExp(`${UNKNOWN}+`, 'g')

/** A piece of a word. An array gives several values, and a word ends between each two. */
interface Piece {
  readonly values: readonly string[]
  /** It is an expansion outside quotes, so white space in it ends a word. */
  readonly splits?: boolean
}

/** A script's variables, as far as they can be known without running it, and the words that they expand to. */
export class ShellVariables {
  readonly #environment: Environment
  readonly #spend: (characters: number) => void
  readonly #values = new Map<string, readonly string[]>()
  /** Each assignment so far, with the value that it replaced. */
  readonly #assigned: { name: string; before: readonly string[] | undefined }[] = []

  /** @param spend Called with all that is expanded, so that it can stop a script which expands without bound. */
  constructor(environment: Environment, spend: (characters: number) => void) {
    this.#environment = environment
    this.#spend = spend
  }

  /** `@` holds `$1` and those after it. */
  get(name: string): readonly string[] | undefined {
    if (name === '*') return this.get('@')
    if (/^[1-9]\d*$/.test(name)) return this.get('@')?.slice(Number(name) - 1, Number(name))
    const inherited = this.#environment.variables.get(name)
    return this.#values.get(name) ?? (inherited === undefined ? undefined : [inherited])
  }

  set(name: string, values: readonly string[]): void {
    this.#assigned.push({ name, before: this.get(name) })
    const text = values.join(' ')
    this.#spend(text.length)
    // Unknown parts that follow each other are one unknown part, so they do not pile up.
    const kept = values.map((value) => value.replace(UNKNOWN_RUN, UNKNOWN))
    this.#values.set(name, text.length > LONGEST_VALUE ? [UNKNOWN] : kept)
  }

  assign(assignment: Assignment): void {
    const { name, append, value } = assignment
    const [before = [], added] = [this.get(name), this.valueOf(assignment)]
    if (!append) this.set(name, added)
    else this.set(name, value.type === 'ArrayValue' ? [...before, ...added] : [`${before[0] ?? ''}${added[0]}`])
  }

  valueOf({ value }: Assignment): string[] {
    if (value.type === 'ArrayValue') return value.elements.flatMap((word) => this.fields(word))
    return [
      this.#pieces(value)
        .map(({ values }) => values.join(' '))
        .join(''),
    ]
  }

  /** Runs code that the script may skip. A variable that it changes becomes unknown, unless it only appended. */
  maybe(run: () => void): void {
    const start = this.#assigned.length
    run()
    const earliest = new Map(
      this.#assigned
        .splice(start)
        .reverse()
        .map(({ name, before }) => [name, before]),
    )
    for (const [name, before = []] of earliest) {
      const [was, is] = [before.join(' '), this.get(name)?.join(' ') ?? '']
      this.#spend(was.length + is.length)
      this.#assigned.push({ name, before })
      const isAppended = was !== '' && is.startsWith(`${was} `)
      if (is !== was) this.#values.set(name, isAppended ? before : [UNKNOWN])
    }
  }

  /** The arguments that one word of a command becomes. */
  fields(word: Word): string[] {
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
    if (part.type === 'SimpleExpansion') return [this.#pieceOf(this.get(part.text.slice(1)), splits)]
    if (part.type === 'ParameterExpansion') {
      const { parameter, operation, prefix, index } = part
      const values = this.get(parameter)
      if (prefix || (index && !['@', '*'].includes(index.text))) return [{ values: [UNKNOWN] }]
      if (!operation) return [this.#pieceOf(values, splits)]
      if (operation.type !== 'Default' || operation.operator.endsWith('+')) return [{ values: [UNKNOWN] }]
      const isUnset = values ? operation.operator.startsWith(':') && !values.some(Boolean) : !this.#environment.isOpen
      if (!isUnset || operation.operator.endsWith('?')) return [this.#pieceOf(values, splits)]
      return this.#pieces(operation.operand).map((piece) => ({ ...piece, splits }))
    }
    if (part.type === 'BraceExpansion') return [{ values: [part.text] }]
    return [{ values: ['value' in part ? part.value : UNKNOWN] }]
  }

  /** The image may set a variable that the Pod does not, so one that is not found is not taken for empty. */
  #pieceOf(values: readonly string[] = [UNKNOWN], splits: boolean): Piece {
    this.#spend(values.join(' ').length)
    return { values, splits }
  }
}
