import { KindNotServedError } from '../../kube/errors.ts'
import type { KubeObject, TypedKind } from '../../kube/objects.ts'
import { namesOf } from '../../protocol/names.ts'
import type { Run } from '../run/run.ts'

const SELF_REVIEW: TypedKind<KubeObject & { status?: { userInfo?: { username?: string } } }, object> = {
  apiVersion: 'authentication.k8s.io/v1',
  kind: 'SelfSubjectReview',
  plural: 'selfsubjectreviews',
  namespaced: false,
}

/** By the host's settings, which a dry run's copy of the host shares. A process keeps its identity for life. */
const known = new WeakMap<object, string>()

/** The user that the functions are to the API server, whichever ServiceAccount or kubeconfig they were given. */
export async function ownUsername({ host, kube }: Run): Promise<string> {
  let username = known.get(host.settings)
  if (username === undefined) {
    const review = await kube.create(SELF_REVIEW, { metadata: { name: '' } }).catch((error: unknown) => {
      if (error instanceof KindNotServedError) return undefined
      throw error
    })
    // Before Kubernetes 1.28 there is no SelfSubjectReview, so the ServiceAccount of the generated manifests is
    // assumed.
    const account = `system:serviceaccount:${host.namespace}:${namesOf(host.installation, host.namespace).functions}`
    username = review?.status?.userInfo?.username ?? account
    known.set(host.settings, username)
  }
  return username
}
