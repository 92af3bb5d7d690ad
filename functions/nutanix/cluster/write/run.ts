import type { StatusOf } from 'ebbtide'
import type { ClusterFacts } from '../../api/capi.ts'
import { ConditionUpdates } from '../../api/conditions.ts'
import { meetsV1beta2 } from '../../api/contract.ts'
import type { NutanixCluster, NutanixClusterObject } from '../../api/index.ts'
import type { Connections } from '../../clients/prism/connection.ts'
import { inContractForm } from '../plan.ts'
import type { ClusterContext } from '../uses.ts'

export const CATEGORY_CREATED = 'ClusterCategoryCreated'

/** One run for one NutanixCluster: the object as it is stored, and the changes to its status that are not yet. */
export class ClusterRun {
  readonly c: ClusterContext
  readonly connections: Connections
  readonly conditions = new ConditionUpdates()
  readonly changes: StatusOf<typeof NutanixCluster> = {}
  readonly #cluster: ClusterFacts | undefined
  object: NutanixClusterObject

  constructor(c: ClusterContext, connections: Connections, object: NutanixClusterObject, cluster?: ClusterFacts) {
    this.c = c
    this.connections = connections
    this.object = object
    this.#cluster = cluster
  }

  async save(): Promise<void> {
    const { status } = this.object
    const next = { ...status, ...this.changes, ...this.conditions.appliedTo(status, this.c.now()) }
    this.object = await this.c.saveStatus(this.object, inContractForm(next, this.#cluster))
    // Only a stored status shows which contracts the CRD meets.
    if (!status && meetsV1beta2(this.object.status)) await this.save()
  }

  async setFinalizers(finalizers: string[]): Promise<void> {
    this.object = await this.c.patch(this.object, { metadata: { finalizers } })
  }
}
