import { isDeepStrictEqual } from 'node:util'
import { asJson, isJsonObject, type JsonObject } from './json.ts'
import { matchItems } from './match-items.ts'

/*
 * A function sees a stored value through its schema, which leaves out unknown fields and fills in defaults, and through
 * JavaScript's numbers. Writing back what it made of that view would change what it never touched.
 */

/** For each list item that a function holds, its index in the list that was read. It outlasts any edit of the item. */
export type Origins = Map<unknown, { readonly list: readonly unknown[]; readonly index: number }>

/** Notes where the list items of `held`, which is `seen` or a copy of it, come from. Call it before an edit. */
export function originsOf(seen: unknown, held: unknown): Origins {
  const origins: Origins = new Map()
  eachList(seen, held, (list, items) => {
    if (!isSame(list, items)) return
    for (const [index, item] of items.entries()) if (isRecord(item)) origins.set(item, { list, index })
  })
  return origins
}

/** Gives the list items of `copy` the origins of those in the same places of `original`. */
export function passOnOrigins(origins: Origins, original: unknown, copy: unknown): void {
  eachList(original, copy, (list, items) => {
    for (const [index, item] of items.entries()) {
      const origin = origins.get(list[index])
      if (origin) origins.set(item, origin)
    }
  })
}

function eachList(a: unknown, b: unknown, visit: (a: unknown[], b: unknown[]) => void): void {
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    visit(a, b)
    for (const [index, item] of a.entries()) eachList(item, b[index], visit)
  } else if (isRecord(a) && isRecord(b)) {
    for (const [name, value] of Object.entries(a)) eachList(value, fieldOf(b, name), visit)
  }
}

/** `stored`, with the changes that lead from `seen`, a function's view of it, to `edited`. */
export function rebase(stored: unknown, seen: unknown, edited: unknown, origins: Origins = new Map()): unknown {
  if (Array.isArray(stored) && Array.isArray(seen) && Array.isArray(edited) && stored.length === seen.length) {
    const known = edited.map((item) => (origins.get(item)?.list === seen ? origins.get(item)?.index : undefined))
    return matchItems(seen, edited, known).map((from, index) =>
      from === undefined ? asJson(edited[index]) : rebase(stored[from], seen[from], edited[index], origins),
    )
  }
  if (!isRecord(stored) || !isRecord(seen) || !isRecord(edited)) return isSame(seen, edited) ? stored : asJson(edited)
  const fields = [...new Set([...Object.keys(stored), ...Object.keys(edited)])].map((name) => [
    name,
    rebase(fieldOf(stored, name), fieldOf(seen, name), fieldOf(edited, name), origins),
  ])
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined))
}

export function fieldOf(object: unknown, name: string): unknown {
  return isJsonObject(object) && Object.hasOwn(object, name) ? object[name] : undefined
}

/** Not a date or a quantity that a schema made, which is text on the wire. */
function isRecord(value: unknown): value is JsonObject {
  return isJsonObject(value) && typeof value.toJSON !== 'function'
}

function isSame(a: unknown, b: unknown): boolean {
  return a === b || isDeepStrictEqual(asJson(a), asJson(b))
}
