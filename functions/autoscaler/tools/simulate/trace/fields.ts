import { LONGEST_RECORD } from './lines.ts'

/** Splits lines into fields as RFC 4180 does, where a quoted field may go on over several lines. */
export class FieldSplitter {
  readonly #delimiter: string
  #fields: string[] = []
  /** The text so far of a quoted field that a line left open. */
  #open: string | undefined
  /** The line on which the last record began. */
  line = 0

  constructor(delimiter: string) {
    this.#delimiter = delimiter
  }

  get isWithinQuotes(): boolean {
    return this.#open !== undefined
  }

  split(given: string, line: number): string[] | undefined {
    if (this.#open === undefined) {
      this.#fields = []
      this.line = line
    }
    const [delimiter, fields] = [this.#delimiter, this.#fields]
    const text = delimiter === ' ' ? given.trim() : given
    for (let at = 0; at <= text.length; ) {
      let inQuotes = ''
      if (this.#open === undefined) while (text.charCodeAt(at) === 32) at++
      if (this.#open !== undefined || text.charCodeAt(at) === 34) {
        const from = this.#open === undefined ? at + 1 : at
        const closing = closingQuote(text, from)
        inQuotes = (this.#open ?? '') + text.slice(from, closing).replaceAll('""', '"')
        this.#open = closing === text.length ? `${inQuotes}\n` : undefined
        if (this.#open !== undefined) return inQuotes.length > LONGEST_RECORD ? this.refuse() : undefined
        at = closing + 1
      }
      const found = text.indexOf(delimiter, at)
      const end = found < 0 ? text.length : found
      const rest = text.slice(at, end)
      // Two stray quotes would otherwise swallow the rows between them.
      if (inQuotes && line > this.line && rest.trim()) this.refuse()
      fields.push(inQuotes ? inQuotes + rest : rest)
      at = end + 1
    }
    return fields
  }

  refuse(): never {
    throw new Error(`line ${this.line}: a quote opens a field and none closes it: write a quote within a field as ""`)
  }
}

function closingQuote(text: string, from: number): number {
  for (let at = text.indexOf('"', from); at >= 0; at = text.indexOf('"', at + 2)) if (text[at + 1] !== '"') return at
  return text.length
}
