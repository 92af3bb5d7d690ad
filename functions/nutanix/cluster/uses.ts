import type { ContextOf } from 'ebbtide'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import { Cluster } from '../api/capi.ts'
import { NutanixCluster, NutanixFailureDomain, NutanixMachine } from '../api/index.ts'
import { nutanixSettings } from '../settings.ts'

export const uses = {
  reads: [
    Cluster.awaited().wakes('spec'),
    NutanixMachine.wakes('spec'),
    NutanixCluster.wakes('never'),
    NutanixFailureDomain.optional().wakes('spec'),
    // To watch the one that a cluster names, the bridge would need the permission to list every Secret.
    Secret.wakes('never'),
    ConfigMap,
  ],
  // Neither is ever deleted, but some clusters require the delete permission to remove an owner reference.
  writes: { patch: [NutanixCluster, Secret, ConfigMap], delete: [Secret, ConfigMap] },
  settings: nutanixSettings,
}

export type ClusterContext = ContextOf<typeof uses, typeof NutanixCluster>
