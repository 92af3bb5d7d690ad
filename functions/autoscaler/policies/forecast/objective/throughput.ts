import { hasLearned, subjectOf, type Tick } from '../../../model/memory.ts'
import { type Moments, observe, solve } from '../../../model/regression.ts'
import type { ObservedVariant, Sample } from '../../../model/sample.ts'
import type { ServedVariant } from '../../../model/server.ts'
import { sum } from '../../../model/sum.ts'
import { keptOver, MINUTE_MS } from './fading.ts'
import type { Throughput } from './learned.ts'

/*
 * An iteration takes a fixed time and more for a fuller batch, and prompts take a share of every second. So
 * (empty + slowing × occupancy) / time between tokens + perPrompt × prompt tokens a second = 1, which is a linear fit.
 */

/** A generated token reads its whole context, and this much of it costs about as much as computing one token. */
const CONTEXT_PER_TOKEN = 300
/** The work of a request whose server reports no lengths. */
export const USUAL_WORK = 1.5
/** Until the load has varied: how much a full batch adds to an empty iteration, and a thousand prompt tokens do. */
const [USUAL_SLOWING, USUAL_PER_PROMPT] = [1.5, 5]
const PRIOR_WEIGHT = 0.02
/** Rates describe the earlier fleet for one window after a replica comes or goes. They count until better ones come. */
const UNSTEADY_WEIGHT = 0.01
const SPEEDS_MS = 120 * MINUTE_MS
const CAPACITY_MS = 95 * MINUTE_MS
/** A shorter time between tokens is a server's rounding. */
const SHORTEST_SECONDS = 0.0005

const promptOf = ({ recentIn, avgIn }: Sample): number => recentIn ?? avgIn
const computedOf = (sample: Sample): number => promptOf(sample) * Math.max(0, 1 - sample.hitRate)

/** What a request costs a replica, in thousands of computed tokens. */
export function workIn(sample: Sample): number {
  const { avgOut } = sample
  const generating = avgOut * (1 + (promptOf(sample) + avgOut / 2) / CONTEXT_PER_TOKEN)
  return (computedOf(sample) + generating) / 1000 || USUAL_WORK
}

const promptRateOf = (sample: Sample): number => ((sample.flow?.served ?? 0) * computedOf(sample)) / 1000

function occupancyOf({ flow }: Sample, { server }: ServedVariant): number {
  return flow ? Math.min(1, Math.max(flow.meanKv, flow.meanRunning / server.limits.maxSequences)) : 0
}

/** The share of its time that a replica spends on prompts. */
export function prefillingOf(sample: Sample, [, , perPrompt = 0]: readonly number[] = []): number {
  return Math.min(1, perPrompt * promptRateOf(sample))
}

/** The share of its greatest throughput at which a replica runs. */
export function loadOf(sample: Sample, variant: ServedVariant, speeds: readonly number[] = []): number {
  const { waiting = 0, meanRunning = 0 } = sample.flow ?? {}
  const occupancy = occupancyOf(sample, variant)
  // A prefill replica is bound by computing while its cache is nearly empty. It is then a plain queue, whose length
  // tells how much of the time it is busy.
  if (variant.target.role === 'prefill')
    return Math.max(occupancy, (meanRunning + waiting) / (1 + meanRunning + waiting))
  if (waiting > meanRunning) return 1
  const [empty = 0, slowing = 0] = speeds
  const ratio = empty > 0 ? slowing / empty : USUAL_SLOWING
  const prefilling = prefillingOf(sample, speeds)
  return prefilling + ((1 - prefilling) * occupancy * (1 + ratio)) / (1 + ratio * occupancy)
}

/** The rate at which a replica will finish requests, by Little's law. A new one has yet to finish many. */
function underWay({ flow, itl, avgOut }: Sample): number {
  return flow && itl >= SHORTEST_SECONDS && avgOut > 1 ? flow.meanRunning / (itl * avgOut) : 0
}

function fitSpeeds(moments: Moments, start: readonly number[] | undefined): number[] {
  const [squares = 1, , , inverse = 0] = moments[0] ?? []
  const tokensPerSecond = squares / (inverse || 1)
  // Two made-up observations, each of which is exact at one of the usual ratios.
  const usual = [
    [USUAL_SLOWING, -1, 0],
    [0.03 * USUAL_PER_PROMPT, 0, -0.03],
  ].map((features) => features.map((each) => each * tokensPerSecond))
  return solve(
    usual.reduce<Moments>((all, features) => observe(all, features, 0, { weight: PRIOR_WEIGHT }), moments),
    start,
  )
}

export function learnThroughput(
  known: Throughput | undefined,
  { samples, variant }: ObservedVariant,
  isSteady: boolean,
  tick: Tick,
): Throughput {
  if (known && hasLearned(known, tick)) return known
  const weight = isSteady ? 1 : UNSTEADY_WEIGHT
  const busy = samples.filter(({ flow }) => flow && flow.served > 0)
  const timed = busy.filter(({ itl }) => itl >= SHORTEST_SECONDS)
  let { moments, speeds } = known ?? {}
  if ((isSteady || !moments) && timed.length > 0) {
    const mean = (of: (sample: Sample) => number): number => sum(timed, of) / timed.length
    const itl = mean((each) => each.itl)
    const features = [1 / itl, mean((each) => occupancyOf(each, variant)) / itl, mean(promptRateOf)]
    moments = observe(moments, features, 1, { weight, kept: keptOver(SPEEDS_MS, tick) })
    speeds = fitSpeeds(moments, speeds)
  }
  const kept = isSteady && busy.length > 0 ? keptOver(CAPACITY_MS, tick) : 1
  const add = (before = 0, of: (sample: Sample) => number): number => kept * before + weight * sum(busy, of)
  return {
    at: tick.now,
    subject: subjectOf(variant),
    ...(moments && speeds && { moments, speeds }),
    work: add(known?.work, (each) => Math.max(each.flow?.served ?? 0, isSteady ? 0 : underWay(each)) * workIn(each)),
    replicas: add(known?.replicas, (each) => loadOf(each, variant, speeds)),
    prefilling: add(known?.prefilling, (each) => prefillingOf(each, speeds)),
  }
}

/** The work a second of one full replica, or 0 while that is unknown. */
export function capacityIn({ work, replicas }: Throughput): number {
  return replicas > 0 ? work / replicas : 0
}

/** The share of that capacity at which tokens are this far apart on average. At most 0 if an idle replica is slower. */
export function loadAtPace({ speeds, prefilling, replicas }: Throughput, seconds: number): number {
  const [empty = 0, slowing = 0] = speeds ?? []
  if (empty === 0 || replicas === 0) return 1
  const onPrompts = prefilling / replicas
  const growing = onPrompts + ((1 - onPrompts) * slowing) / (empty + slowing)
  return seconds <= empty ? 0 : Math.min(1, (1 - empty / seconds) / growing)
}
