import { type FunctionSet, membersOf, settingsOf } from '../api/function-set.ts'
import { kindsFor } from '../api/kinds-used.ts'
import { keptOnRemoval } from './gitops.ts'
import type { Manifest, Placement } from './manifest.ts'

const MAKE_PODS = new Set(['Pod', 'Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet', 'Job', 'CronJob'])

/** A set that replaces another program lives where that one did. */
export function defaultNamespace(set: FunctionSet): string {
  const fields = settingsOf(set).flatMap((group) => Object.values(group.fields))
  return fields.find(({ name }) => name === 'POD_NAMESPACE')?.default ?? `${set.name}-system`
}

/** It has none of the installation's labels, so that deleting by label spares it and the state in it. */
export function namespaceOf(set: FunctionSet, placement: Placement): Manifest {
  const labels = holdsOnlyOurPods(set, placement) ? { 'pod-security.kubernetes.io/enforce': 'restricted' } : undefined
  return keptOnRemoval({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: placement.namespace, labels } })
}

/** A namespace that the installer named may be anyone's. A set that creates workloads may create them beside itself. */
function holdsOnlyOurPods(set: FunctionSet, { namespace, watchNamespace }: Placement): boolean {
  const created = membersOf(set).flatMap((declared) => [...kindsFor(declared, 'create'), ...kindsFor(declared, 'own')])
  const createsWorkloads = created.some(({ kind }) => MAKE_PODS.has(kind))
  return namespace === defaultNamespace(set) && watchNamespace !== namespace && !createsWorkloads
}
