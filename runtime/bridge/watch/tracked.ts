import { hash } from 'node:crypto'
import { controllerOf, type Metadata } from '../../kube/objects.ts'
import type { Labels } from '../../kube/selector.ts'
import type { ChangeFilter } from '../../protocol/description.ts'
import { PARENT_ANNOTATION, type ParentRef, parseParent } from '../../protocol/names.ts'

/** All that the bridge keeps of an object. */
export interface Tracked {
  readonly uid: string
  readonly version: string
  readonly labels: Labels | undefined
  /** Stays the same while only the status changes. */
  readonly specMark: string
  readonly parent: ParentRef | undefined
}

/** A creation has no `before`, and a deletion no `after`. Both have the same UID. */
export interface Change {
  readonly kind: string
  readonly namespace: string | undefined
  readonly name: string
  readonly before: Tracked | undefined
  readonly after: Tracked | undefined
}

export function track(metadata: Metadata): Tracked {
  const { uid, resourceVersion: version, labels } = metadata
  return { uid, version, labels, specMark: specMarkOf(metadata), parent: parentOf(metadata) }
}

function specMarkOf(metadata: Metadata): string {
  const { generation, labels, annotations, ownerReferences, finalizers, deletionTimestamp } = metadata
  // Without a generation there is no telling spec from status.
  if (!generation) return metadata.resourceVersion
  // Only a hash is kept: kubectl copies a Secret's data into an annotation.
  const text = JSON.stringify([generation, labels, annotations, ownerReferences, finalizers, deletionTimestamp])
  return hash('sha1', text, 'base64')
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
