import type { Kind } from '../../api/kind.ts'
import { PermanentError } from '../../api/outcome.ts'
import type { Replace } from '../../api/verbs.ts'
import { hasStatus, InvalidFieldsError } from '../../kube/errors.ts'
import { type Draft, describeObject, type KubeObject } from '../../kube/objects.ts'
import type { Run } from './run.ts'

export interface Replacement {
  readonly existing: KubeObject
  readonly wanted: Draft
  /** Why the API server refused to update `existing`. */
  readonly refusal: InvalidFieldsError
  readonly replace: Exclude<Replace, false>
  create(): Promise<KubeObject>
}

/**
 * Deletes an object that cannot be updated, and creates it anew. Each kind words "immutable" in its own way, so the
 * test is that the API server would take as a new object what it refused as an update.
 */
export async function replaceObject(run: Run, kind: Kind, replacement: Replacement): Promise<KubeObject> {
  const { existing, wanted, refusal, replace } = replacement
  const { metadata } = existing
  const what = describeObject(kind, metadata)
  if (!metadata.deletionTimestamp) {
    await run.kube.create(kind, wanted, { dryRun: true }).catch((error: unknown) => {
      if (!isOnlyInTheWay(error, kind, existing)) throw error
    })
    const { uid, resourceVersion } = metadata
    const result = await run.kube.delete(kind, metadata, { uid, resourceVersion, ...(replace === true ? {} : replace) })
    run.log.info({ fields: refusal.fields }, `deleted ${what} to replace it`)
    // A dry run has deleted nothing, so the name is still taken.
    if (run.host.dryRun) return existing
    if (result !== 'absent') run.ledger.deleted(kind.id, metadata, { triggers: result === 'lingers' })
    if (result !== 'lingers') return replacement.create()
  }
  const message = `${what} is being deleted, and will be created again to change ${refusal.fields.join(', ')}`
  // The run has read the object, so its removal triggers the key, unless the kind triggers nothing.
  throw kind.wake === 'never' ? new Error(message) : new PermanentError('Replacing', message)
}

/**
 * Whether a creation was refused only because `existing` is still there, with its name, its ports and its place in a
 * quota. The API server looks for the name last, after it has validated and admitted the object.
 */
function isOnlyInTheWay(error: unknown, { plural }: Kind, existing: KubeObject): boolean {
  if (error instanceof InvalidFieldsError) {
    const held = JSON.stringify(existing)
    return error.messages.every((message) => {
      const [, port] = /(\d+): provided port is already allocated/.exec(message) ?? []
      return port !== undefined && new RegExp(`odePort":${port}\\b`).test(held)
    })
  }
  if (!hasStatus(error, 403)) return hasStatus(error, 409)
  // An amount of storage or CPU might not fit even once the old object has gone.
  const [, requested] = /exceeded quota: .*?, requested: (\S+), used/.exec(error.message) ?? []
  const count = new RegExp(`^(${plural}|count/${plural}(\\..+)?)=1$`)
  return requested?.split(',').every((each) => count.test(each)) ?? false
}
