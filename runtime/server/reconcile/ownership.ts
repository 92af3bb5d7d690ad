import { isSameGroupKind, kindId } from '../../kube/kind-ref.ts'
import {
  controllerOf,
  type Draft,
  type KubeObject,
  type Metadata,
  type ObjectRef,
  ownerReferenceTo,
} from '../../kube/objects.ts'
import { formatParent, PARENT_ANNOTATION, PARENT_LABEL, parseParent } from '../../protocol/names.ts'
import { OUTLIVES_ANNOTATION } from '../run/own-annotations.ts'

/** An owner reference cannot leave a namespace. A child elsewhere names its parent in an annotation. */
export function canReferTo(parent: KubeObject, child: ObjectRef): boolean {
  const { namespace } = parent.metadata
  return namespace === undefined || namespace === child.namespace
}

export function isChildOf(parent: KubeObject, child: Metadata): boolean {
  const owner = canReferTo(parent, child) ? controllerOf(child) : parseParent(child.annotations?.[PARENT_ANNOTATION])
  return owner?.uid === parent.metadata.uid
}

/** By name and not by UID, so that a parent which is created again gets back what the earlier one left. */
export function outlives(parent: KubeObject, child: Metadata): boolean {
  const named = parseParent(child.annotations?.[OUTLIVES_ANNOTATION])
  if (!named || controllerOf(child)) return false
  const { namespace, name } = parent.metadata
  return isSameGroupKind(named.kind, parent) && named.namespace === namespace && named.name === name
}

/** Whoever an object says that it belongs to. */
export function ownerOf(child: Metadata): { kind: string; name?: string | undefined; uid: string } | undefined {
  return controllerOf(child) ?? parseParent(child.annotations?.[PARENT_ANNOTATION])
}

/** A child's metadata with its parent named in it: by an owner reference where one will do, else by an annotation. */
export function withParent(parent: KubeObject, child: Draft['metadata'], outlivesParent: boolean): Draft['metadata'] {
  const { metadata } = parent
  const { uid } = metadata
  const others = child.ownerReferences?.filter((reference) => reference.uid !== uid)
  if (!outlivesParent && canReferTo(parent, child)) {
    const owner = ownerReferenceTo(parent, { controller: true, blockOwnerDeletion: true })
    return { ...child, ownerReferences: [...(others ?? []), owner] }
  }
  const marker = formatParent({ ...metadata, kind: kindId(parent) })
  const annotations = { ...child.annotations, [outlivesParent ? OUTLIVES_ANNOTATION : PARENT_ANNOTATION]: marker }
  const labels = outlivesParent ? child.labels : { ...child.labels, [PARENT_LABEL]: uid }
  return { ...child, ownerReferences: others, annotations, labels }
}
