import { isDeepStrictEqual } from 'node:util'
import { isJsonObject, type JsonObject } from '../util/json.ts'
import type { KubeObject } from './objects.ts'

/*
 * An apply changes nothing when its manager owns exactly the fields that it sets, and each has the value that it gives.
 * Whatever cannot be proved so counts as a change: a quantity in another spelling, a null, a zero that Go leaves out, or
 * a default inside an atomic value. A needless apply costs a request, and one that is wrongly left out leaves drift.
 */

/**
 * Whether this server-side apply is sure to leave the object as it is.
 *
 * @param request As plain JSON, with its `apiVersion`.
 */
export function isApplied(request: JsonObject, stored: KubeObject, manager: string): boolean {
  const { apiVersion, kind: _kind, metadata, ...content } = request
  const entry = stored.metadata.managedFields?.find(
    (each) => each.manager === manager && each.operation === 'Apply' && !each.subresource,
  )
  if (!entry || entry.apiVersion !== apiVersion || !isJsonObject(metadata)) return false
  // These say which object is meant, and have no manager.
  const { name: _name, namespace: _namespace, uid: _uid, resourceVersion: _version, ...owned } = metadata
  return holds(Object.keys(owned).length > 0 ? { ...content, metadata: owned } : content, stored, entry.fieldsV1)
}

/** @param fields The node of the manager's `fieldsV1` for this value. */
function holds(wanted: unknown, stored: unknown, fields: unknown): boolean {
  if (!isJsonObject(fields)) return false
  const owned = Object.keys(fields).filter((name) => name !== '.')
  if (owned.length === 0) return isExact(wanted) && isDeepStrictEqual(wanted, stored)
  if (Array.isArray(wanted)) return Array.isArray(stored) && itemsHold(wanted, stored, fields, owned)
  if (!isJsonObject(wanted) || !isJsonObject(stored)) return false
  const given = Object.entries(wanted)
  return (
    given.length === owned.length &&
    given.every(([name, value]) => Object.hasOwn(stored, name) && holds(value, stored[name], fields[`f:${name}`]))
  )
}

/** For a list whose items are owned one by one. An apply also puts its own items in its order. */
function itemsHold(wanted: unknown[], stored: unknown[], fields: JsonObject, owned: string[]): boolean {
  if (wanted.length !== owned.length) return false
  const ours = ownedItems(stored, owned)
  return ours.length === wanted.length && ours.every(([name, item], index) => holds(wanted[index], item, fields[name]))
}

/** The stored items that these nodes name, in their order. `k:` is followed by an item's key, and `v:` by its value. */
function ownedItems(stored: unknown[], owned: string[]): [name: string, item: unknown][] {
  const ids = owned.map((name): [string, unknown] => [name, JSON.parse(name.slice(2))])
  const [first, key] = ids[0] ?? ['']
  const keyFields = first.startsWith('k:') && isJsonObject(key) ? Object.keys(key) : undefined
  const idOf = (item: unknown): string =>
    JSON.stringify(keyFields && isJsonObject(item) ? keyFields.map((field) => item[field]) : item)
  const names = new Map(ids.map(([name, id]) => [idOf(id), name]))
  return stored.flatMap((item): [string, unknown][] => {
    const name = names.get(idOf(item))
    return name === undefined ? [] : [[name, item]]
  })
}

/** A stored 64-bit integer is rounded when it is parsed, and may then equal one that it is not. */
function isExact(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER
  return typeof value !== 'object' || value === null || Object.values(value).every(isExact)
}
