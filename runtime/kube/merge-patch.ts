import { isDeepStrictEqual } from 'node:util'
import { asJson, isJsonObject, type JsonObject } from '../util/json.ts'

/** The JSON merge patch that turns `before` into `after`, or `undefined` when they are equal on the wire. */
export function mergePatch(before: object, after: object): JsonObject | undefined {
  return difference(asJson(before) as JsonObject, asJson(after) as JsonObject)
}

function difference(before: JsonObject, after: JsonObject): JsonObject | undefined {
  const field = (object: JsonObject, name: string): unknown => (Object.hasOwn(object, name) ? object[name] : null)
  const changes = [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((name) => {
    const [old, next] = [field(before, name), field(after, name)]
    if (!isJsonObject(old) || !isJsonObject(next)) return isDeepStrictEqual(old, next) ? [] : [[name, next]]
    const nested = difference(old, next)
    return nested ? [[name, nested]] : []
  })
  return changes.length > 0 ? Object.fromEntries(changes) : undefined
}

export function applyMergePatch(target: unknown, patch: unknown): unknown {
  if (!isJsonObject(patch)) return patch
  const merged = new Map(Object.entries(isJsonObject(target) ? target : {}))
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) merged.delete(name)
    else if (value !== undefined) merged.set(name, applyMergePatch(merged.get(name), value))
  }
  return Object.fromEntries(merged)
}

/** The lists in a merge patch. Each replaces the stored one whole. */
export function listsIn(patch: unknown): unknown[][] {
  if (Array.isArray(patch)) return [patch]
  return isJsonObject(patch) ? Object.values(patch).flatMap(listsIn) : []
}

/** The API server drops the nulls inside a merge patch's lists, which RFC 7386 would keep. */
export function losesNulls(patch: unknown): boolean {
  const holdsNull = (value: unknown): boolean =>
    value === null || (typeof value === 'object' && Object.values(value).some(holdsNull))
  return listsIn(patch).some(holdsNull)
}
