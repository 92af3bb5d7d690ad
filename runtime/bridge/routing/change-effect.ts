import { meetsRequirements } from '../../kube/selector.ts'
import type { ChangeFilter } from '../../protocol/description.ts'
import type { Read, Write } from '../../protocol/result.ts'
import { type Change, passesFilter } from '../watch/tracked.ts'

/* The consistency model: a key runs again exactly when someone else has changed something that its last run used. */

/** What a key's last run read and wrote. */
export interface Subscription {
  readonly reads: readonly Read[]
  readonly writes: readonly Write[]
  /** The previous run's writes, whose watch events may still be on their way. */
  readonly earlierWrites: readonly Write[]
}

/** How a changed object relates to one key. */
export interface Relation {
  /** It is the object that the key reconciles, or is in the namespace that the key stands for. */
  readonly isOwn: boolean
  /** The key is that of one object, and not of a namespace. */
  readonly isObjectKey: boolean
  /** It is the key's own object or a child of that, and the change passes the filter for such objects. */
  readonly isOwnOrChildEvent: boolean
  /** The filter for objects of this kind that the key reads. */
  readonly readFilter: ChangeFilter | undefined
}

/** Whether each reason is one to run the key. */
const ENQUEUES = {
  unrelated: false,
  ownWrite: false,
  filteredOut: false,
  alreadySeen: false,
  notKept: false,
  /** Not yet: the function is first asked whether the object is worth a run. */
  arrived: false,
  ownObjectChanged: true,
  childChanged: true,
  readChanged: true,
} as const

export type ChangeEffect = keyof typeof ENQUEUES

export function enqueues(effect: ChangeEffect): boolean {
  return ENQUEUES[effect]
}

/** @param subscription Absent for a key that has not run yet. */
export function effectOf(change: Change, subscription: Subscription | undefined, relation: Relation): ChangeEffect {
  const { isOwn, isObjectKey, isOwnOrChildEvent, readFilter } = relation
  const { reads = [], writes = [], earlierWrites = [] } = subscription ?? {}
  const covering = reads.filter((read) => covers(read, change))
  if (!isOwnOrChildEvent && covering.length === 0) return 'unrelated'
  const isMade = (write: Write): boolean => made(write, change)
  if (writes.some(isMade) || earlierWrites.some(isMade)) return 'ownWrite'
  if (isOwn && isOwnOrChildEvent) return 'ownObjectChanged'
  // A reconciler that also reads its own object must not get around that object's filter.
  if (isOwn && isObjectKey) return 'filteredOut'
  const hasSeen = (read: Read): boolean => read.version !== undefined && read.version === change.after?.version
  if (isOwnOrChildEvent && !covering.some(hasSeen)) return 'childChanged'
  if (covering.every(hasSeen)) return 'alreadySeen'
  if (!passesFilter(readFilter, change)) return 'filteredOut'
  const uid = (change.after ?? change.before)?.uid ?? ''
  if (covering.some((read) => !hasSeen(read) && (read.kept?.includes(uid) ?? true))) return 'readChanged'
  const isEntered = ({ kept, selector = [] }: Read): boolean =>
    kept !== undefined && !(change.before && meetsRequirements(selector, change.before.labels))
  return covering.some(isEntered) ? 'arrived' : 'notKept'
}

function made(write: Write, { kind, namespace, name, before, after }: Change): boolean {
  if (write.name !== name || write.namespace !== namespace || write.kind !== kind) return false
  return after ? write.version === after.version : write.removed === before?.uid
}

function covers({ kind, namespace, name, selector }: Read, change: Change): boolean {
  if (kind !== change.kind || (namespace ?? change.namespace) !== change.namespace) return false
  if (name !== undefined) return name === change.name
  // Old labels count too: an object that leaves the list changes it.
  return [change.before, change.after].some((side) => side && meetsRequirements(selector ?? [], side.labels))
}
