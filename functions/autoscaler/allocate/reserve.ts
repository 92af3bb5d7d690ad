import type { Decision } from '../model/decision.ts'
import type { Plan } from '../model/proposal.ts'
import { sum } from '../model/sum.ts'
import { clamp, type Hardware } from '../model/variant.ts'
import type { GpuBudget } from './gpu-budget.ts'

/** The GPUs for one replica, set aside for a policy. */
export interface Reservation {
  readonly policy: string
  readonly hardware: Hardware
}

/**
 * Takes GPUs from the budget one replica at a time, each for the model that still lacks the most GPUs, times its weight.
 * @param unlimited What each variant would have if GPUs were no limit.
 */
export function reserveGpus(
  plans: readonly Plan[],
  unlimited: ReadonlyMap<string, Decision>,
  budget: GpuBudget,
): Reservation[] {
  const bids = plans.flatMap(({ policy, proposal, variants }) => {
    const growth = variants.map((variant) => {
      const { id, target } = variant
      return {
        hardware: target,
        replicas: Math.max(0, clamp(unlimited.get(id)?.replicas ?? 0, variant) - target.current),
      }
    })
    let lack = sum(growth, ({ hardware, replicas }) => replicas * hardware.gpus)
    return growth.flatMap(({ hardware, replicas }) =>
      Array.from({ length: Math.min(replicas, budget.room(hardware)) }, () => {
        const bid = { policy, hardware, urgency: lack * (proposal.weight || 1) }
        lack -= hardware.gpus
        return bid
      }),
    )
  })
  return bids.sort((a, b) => b.urgency - a.urgency).filter(({ hardware }) => budget.take(hardware, 1) === 1)
}
