import { isJsonObject } from '../util/json.ts'
import { withoutUrlCredentials } from '../util/url-credentials.ts'
import type { KindRef } from './kind-ref.ts'

/** A shorter value is as likely to be an ordinary word or number of a message. */
const SHORTEST_MASKED = 6
const MASK = '(hidden)'

export function isSecretKind({ apiVersion, kind }: Pick<KindRef, 'apiVersion' | 'kind'>): boolean {
  return kind === 'Secret' && apiVersion === 'v1'
}

/** The secret values that some work has handled, to keep them out of what it reports. */
export class SecretValues {
  /** Each value, and whether it is base64. It is decoded only for a text that is long enough to hold it. */
  readonly #values = new Map<string, boolean>()

  /** Takes the values of an object or a patch, if it is a Secret's. */
  note(kind: Pick<KindRef, 'apiVersion' | 'kind'>, object: unknown): void {
    if (!isSecretKind(kind) || !isJsonObject(object)) return
    for (const value of leavesOf(object.stringData)) this.add(value)
    for (const value of leavesOf(object.data)) this.#values.set(value, true)
  }

  add(value: string): void {
    if (!this.#values.has(value)) this.#values.set(value, false)
  }

  mask(text: string): string {
    if (text.length < SHORTEST_MASKED) return text
    const longest = Buffer.byteLength(text) * 2
    const found = [...this.#values]
      .flatMap(([value, isEncoded]) => (value.length > longest ? [] : formsOf(value, isEncoded)))
      .filter((form) => form.trim().length >= SHORTEST_MASKED && text.includes(form))
    // Longest first, or a value that holds another would be left in pieces.
    found.sort((a, b) => b.length - a.length)
    return withoutUrlCredentials(found.reduce((masked, form) => masked.replaceAll(form, MASK), text))
  }
}

function formsOf(value: string, isEncoded: boolean): string[] {
  const plain = isEncoded ? Buffer.from(value, 'base64').toString() : value
  const encoded = isEncoded ? value : Buffer.from(value).toString('base64')
  return [plain, plain.trim(), JSON.stringify(plain).slice(1, -1), encoded]
}

function leavesOf(value: unknown): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(leavesOf)
  return value === undefined || value === null ? [] : [String(value)]
}
