import { Deployment, Pod } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { BIN } from '../support/cli.ts'
import { isReady, kubectl, run } from './support.ts'

const Lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases', namespaced: true }

export const manifests = (...args) => run(process.execPath, [BIN, 'manifests', ...args])

export const apply = (sandbox, yaml) => kubectl(sandbox, ['apply', '--server-side', '-f', '-'], yaml)

/** Waits until the namespace's Deployments have only new Pods, and all are ready. */
export async function rolledOut(sandbox, namespace) {
  const { kube } = sandbox
  const probe = async () => {
    const deployments = await kube.list(Deployment, { namespace })
    const pods = (await kube.list(Pod, { namespace })).filter(({ spec }) => spec.restartPolicy === 'Always')
    const isDone = ({ metadata, spec, status }) =>
      status.observedGeneration === metadata.generation && status.updatedReplicas === spec.replicas
    const wanted = deployments.reduce((sum, { spec }) => sum + spec.replicas, 0)
    if (wanted > 0 && deployments.every(isDone) && pods.length === wanted && pods.every(isReady)) return pods
    throw new Error(
      JSON.stringify(pods.filter((pod) => !isReady(pod)).map(({ metadata, status }) => [metadata.name, status])),
    )
  }
  return waitFor(`the rollout in ${namespace}`, probe, '4m')
}

export const podsOf = ({ kube }, namespace, component) =>
  kube.list(Pod, { namespace, labelSelector: `app.kubernetes.io/component=${component}` })

export const logOf = (sandbox, { metadata }, ...flags) =>
  kubectl(sandbox, ['logs', '-n', metadata.namespace, metadata.name, ...flags])

/** The bridge's Pod that holds the Lease, if one does. */
export async function leaderIn(sandbox, namespace) {
  const holders = (await sandbox.kube.list(Lease, { namespace })).map(({ spec }) => spec.holderIdentity ?? '')
  const bridges = await podsOf(sandbox, namespace, 'bridge')
  return bridges.find(({ metadata }) => holders.some((holder) => holder.startsWith(metadata.name)))
}
