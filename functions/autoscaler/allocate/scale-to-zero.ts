import { formatDuration } from 'ebbtide'
import { z } from 'zod'
import type { Config } from '../config/config.ts'
import type { ScaleToZero } from '../config/scale-to-zero.ts'
import type { Decision, NoDecision } from '../model/decision.ts'
import { keptWhileInUse, type Section } from '../model/memory.ts'
import { type Reason, reasons } from '../model/reason.ts'
import { gapAmong, type ObservedModel } from '../model/sample.ts'
import type { ServerTraits } from '../model/server.ts'
import { type Supply, UNHINDERED } from '../model/supply.ts'
import { isScaledToZero, modelKey, type Variant } from '../model/variant.ts'

const Activity = z.object({ since: z.number(), isZeroed: z.boolean() })
type Activity = z.output<typeof Activity>

/** Since when each model has been active, by `namespace/modelID`. `isZeroed`: the last decision sent it to zero. */
export const activity: Section<Activity> = {
  name: 'activity',
  schema: Activity,
  carryOver: keptWhileInUse(modelKey),
}

const because = reasons({
  NoProofOfIdleness: ({ server }: { server: string }) =>
    `${server} counts no requests or tokens, so nothing can prove it idle, and it is never scaled to zero`,
  Idle: ({ retentionMs }: { retentionMs: number }) =>
    `To zero, as the model has had no request for ${formatDuration(retentionMs)}`,
})

/** The models that a minimum or a pause keeps from zero, by `namespace/modelID`. */
export function pinnedModels(variants: readonly Variant[], supplies?: ReadonlyMap<string, Supply>): Set<string> {
  const isPinned = (variant: Variant): boolean => {
    const { floor, isPaused } = supplies?.get(variant.id) ?? UNHINDERED
    return variant.min > 0 || (!isScaledToZero(variant) && (floor > 0 || isPaused === true))
  }
  return new Set(variants.filter(isPinned).map(modelKey))
}

/** The active variants whose settings and minimums let them go to zero. */
export function mayGoToZero(variants: readonly Variant[], config: Config): Variant[] {
  const enabled = variants.filter((variant) => config.scaleToZero(variant).isEnabled)
  const pinned = pinnedModels(enabled)
  return enabled.filter((variant) => !isScaledToZero(variant) && !pinned.has(modelKey(variant)))
}

/** Gauges alone would miss each request that starts and ends between two scrapes. */
export function whyNeverIdle({ name, series }: ServerTraits): Reason[] {
  return series.finished || series.generatedTokens || series.promptTokens
    ? []
    : [because.NoProofOfIdleness({ server: name })]
}

/** A model, and its policy's result. */
interface Asked {
  readonly model: ObservedModel
  readonly policy: string
  readonly undecided: ReadonlyMap<string, NoDecision>
}

/** For a model that has been idle for its retention period, a decision of 0 for each variant, by id. Else none. */
export function scaleToZero(
  { model, policy, undecided }: Asked,
  { isEnabled, retentionMs }: ScaleToZero,
  earlier: Activity | undefined,
  now: number,
): { decisions: Map<string, Decision>; activity: Activity } {
  const { members } = model
  // A model can go to zero and back between two cycles. Then only its decision shows that it is new again.
  const isBack = earlier?.isZeroed && members.some(({ variant }) => !variant.isMeasured && variant.decided === 1)
  const since = earlier && !isBack ? earlier.since : now
  // A policy that has no traffic to work from must not keep an unused model on its GPUs.
  const decidable = members.filter(({ variant, samples }) => {
    const cause = undecided.get(variant.id)?.cause
    return cause === undefined || (cause === 'policy' && samples.length > 0)
  })
  const mayGo = isEnabled && decidable.length > 0 && now - since >= retentionMs
  // The serving replicas are gone, and those that an HPA has yet to remove have no metrics that could prove idleness.
  const isStillGoing =
    isEnabled &&
    earlier?.isZeroed === true &&
    !model.reading.queuedRequests &&
    members.every(({ variant }) => variant.decided === 0 && variant.target.current === 0)
  const isZeroed = isStillGoing || (mayGo && isIdle(model, retentionMs))
  const decision = { replicas: 0, policy, reason: because.Idle({ retentionMs }), gap: undefined, isIdle: true }
  // Stuck replicas go too, or they would start once they can, and stay.
  const going = members.filter(
    (member) => decidable.includes(member) || (member.variant.target.current === 0 && !member.refusal),
  )
  return {
    decisions: new Map(isZeroed ? going.map(({ variant }) => [variant.id, decision]) : []),
    // Whatever brings a model back, a person included, gives it a whole retention period again.
    activity: { since: earlier?.isZeroed && !isZeroed ? now : since, isZeroed },
  }
}

/** Missing data never proves idleness: NaN and an absent series fail each comparison. */
function isIdle({ members, reading }: ObservedModel, retentionMs: number): boolean {
  const { recent, inFlight = Number.NaN, queuedRequests = 0 } = reading
  return (
    gapAmong(members) === undefined &&
    recent?.[retentionMs] === 0 &&
    inFlight === 0 &&
    queuedRequests === 0 &&
    members.every(({ samples }) => samples.every(({ queue }) => queue === 0))
  )
}
