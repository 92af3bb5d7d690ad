import { setCondition } from 'ebbtide'
import { conditionOf, lastDecisionIn, mayHaveDefaultMaximum } from '../api/status.ts'
import { type VA, VariantAutoscaling } from '../api/variant-autoscaling.ts'
import { instanceLabels } from '../cluster/scope.ts'
import { DEFAULT_COST, DEFAULT_MAX, type Declaration, declarationOf } from '../model/variant.ts'
import { statusStore } from '../store/in-status.ts'
import { type DeclarationSource, withoutBookkeeping } from './source.ts'

const CONDITION = 'DirectActuation'

export function declaredBy(va: VA): Declaration<VA> {
  const { modelID, variantCost, minReplicas: min, maxReplicas: max = DEFAULT_MAX, scaleTargetRef: ref } = va.spec
  const cost = /^\d+(\.\d+)?$/.test(variantCost) ? Number(variantCost) : DEFAULT_COST
  return { ...declarationOf(va, { modelID, cost, min, max, ref }), isMaxAssumed: mayHaveDefaultMaximum(va) }
}

export function declaredByAll(vas: readonly VA[]): Declaration<VA>[] {
  return vas.filter(({ metadata }) => !metadata.deletionTimestamp).map(declaredBy)
}

/** Each VariantAutoscaling declares one variant, and keeps its decision in its status. */
export const variantAutoscalings: DeclarationSource<VA> = {
  kinds: [VariantAutoscaling.optional()],
  select: ({ instance }) => ({ labels: instanceLabels(instance) }),
  list: (c, _scalers, namespace) => c.collect(VariantAutoscaling, { namespace }, withoutBookkeeping),
  declare: declaredByAll,
  openStore: async () => statusStore,

  async isStillDeclared(c, { object }) {
    const va = await c.get(VariantAutoscaling, object.metadata)
    return va !== undefined && !va.metadata.deletionTimestamp
  },

  directActuation: {
    async isStored(c, { object: { metadata } }, replicas) {
      const va = await c.get(VariantAutoscaling, metadata)
      const isSameSpec = va?.metadata.uid === metadata.uid && va.metadata.generation === metadata.generation
      return isSameSpec && (replicas === undefined || lastDecisionIn(va).decided === replicas)
    },

    async report(c, { object }, state) {
      const { generation: observedGeneration } = object.metadata
      const shown = conditionOf(object, CONDITION)
      if (shown?.message === state?.message && (!shown || shown.observedGeneration === observedGeneration)) return
      const va = await c.get(VariantAutoscaling, object.metadata)
      if (!va) return
      const stored = va.status?.conditions
      const conditions = state
        ? setCondition(stored, { ...state, type: CONDITION, observedGeneration }, c.now())
        : stored?.filter(({ type }) => type !== CONDITION)
      await c.saveStatus(va, { ...va.status, conditions })
    },
  },
}
