import { byModelAndName } from '../facts/variant.ts'
import { carryOver, type Memory } from './memory.ts'
import { type Model, observeModels } from './observe.ts'
import { planByCapacity } from './plan-capacity.ts'
import { limitSteps, planByPercentage } from './plan-percentage.ts'
import type { Round, Snapshot } from './snapshot.ts'
import type { Verdicts } from './verdict.ts'
import { applyZeroPolicy } from './zero.ts'

export interface Cycle {
  /** For each active variant. */
  readonly verdicts: Verdicts
  /** For the next cycle. */
  readonly memory: Memory
}

/** The whole decision. It reads no clock, cluster or Prometheus, and leaves the snapshot as it is. */
export function decideCycle(snapshot: Snapshot): Cycle {
  const { config, readings, workloads, memory, now } = snapshot
  const variants = snapshot.variants.toSorted(byModelAndName)
  const round: Round = {
    ...snapshot,
    variants,
    inventory: config.limitsGpus ? snapshot.inventory : undefined,
    verdicts: new Map(),
    notes: carryOver(memory, variants, now),
  }
  const models = observeModels(variants, readings, workloads)
  const isStepped = (model: Model): boolean => config.modeFor(model) === 'percentage'
  const stepped = models.filter(isStepped)
  for (const model of stepped) planByPercentage(model, round)
  planByCapacity(
    models.filter((model) => !isStepped(model)),
    round,
  )
  for (const model of models) applyZeroPolicy(model, round)
  limitSteps(stepped, round)
  return { verdicts: round.verdicts, memory: round.notes }
}
