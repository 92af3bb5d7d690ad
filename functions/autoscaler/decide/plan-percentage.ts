import { groupBy, messageOf } from 'ebbtide'
import { roleKey } from '../facts/variant.ts'
import { GpuBudget, shortOfGpus } from './gpu-budget.ts'
import { limitGrowth } from './limiter.ts'
import { hasLearned } from './memory.ts'
import { gapAmong, type Model, noSamples } from './observe.ts'
import { headroomOf } from './percentage.ts'
import type { Round } from './snapshot.ts'
import { stepRole } from './step-role.ts'
import type { NoDecision } from './verdict.ts'

/** Decides each role of a model apart, so that one's load does not scale the other. */
export function planByPercentage(model: Model, round: Round): void {
  const { config, memory, notes, now, verdicts } = round
  const thresholds = config.saturation(model)
  for (const [key, members] of groupBy(model.members, ({ variant }) => roleKey(variant))) {
    for (const member of members) if (member.samples.length === 0) verdicts.set(member.variant.id, noSamples(member))
    const sampled = members.filter(({ samples }) => samples.length > 0)
    const refuse = (verdict: NoDecision): void => {
      for (const { variant } of sampled) verdicts.set(variant.id, verdict)
    }
    // An outage neither ends a hold nor starts one.
    let heldSince = memory.holds.get(key)
    try {
      if (typeof thresholds === 'string') refuse({ cause: 'config', why: thresholds })
      else if (sampled.length > 0) {
        const step = stepRole(thresholds, sampled, { gap: gapAmong(members), heldSince, now })
        for (const [id, decision] of step.decisions) verdicts.set(id, decision)
        const isRepeat = heldSince !== undefined && step.heldSince === now && hasLearned({ at: heldSince }, round)
        if (!isRepeat) heldSince = step.heldSince
      }
    } catch (error) {
      refuse({ cause: 'analyzer', why: messageOf(error) })
    }
    if (heldSince !== undefined) notes.holds.set(key, heldSince)
  }
}

/** Cuts back the growth of all models together to the GPUs that are free. */
export function limitSteps(models: readonly Model[], { config, inventory, variants, verdicts }: Round): void {
  if (!inventory) return
  const decided = models.flatMap((model) => {
    const thresholds = config.saturation(model)
    return model.members.flatMap((member) => {
      const { variant } = member
      const decision = verdicts.get(variant.id)
      if (decision?.replicas === undefined || typeof thresholds === 'string') return []
      const {
        cost,
        min,
        max,
        target: { accelerator, gpus, current },
      } = variant
      const spareKv = headroomOf(thresholds, [member]).avgSpareKv
      return { variant, decision, cost, min, max, accelerator, gpus, current, spareKv, target: decision.replicas }
    })
  })
  const counted = variants.filter(({ id }) => verdicts.get(id)?.replicas !== undefined)
  const budget = GpuBudget.of(inventory, counted)
  // Models under the forecast policy have had their share already.
  for (const variant of counted.filter((each) => config.modeFor(each) !== 'percentage'))
    budget.take(variant.target, (verdicts.get(variant.id)?.replicas ?? 0) - variant.target.current)
  for (const [{ variant, decision }, { replicas, isLimited }] of limitGrowth(decided, budget)) {
    if (isLimited)
      verdicts.set(variant.id, { ...decision, replicas, isLimited, isHeld: false, why: shortOfGpus(variant.target) })
  }
}
