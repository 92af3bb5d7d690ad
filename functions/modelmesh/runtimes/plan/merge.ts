import { isDeepStrictEqual } from 'node:util'
import { Quantity } from 'ebbtide'
import { isRecord, type Json } from '../../encoding.ts'

/** The lists whose items others may add to, and the field that tells the items apart. */
const ITEM_KEYS: Readonly<Record<string, string>> = {
  containers: 'name',
  volumes: 'name',
  env: 'name',
  imagePullSecrets: 'name',
  volumeMounts: 'mountPath',
}
/** Each of these has one source or type, so a field that someone else set would clash with ours. */
const EXCLUSIVE = ['env', 'volumes', 'strategy']
/** The API server does not store these when they are empty or false. */
const DROPPED_WHEN_EMPTY = [
  'annotations',
  'nodeSelector',
  'limits',
  'requests',
  'readOnly',
  'stdin',
  'stdinOnce',
  'tty',
]
const QUANTITIES = ['limits', 'requests', 'emptyDir', 'resourceFieldRef']

/**
 * What `live` should become: all that is `wanted`, without what was wanted `last` time and no longer is, and with all
 * that the API server and others added. It equals `live` when there is nothing to write. Without a `last`, every item
 * of a list is taken to be ours.
 */
export function threeWayMerge<T>(last: unknown, wanted: T, live: unknown): T {
  return merge(last, JSON.parse(JSON.stringify(wanted)), live, '', '') as T
}

function merge(last: unknown, wanted: unknown, live: unknown, field: string, parent: string): unknown {
  if (live === undefined) return isNotStored(wanted, field) ? undefined : wanted
  if (Array.isArray(wanted) && Array.isArray(live)) return mergeList(last, wanted, live, field)
  if (isRecord(wanted) && isRecord(live)) return mergeRecord(isRecord(last) ? last : undefined, wanted, live, field)
  return QUANTITIES.includes(parent) && isSameQuantity(wanted, live) ? live : wanted
}

function mergeRecord(last: Json | undefined, wanted: Json, live: Json, field: string): Json {
  const kept = Object.entries(EXCLUSIVE.includes(field) ? {} : live).flatMap(([key, value]) => {
    if (Object.hasOwn(wanted, key)) return []
    if (!last || !Object.hasOwn(last, key)) return [[key, value]]
    const others = Array.isArray(value) && ITEM_KEYS[key] ? mergeList(last[key], [], value, key) : []
    return others.length > 0 ? [[key, others]] : []
  })
  const ours = Object.entries(wanted).map(([key, value]) => {
    // A list that we did not set last time holds only what others put there.
    const before = last && (last[key] ?? (Array.isArray(value) ? [] : undefined))
    return [key, merge(before, value, live[key], key, field)]
  })
  return Object.fromEntries([...kept, ...ours].filter(([, value]) => value !== undefined))
}

function mergeList(last: unknown, wanted: unknown[], live: unknown[], field: string): unknown[] {
  const before: unknown[] = Array.isArray(last) ? last : []
  const key = ITEM_KEYS[field]
  if (!key) {
    const isAsWritten = wanted.length === live.length && (last === undefined || isDeepStrictEqual(last, wanted))
    return isAsWritten ? wanted.map((item, index) => merge(before[index], item, live[index], field, '')) : wanted
  }
  const twin = (list: unknown[], item: unknown): unknown =>
    list.find((other) => isRecord(other) && isRecord(item) && other[key] === item[key])
  const added = last === undefined ? [] : live.filter((item) => !twin(wanted, item) && !twin(before, item))
  return [...wanted.map((item) => merge(twin(before, item), item, twin(live, item), field, '')), ...added]
}

function isNotStored(value: unknown, field: string): boolean {
  if (Array.isArray(value)) return value.length === 0
  if (value === '') return ['value', 'subPath', 'medium', 'workingDir'].includes(field)
  return DROPPED_WHEN_EMPTY.includes(field) && (value === false || isDeepStrictEqual(value, {}))
}

function isSameQuantity(a: unknown, b: unknown): boolean {
  const [first, second] = [Quantity.parse(String(a)), Quantity.parse(String(b))]
  return first !== undefined && second !== undefined && first.compare(second) === 0
}
