import type { Kind } from '../../api/kind.ts'
import { inVersion } from '../../kube/definitions.ts'
import { isKnownUnserved } from '../../kube/discovery.ts'
import { hasStatus } from '../../kube/errors.ts'
import type { KubeObject } from '../../kube/objects.ts'
import { messageOf } from '../../util/errors.ts'
import type { Run } from '../run/run.ts'
import { patchMetadata } from '../run/writer.ts'

/**
 * Every server-side apply of an object fails once its `managedFields` name a version that the CRD no longer has, as
 * after going back to a release of one version. A set with several has its bridge see to this.
 */
export async function withoutLostVersions(run: Run, kind: Kind, stored: KubeObject): Promise<KubeObject> {
  const { managedFields = [] } = stored.metadata
  const others = new Set(
    managedFields.flatMap(({ apiVersion = kind.apiVersion }) => (apiVersion === kind.apiVersion ? [] : apiVersion)),
  )
  if (others.size === 0 || !kind.definition?.crd) return stored
  if ([...run.host.set.versions.values()].some(({ hub }) => hub.kind === kind.kind)) return stored
  const lost: string[] = []
  for (const apiVersion of others)
    if (await isKnownUnserved(run.kube.send, { ...kind, apiVersion })) lost.push(apiVersion)
  if (lost.length === 0) return stored
  const entries = inVersion(kind, managedFields, ({ apiVersion = '' }) => lost.includes(apiVersion))
  return patchMetadata(run, kind, stored, { managedFields: entries }).catch((error: unknown) => {
    if (!hasStatus(error, 400, 403, 422)) throw error
    run.log.warn({ lost, error: messageOf(error) }, 'could not take a lost version out of managedFields')
    return stored
  })
}
