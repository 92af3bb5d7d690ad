import { hasStatus } from '../../kube/errors.ts'
import type { Draft, KubeObject, ObjectRef, TypedKind } from '../../kube/objects.ts'
import { digest } from '../../util/digest.ts'
import { messageOf } from '../../util/errors.ts'
import type { Run } from '../run/run.ts'

/*
 * An orphaning delete leaves no trace on the parent: the garbage collector takes its `orphan` finalizer off at once,
 * perhaps while we are down. It does leave one on the parent's dependents, which lose their owner reference. So a parent
 * with children in other namespaces gets one dependent of the runtime's own, the witness. It is a PodTemplate because
 * nothing acts on those, so the permission to write them gives away nothing.
 */

const POD_TEMPLATE: TypedKind<KubeObject, Draft & { template: object }> = {
  apiVersion: 'v1',
  kind: 'PodTemplate',
  plural: 'podtemplates',
  namespaced: true,
}

/** The least that the API server accepts, and that the restricted Pod Security Standard does not warn of. */
const TEMPLATE = {
  spec: {
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [
      {
        name: 'never-run',
        image: 'never-run.invalid/never-run',
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
      },
    ],
  },
}

function witnessOf({ fieldManager }: Run, { metadata: { namespace, uid } }: KubeObject): ObjectRef {
  return { namespace, name: `ebbtide-witness-${digest(`${fieldManager} ${uid}`)}` }
}

export async function ensureWitness(run: Run, parent: KubeObject): Promise<void> {
  const { apiVersion, kind, metadata } = parent
  const ref = witnessOf(run, parent)
  const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }]
  try {
    const witness = await run.kube.get(POD_TEMPLATE, ref)
    if (witness && (witness.metadata.ownerReferences?.[0]?.apiVersion ?? apiVersion) === apiVersion) return
    // The garbage collector cannot follow a reference to a version that is no longer served.
    if (witness) await run.kube.delete(POD_TEMPLATE, ref, { resourceVersion: witness.metadata.resourceVersion })
    await run.kube.create(POD_TEMPLATE, { metadata: { ...ref, ownerReferences }, template: TEMPLATE })
  } catch (error) {
    // An installation whose RBAC is older than its image must keep reconciling.
    if (!hasStatus(error, 403)) throw error
    run.log.warn({ error: messageOf(error) }, 'an orphaning delete may go unnoticed: apply the current manifests')
  }
}

/** Whether the parent, which is being deleted, is to leave its children behind. */
export async function isOrphaning(run: Run, parent: KubeObject): Promise<boolean> {
  if (parent.metadata.finalizers?.includes('orphan')) return true
  const witness = await run.kube.get(POD_TEMPLATE, witnessOf(run, parent)).catch(absentIfForbidden)
  return witness !== undefined && !witness.metadata.ownerReferences?.length
}

export async function removeWitness(run: Run, parent: KubeObject): Promise<void> {
  await run.kube.delete(POD_TEMPLATE, witnessOf(run, parent)).catch(absentIfForbidden)
}

function absentIfForbidden(error: unknown): undefined {
  if (!hasStatus(error, 403)) throw error
}
