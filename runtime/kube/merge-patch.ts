import { isDeepStrictEqual } from 'node:util'
import { asJson, isJsonObject, type JsonObject } from '../support/json.ts'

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
