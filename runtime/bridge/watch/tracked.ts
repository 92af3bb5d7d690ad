import { hash } from 'node:crypto'
import { passesObjectFilter } from '../../kube/object-selector.ts'
import { controllerOf, type Metadata } from '../../kube/objects.ts'
import type { Labels } from '../../kube/selector.ts'
import type { ChangeFilter, WatchedKind } from '../../protocol/description.ts'
import { PARENT_ANNOTATION, type ParentRef, parseParent } from '../../protocol/names.ts'

/** All that the bridge keeps of an object. */
export interface Tracked {
  readonly uid: string
  readonly version: string
  readonly labels: Labels | undefined
  /** Stays the same while only the status changes. */
  readonly specMark: string | number
  readonly parent: ParentRef | undefined
  /** The names of the selections that it is in. They are matched on arrival, so that no annotation need be kept. */
  readonly selectedBy: readonly string[] | undefined
}

/** A creation has no `before`, and a deletion no `after`. Both have the same UID. */
export interface Change {
  readonly kind: string
  readonly namespace: string | undefined
  readonly name: string
  readonly before: Tracked | undefined
  readonly after: Tracked | undefined
}

/** Which of a kind's objects count for whom, by name. */
export type Selections = ReadonlyMap<string, Pick<WatchedKind, 'filter' | 'finalizers'>>

export function track(metadata: Metadata, selections?: Selections): Tracked {
  const { uid, resourceVersion: version, labels } = metadata
  const selectedBy = selections && selectionsOf(metadata, selections)
  return { uid, version, labels, specMark: specMarkOf(metadata), parent: parentOf(metadata), selectedBy }
}

function selectionsOf(metadata: Metadata, selections: Selections): string[] | undefined {
  let names: string[] | undefined
  for (const [name, { filter, finalizers }] of selections) {
    const isHeld = finalizers?.some((finalizer) => metadata.finalizers?.includes(finalizer))
    if (isHeld || !filter || passesObjectFilter(filter, metadata)) names = [...(names ?? []), name]
  }
  return names
}

export function isSelected(object: Tracked | undefined, { filter }: Pick<WatchedKind, 'filter'>, by: string): boolean {
  return object !== undefined && (!filter || object.selectedBy?.includes(by) === true)
}

/** The change as one selection sees it: an object that enters is created, and one that leaves is deleted. */
export function asSelected(change: Change, kind: WatchedKind, by: string): Change | undefined {
  if (!kind.filter) return change
  const [before, after] = [change.before, change.after].map((side) => (isSelected(side, kind, by) ? side : undefined))
  return before || after ? { ...change, before, after } : undefined
}

function specMarkOf(metadata: Metadata): Tracked['specMark'] {
  const { generation, labels, annotations, ownerReferences, finalizers, deletionTimestamp } = metadata
  // Without a generation there is no telling spec from status.
  if (!generation) return metadata.resourceVersion
  // Only a hash is kept: kubectl copies a Secret's data into an annotation.
  const text = JSON.stringify([generation, labels, annotations, ownerReferences, finalizers, deletionTimestamp])
  // As a number it takes a third of the memory, and 52 bits are ample to tell two versions of one object apart.
  return Number.parseInt(hash('sha1', text).slice(0, 13), 16)
}

function parentOf(metadata: Metadata): ParentRef | undefined {
  const owner = controllerOf(metadata)
  if (!owner) return parseParent(metadata.annotations?.[PARENT_ANNOTATION])
  return { uid: owner.uid, kind: `${owner.apiVersion}/${owner.kind}`, namespace: metadata.namespace, name: owner.name }
}

export function passesFilter(wake: ChangeFilter | undefined, { before, after }: Change): boolean {
  return wake === 'always' || (wake === 'spec' && before?.specMark !== after?.specMark)
}

export function describeChange({ kind, namespace, name, before, after }: Change): string {
  const what = !before ? 'was created' : !after ? 'was deleted' : 'changed'
  return `${kind.slice(kind.lastIndexOf('/') + 1)} ${namespace ? `${namespace}/` : ''}${name} ${what}`
}
