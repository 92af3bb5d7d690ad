import type { Context, StatusOf } from 'ebbtide'
import type { ConfigMap, Secret } from 'ebbtide/kinds'
import type { Cluster } from '../../api/capi.ts'
import { ConditionSet } from '../../api/conditions.ts'
import type { NutanixCluster, NutanixClusterObject, NutanixMachine } from '../../api/index.ts'
import type { Connections } from '../../clients/prism/connection.ts'
import type { NutanixSettings } from '../../settings.ts'

type Claimable = typeof Secret | typeof ConfigMap

export type ClusterContext = Context<
  typeof NutanixCluster | typeof NutanixMachine | typeof Cluster | Claimable,
  { patch: (typeof NutanixCluster | Claimable)[] },
  NutanixSettings,
  typeof NutanixCluster
>

export const CATEGORY_KEY = 'KubernetesClusterName'
export const CATEGORY_CREATED = 'ClusterCategoryCreated'

/** One run for one NutanixCluster. */
export class ClusterRun {
  readonly c: ClusterContext
  readonly connections: Connections
  readonly conditions = new ConditionSet()
  readonly changes: StatusOf<typeof NutanixCluster> = {}
  object: NutanixClusterObject

  constructor(c: ClusterContext, connections: Connections, object: NutanixClusterObject) {
    this.c = c
    this.connections = connections
    this.object = object
  }

  async save(): Promise<void> {
    const { status } = this.object
    const conditions = this.conditions.appliedTo(status?.conditions, this.c.now())
    this.object = await this.c.saveStatus(this.object, { ...status, ...this.changes, conditions })
  }

  async setFinalizers(finalizers: string[]): Promise<void> {
    this.object = await this.c.patch(this.object, { metadata: { finalizers } })
  }
}
