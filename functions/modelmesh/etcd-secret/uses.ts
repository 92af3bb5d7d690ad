import type { ContextOf } from 'ebbtide'
import { ConfigMap, Deployment, Namespace, Secret } from 'ebbtide/kinds'
import { ClusterServingRuntime, ServingRuntime } from '../api/index.ts'
import { meshSettings } from '../settings.ts'

export const uses = {
  // A watch would need the bridge's permission to list every Secret. `model-events` reports the few that matter.
  reads: [Namespace, ConfigMap, Secret.wakes('never'), Deployment.wakes('spec'), ServingRuntime, ClusterServingRuntime],
  writes: { create: [Secret], patch: [Secret], delete: [Secret] },
  settings: meshSettings,
}

export type EtcdSecretContext = ContextOf<typeof uses>
