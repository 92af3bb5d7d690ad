import type { KindRef } from '../protocol/description.ts'
import { isJsonObject } from '../support/json.ts'
import { withoutUrlCredentials } from '../values/url-credentials.ts'

/** A shorter value is as likely to be an ordinary word or number of a message. */
const SHORTEST_MASKED = 6
const MASK = '(hidden)'

export function isSecretKind({ apiVersion, kind }: Pick<KindRef, 'apiVersion' | 'kind'>): boolean {
  return kind === 'Secret' && apiVersion === 'v1'
}

/** The secret values that some work has handled, to keep them out of what it reports. */
export class SecretValues {
  /** Decoded only when there is something to mask, which most runs never have. */
  readonly #unopened: { readonly data?: unknown; readonly stringData?: unknown }[] = []
  readonly #values = new Set<string>()

  /** Takes the values of an object or a patch, if it is a Secret's. */
  note(kind: Pick<KindRef, 'apiVersion' | 'kind'>, object: unknown): void {
    if (isSecretKind(kind) && isJsonObject(object))
      this.#unopened.push({ data: object.data, stringData: object.stringData })
  }

  add(value: string): void {
    for (const form of [
      value,
      value.trim(),
      JSON.stringify(value).slice(1, -1),
      Buffer.from(value).toString('base64'),
    ]) {
      if (value.trim().length >= SHORTEST_MASKED) this.#values.add(form)
    }
  }

  mask(text: string): string {
    for (const { data, stringData } of this.#unopened.splice(0)) {
      for (const value of leavesOf(stringData)) this.add(value)
      for (const value of leavesOf(data)) {
        this.add(value)
        this.add(Buffer.from(value, 'base64').toString())
      }
    }
    // Longest first, or a value that holds another would be left in pieces.
    const found = [...this.#values].filter((value) => text.includes(value)).sort((a, b) => b.length - a.length)
    return withoutUrlCredentials(found.reduce((masked, value) => masked.replaceAll(value, MASK), text))
  }
}

function leavesOf(value: unknown): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(leavesOf)
  return value === undefined || value === null ? [] : [String(value)]
}
