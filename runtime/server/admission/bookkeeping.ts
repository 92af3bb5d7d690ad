import { mergePatch } from '../../kube/merge-patch.ts'
import { isJsonObject, type JsonObject } from '../../util/json.ts'
import { fieldOf } from '../../util/rebase.ts'
import { isOwnAnnotation } from '../run/own-annotations.ts'

/** Whoever may delete an object can drop these by deleting it again, so no webhook can guard them. */
const COLLECTOR_FINALIZERS: readonly unknown[] = ['orphan', 'foregroundDeletion']

/** For an update that changes only finalizers and the runtime's annotations: who normally makes such a change. */
export function bookkeepingIn(before: JsonObject, after: JsonObject): 'garbage collector' | 'runtime' | undefined {
  const { metadata, ...rest } = mergePatch(essenceOf(before), essenceOf(after)) ?? {}
  if (!isJsonObject(metadata) || Object.keys(rest).length > 0) return undefined
  const { finalizers: _finalizers, annotations = {}, ...others } = metadata
  if (Object.keys(others).length > 0 || !Object.keys(annotations ?? {}).every(isOwnAnnotation)) return undefined
  const [was, is] = [finalizersOf(before), finalizersOf(after)]
  const isCollector =
    fieldOf(before.metadata, 'deletionTimestamp') !== undefined &&
    !('annotations' in metadata) &&
    is.length < was.length &&
    is.every((name) => was.includes(name)) &&
    was.every((name) => is.includes(name) || COLLECTOR_FINALIZERS.includes(name))
  return isCollector ? 'garbage collector' : 'runtime'
}

/** An update that changes only who manages which field, as when a version of the kind is retired. */
export function changesOnlyManagers(before: JsonObject, after: JsonObject): boolean {
  return mergePatch(before, after) !== undefined && mergePatch(essenceOf(before), essenceOf(after)) === undefined
}

function essenceOf(object: JsonObject): JsonObject {
  const metadata = isJsonObject(object.metadata) ? object.metadata : {}
  return { ...object, metadata: { annotations: {}, ...metadata, managedFields: undefined } }
}

function finalizersOf({ metadata }: JsonObject): unknown[] {
  const finalizers = fieldOf(metadata, 'finalizers')
  return Array.isArray(finalizers) ? finalizers : []
}
