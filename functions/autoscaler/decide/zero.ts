import { formatDuration, groupBy } from 'ebbtide'
import type { Config } from '../config/config.ts'
import { modelKey } from '../config/entries.ts'
import { DEFAULT_COST } from '../facts/declaration.ts'
import { isParked } from '../facts/target.ts'
import type { Variant } from '../facts/variant.ts'
import { gapAmong, type Model, type Observed } from './observe.ts'
import type { Round } from './snapshot.ts'
import type { Verdicts } from './verdict.ts'

/** The periods over which Prometheus must be asked for finished requests. */
export function retentionsOf(variants: readonly Variant[], config: Config): number[] {
  const active = variants.filter(({ target }) => !isParked(target))
  const pinned = new Set(active.filter(({ min }) => min > 0).map(modelKey))
  const policies = active.filter((variant) => !pinned.has(modelKey(variant))).map((variant) => config.zero(variant))
  return [...new Set(policies.flatMap(({ isEnabled, retentionMs }) => (isEnabled ? retentionMs : [])))]
}

/** Sends an idle model to zero where that is enabled, and otherwise keeps one replica of each role. */
export function applyZeroPolicy(model: Model, { config, memory, notes, now, verdicts }: Round): void {
  const { key, members } = model
  const isPinned = members.some(({ variant }) => variant.min > 0)
  const { isEnabled, retentionMs } = config.zero(model)
  for (const role of groupBy(members, ({ variant }) => variant.target.role).values()) keepOneReplica(role, verdicts)

  const earlier = memory.activity.get(key)
  // A model can be parked and woken between two cycles. Then only its decision shows that it is new again.
  const wasWoken = earlier?.isZeroed && members.some(({ variant }) => !variant.isMeasured && variant.decided === 1)
  const since = earlier && !wasWoken ? earlier.since : now
  // An analyzer that has no traffic to work from must not keep an unused model on its GPUs.
  const decidable = members.filter(({ variant, samples }) => {
    const verdict = verdicts.get(variant.id)
    return verdict?.replicas !== undefined || (verdict?.cause === 'analyzer' && samples.length > 0)
  })
  const mayGo = isEnabled && !isPinned && decidable.length > 0 && now - since >= retentionMs
  const isZeroed = mayGo && isIdle(model, retentionMs)
  // Whatever brings a model back, a person included, gives it a whole retention period again.
  notes.activity.set(key, { since: earlier?.isZeroed && !isZeroed ? now : since, isZeroed })
  if (!isZeroed) return
  const why = `To zero, as the model has had no request for ${formatDuration(retentionMs)}`
  for (const { variant } of decidable)
    verdicts.set(variant.id, { replicas: 0, mode: config.modeFor(model), why, gap: undefined, isIdle: true })
}

/** Only figures that are there can prove it: NaN and a missing series fail each comparison. */
function isIdle({ members, reading }: Model, retentionMs: number): boolean {
  const { recent, inFlight = Number.NaN, queuedRequests = 0 } = reading
  return (
    gapAmong(members) === undefined &&
    recent?.[retentionMs] === 0 &&
    inFlight === 0 &&
    queuedRequests === 0 &&
    members.every(({ samples }) => samples.every(({ queue }) => queue === 0))
  )
}

/**
 * An optimizer can take the last replica among variants of equal cost, or the last ready one beside a variant whose
 * pods never start. Only proven idleness may do that.
 */
function keepOneReplica(members: readonly Observed[], verdicts: Verdicts): void {
  const decided = members.flatMap(({ variant }) => {
    const verdict = verdicts.get(variant.id)
    return verdict?.replicas === undefined
      ? []
      : {
          id: variant.id,
          cost: variant.cost || DEFAULT_COST,
          verdict,
          isServing: variant.target.pending < variant.target.current,
        }
  })
  const serving = decided.filter(({ isServing }) => isServing)
  const candidates = serving.length > 0 ? serving : decided
  const [cheapest] = candidates.sort((a, b) => a.cost - b.cost)
  if (!cheapest || candidates.some(({ verdict }) => verdict.replicas > 0)) return
  verdicts.set(cheapest.id, {
    ...cheapest.verdict,
    replicas: 1,
    why: 'Kept at one: only scale to zero takes the last replica',
  })
}
