import type { ContextOf } from 'ebbtide'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import { Cluster, Machine } from '../api/capi.ts'
import { NutanixCluster, NutanixFailureDomain, NutanixMachine } from '../api/index.ts'
import { nutanixSettings } from '../settings.ts'

export const uses = {
  reads: [
    Machine.awaited().wakes('spec'),
    Cluster.awaited(),
    NutanixCluster.wakes('spec'),
    NutanixFailureDomain.optional().wakes('spec'),
    // Other machines are read only to see who owns a VM. If they triggered this one, the runs would grow quadratically.
    NutanixMachine.wakes('never'),
    // To watch the ones that a machine needs, the bridge would need the permission to list every Secret.
    Secret.wakes('never'),
    ConfigMap,
  ],
  writes: { patch: [NutanixMachine] },
  settings: nutanixSettings,
}

export type MachineContext = ContextOf<typeof uses, typeof NutanixMachine>
