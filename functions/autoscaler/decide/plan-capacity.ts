import { messageOf } from 'ebbtide'
import { scoreOf, tokenThresholds } from '../config/saturation.ts'
import { isLoad, orZero } from '../facts/samples.ts'
import { clamp, type Variant } from '../facts/variant.ts'
import { type Analysis, type Balance, type Sized, sum } from './capacity.ts'
import { optimizeCost } from './cost-aware.ts'
import { type Claim, shareFairly } from './fair-share.ts'
import { analyzeForecast } from './forecast/analyzer.ts'
import { GpuBudget, type Hardware, shortOfGpus } from './gpu-budget.ts'
import type { Notes } from './memory.ts'
import { gapAmong, type Model, noSamples, type Observed } from './observe.ts'
import { analyzeQueueing, gapInRates } from './queueing/analyzer.ts'
import type { Round } from './snapshot.ts'
import { analyzeTokens } from './token.ts'
import { TokenLearning } from './token-learning.ts'
import type { NoDecision } from './verdict.ts'

interface Candidate extends Sized, Hardware {
  readonly variant: Variant
  readonly figures: Readonly<Record<string, number>>
}

interface Plan extends Claim<Candidate> {
  readonly gap: string | undefined
}

interface Finding {
  readonly analysis: Analysis
  readonly gap: string | undefined
  /** By variant name. */
  readonly figures?: ReadonlyMap<string, Readonly<Record<string, number>>>
  readonly stalled?: ReadonlySet<string>
  score(required: number): number
}

/** The token, queueing and forecast modes: size each model, then choose replicas for all of them. */
export function planByCapacity(models: readonly Model[], round: Round): void {
  const { config, inventory, verdicts } = round
  const learning = new TokenLearning(round.notes, round.variants, round)
  const plans = models.flatMap((model) => planFor(model, round, learning) ?? [])
  learning.commit()

  const budget =
    inventory &&
    GpuBudget.of(inventory, [
      ...plans.flatMap(({ variants }) => variants.map(({ variant }) => variant)),
      ...round.variants.filter(({ id }) => verdicts.get(id)?.replicas !== undefined),
    ])
  const shared = budget && shareFairly(plans, budget)
  for (const plan of plans) {
    for (const [candidate, unlimited] of optimizeCost(plan)) {
      const { variant, current, role } = candidate
      const granted = shared?.get(candidate) ?? unlimited
      const isLimited = granted < unlimited && unlimited > current && budget?.room(candidate) === 0
      // Incomplete data does not take back growth that complete data asked for. The GPU limit does.
      const owed = plan.gap === undefined ? 0 : Math.max(0, Math.min(variant.decided ?? 0, variant.max) - granted)
      const replicas = clamp(granted + (budget?.take(candidate, owed) ?? owed), variant)
      const balance = plan.roles?.get(role) ?? plan
      const why = isLimited ? shortOfGpus(candidate) : explain(candidate, replicas, balance, plan.gap)
      verdicts.set(variant.id, {
        replicas,
        mode: config.modeFor(variant),
        why,
        gap: plan.gap,
        isLimited,
        figures: {
          ...candidate.figures,
          capacityPerReplica: candidate.capacity,
          required: balance.required,
          spare: balance.spare,
        },
      })
    }
  }
}

/** Gives its verdict at once to each variant that the optimizer cannot have. */
function planFor(model: Model, round: Round, learning: TokenLearning): Plan | undefined {
  const { verdicts } = round
  const hasSamples = model.members.some(({ samples }) => samples.length > 0)
  for (const member of model.members)
    if (member.refusal || !hasSamples) verdicts.set(member.variant.id, noSamples(member))
  if (!hasSamples) return undefined
  const members = model.members.filter(({ refusal }) => !refusal)
  const finding = analyze(model, members, round, learning)
  if ('cause' in finding) {
    for (const { variant } of members) verdicts.set(variant.id, finding)
    return undefined
  }

  const { analysis } = finding
  const gap = gapAmong(model.members) ?? finding.gap
  const trusted = ({ required, spare }: Balance): Balance => ({ required, spare: gap === undefined ? spare : 0 })
  const roles = analysis.roles && new Map([...analysis.roles].map(([role, balance]) => [role, trusted(balance)]))
  // One role's surplus can hide the other's lack in the model's total, and cannot serve it.
  const required = analysis.required || sum([...(roles?.values() ?? [])], (balance) => balance.required)
  const variants = members.map(({ variant }): Candidate => {
    const {
      name,
      cost,
      min,
      max,
      target: { role, current, accelerator, gpus },
    } = variant
    return {
      variant,
      figures: finding.figures?.get(name) ?? { demand: analysis.demand, supply: analysis.supply },
      name,
      cost,
      min,
      max: finding.stalled?.has(name) ? clamp(current, variant) : max,
      role,
      current,
      accelerator,
      gpus,
      capacity: analysis.capacity.get(name) ?? 0,
    }
  })
  return { ...trusted(analysis), required, roles, variants, gap, score: finding.score(required) }
}

function analyze(
  model: Model,
  members: readonly Observed[],
  round: Round,
  learning: TokenLearning,
): Finding | NoDecision {
  const { config } = round
  try {
    const mode = config.modeFor(model)
    if (mode === 'queueing') {
      const analysis = analyzeQueueing(config.queueing(model), members, round.notes, round)
      return { analysis, gap: gapInRates(members), score: () => 0 }
    }
    const saturation = config.saturation(model)
    if (typeof saturation === 'string') return { cause: 'config', why: saturation }
    const { queuedRequests = 0, queuedBytes = 0 } = model.reading
    if (mode === 'forecast') {
      const forecast = analyzeForecast(
        saturation,
        members,
        { queued: queuedRequests, gap: gapAmong(model.members) },
        round,
      )
      return { ...forecast, score: (required) => saturation.priority * required }
    }
    const queue = { requests: Math.trunc(orZero(queuedRequests)), bytes: Math.trunc(orZero(queuedBytes)) }
    return {
      analysis: analyzeTokens(tokenThresholds(saturation), members, queue, learning),
      gap: isLoad(queuedRequests + queuedBytes)
        ? gapInTokens(members, round.notes)
        : 'the endpoint picker reports NaN for its queue',
      score: (required) => scoreOf(saturation, required),
    }
  } catch (error) {
    return { cause: 'analyzer', why: messageOf(error) }
  }
}

/** Below this share of its KV cache, a replica is idle. */
const IDLE_KV = 0.01

/** The analyzer has a fallback for each of these, and each fallback makes the demand look smaller or a replica larger. */
function gapInTokens(members: readonly Observed[], { capacities }: Notes): string | undefined {
  const blind = members.find(({ samples }) => samples.some(({ queue, avgIn }) => queue > 0 && avgIn === 0))
  if (blind) return `a replica of ${blind.variant.name} has requests waiting, but reports no prompt lengths`
  const busy = members.find(({ samples }) =>
    samples.some(({ kv, avgIn, avgOut }) => kv > IDLE_KV && avgIn + avgOut === 0),
  )
  if (busy) return `a replica of ${busy.variant.name} is at work, but reports no token counts`
  const unsized = members.find(
    ({ variant, samples }) =>
      (capacities.has(variant.id) || samples.some(({ kvTokens }) => kvTokens > 0)) &&
      samples.some(({ kv, kvTokens }) => kv > IDLE_KV && kvTokens === 0),
  )
  return unsized && `a replica of ${unsized.variant.name} no longer reports the size of its KV cache`
}

function explain(
  candidate: Candidate,
  replicas: number,
  { required, spare }: Balance,
  gap: string | undefined,
): string {
  const { current, capacity, max } = candidate
  if (replicas !== current && replicas === clamp(current, candidate))
    return 'Moved to within minReplicas and maxReplicas'
  if (replicas < current) return 'Down, dearest variant first: the rest can carry the demand'
  if (replicas > current && required > 0)
    return 'Up, cheapest capacity first: demand is above what the replicas can take'
  if (capacity <= 0)
    return 'Unchanged, as its capacity is unknown: it has no traffic, or cannot meet the latency targets'
  if (required > 0 && max < candidate.variant.max) return 'Passed over: its new replicas are not becoming ready'
  if (required > 0)
    return current >= max ? 'Cannot grow, as it is at its maximum' : 'Unchanged while other variants grow'
  if (gap !== undefined) return 'Not shrinking while metrics are incomplete'
  return spare >= capacity ? 'Steady: it is at its minimum, or others shrink first' : 'Steady: capacity matches demand'
}
