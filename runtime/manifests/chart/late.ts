/*
 * A late value stands for what a Go template expression will give when Helm renders the chart. It is marked text, so
 * that code which only copies it, or joins it to other text, needs no knowledge of charts.
 */

/** `value` is always there. `optional` leaves its field out when empty. The last two spread into a list or a map. */
export type Form = 'value' | 'optional' | 'items' | 'entries'

const MARKED = /\uE000(\w+):([\w-]*)\uE001/
const WHOLE = new RegExp(`^${MARKED.source}$`)

function mark(form: Form, expression: string): string {
  return `\uE000${form}:${Buffer.from(expression).toString('base64url')}\uE001`
}

const decode = (encoded: string): string => Buffer.from(encoded, 'base64url').toString()

export const late = <T = string>(expression: string): T => mark('value', expression) as T
export const lateOptional = <T>(expression: string): T | undefined => mark('optional', expression) as T
export const lateItems = <T>(expression: string): T[] => [mark('items', expression) as T]
export const lateEntries = (expression: string): Record<string, string> => ({ [mark('entries', expression)]: '' })

export function hasLate(json: string): boolean {
  return MARKED.test(json)
}

/** `undefined` for text that is constant. */
export function readLate(text: string): { readonly form: Form; readonly expression: string } | undefined {
  const [, form, encoded] = WHOLE.exec(text) ?? []
  if (encoded !== undefined) return { form: form as Form, expression: decode(encoded) }
  return hasLate(text) ? { form: 'value', expression: expressionOf(text) } : undefined
}

/** An expression for any text, with late parts or without. */
export function expressionOf(text: string): string {
  // Each mark leaves its form and its expression between two constant parts.
  const parts = text.split(MARKED).flatMap((part, index) => {
    if (index % 3 === 0) return part ? quoted(part) : []
    return index % 3 === 2 ? decode(part) : []
  })
  return parts.length === 1 ? parts.join('') : `(print ${parts.join(' ') || '""'})`
}

/** Go reads JSON's escapes. */
export function quoted(text: string): string {
  return JSON.stringify(text)
}

export function listOf(texts: readonly string[]): string {
  return `(list ${texts.map(quoted).join(' ')})`
}

export function dictOf(entries: Readonly<Record<string, string | number>>): string {
  const pairs = Object.entries(entries).map(([key, value]) => `${quoted(key)} ${JSON.stringify(value)}`)
  return `(dict ${pairs.join(' ')})`
}
