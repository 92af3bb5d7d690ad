import type { Context, StatusOf } from 'ebbtide'
import type { ConfigMap, Secret } from 'ebbtide/kinds'
import type { Cluster } from '../capi.ts'
import { ConditionSet } from '../conditions.ts'
import type { Links } from '../prism/link.ts'
import type { NutanixCluster, NutanixClusterObject, NutanixMachine } from '../resources.ts'
import type { NutanixSettings } from '../settings.ts'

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
export class ClusterPass {
  readonly c: ClusterContext
  readonly links: Links
  readonly conditions = new ConditionSet()
  readonly changes: StatusOf<typeof NutanixCluster> = {}
  object: NutanixClusterObject

  constructor(c: ClusterContext, links: Links, object: NutanixClusterObject) {
    this.c = c
    this.links = links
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
