import type { KindRef } from '../kube/kind-ref.ts'
import type { ObjectRef } from '../kube/objects.ts'
import type { ControlPlane } from './control-plane.ts'

/**
 * Sees to it that objects of these kinds can own children now. The admission plug-in that checks owner references
 * learns of new kinds only every 30 s, and when the API server starts.
 *
 * @param account A ServiceAccount that may create Events in its namespace. The plug-in does not check administrators.
 */
export async function admitAsOwners(plane: ControlPlane, kinds: readonly KindRef[], account: ObjectRef): Promise<void> {
  const { namespace, name } = account
  for (const { apiVersion, kind } of kinds) {
    const discovery = await plane.kube.send({
      method: 'GET',
      path: `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`,
    })
    if (!(await discovery.body.text()).includes(`"kind":"${kind}"`)) continue
    const owner = { apiVersion, kind, name: 'probe', uid: 'probe', blockOwnerDeletion: true }
    const { body } = await plane.kube.send({
      method: 'POST',
      path: `/api/v1/namespaces/${namespace}/events?dryRun=All`,
      headers: { 'content-type': 'application/json', 'impersonate-user': `system:serviceaccount:${namespace}:${name}` },
      body: JSON.stringify({ metadata: { name: 'probe', ownerReferences: [owner] }, involvedObject: { namespace } }),
    })
    if ((await body.text()).includes('cannot find RESTMapping')) return plane.restartApiServer()
  }
}
