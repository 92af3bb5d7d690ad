import { hasLearned, isWatchedSince, subjectOf, type Tick } from '../../model/memory.ts'
import type { Flow, ObservedVariant, Sample } from '../../model/sample.ts'
import { sum } from '../../model/sum.ts'
import type { Pace } from './learned.ts'

/** About how many tokens a GPU computes in the time that it takes to read the weights once. */
const TOKENS_PER_WEIGHT_READ = 200
/** Tokens computed for each one generated, where the server does not say. */
const USUAL_WORK_PER_TOKEN = 6
/** Evidence fades over this time, as request lengths drift. */
const EVIDENCE_MS = 5 * 60_000
const NEARLY_FULL = 0.8
/** A longer wait was for a node or an image, and says little about the next start. */
const LONGEST_STARTUP_MS = 15 * 60_000
const STALLED_STARTUPS = 3
const LEAST_STALL_MS = 5 * 60_000

export function flowsOf({ samples }: Pick<ObservedVariant, 'samples'>): Flow[] {
  return samples.flatMap(({ flow }) => flow ?? [])
}

/** What a variant's replicas show of its capacity and start-up time, added to what was known. */
export function learnPace(known: Pace | undefined, member: ObservedVariant, tick: Tick): Pace {
  if (known && hasLearned(known, tick)) return known
  const { now } = tick
  const { current, pending, isRollingOut } = member.variant.actual ?? member.variant.target
  const ready = current - pending
  // After an outage of Prometheus, rates are averaged over time with no scrapes, like those of a new replica.
  const steadySince =
    known?.ready === ready && !isRollingOut && isWatchedSince(known.at, tick) ? known.steadySince : now
  const { capacity = 0, weight = 0, at = now } = known ?? {}
  const measured = measureCapacity(member)
  // A new replica's rate is averaged over time in which it did not exist, so it is used only when there is no time to
  // wait.
  const isUrgent = capacity === 0 && (measured?.occupancy ?? 0) >= NEARLY_FULL
  const seen = isUrgent || isSteadySince(steadySince, tick) ? measured : undefined
  const total = weight * Math.exp(-Math.max(0, now - at) / EVIDENCE_MS) + (seen?.weight ?? 0)
  return {
    at: now,
    subject: subjectOf(member.variant),
    capacity: seen ? Math.max(0, capacity + ((seen.capacity - capacity) * seen.weight) / total) : capacity,
    weight: total,
    ready,
    pending,
    steadySince,
    waitingSince: pending === 0 ? undefined : ready > (known?.ready ?? 0) ? now : (known?.waitingSince ?? now),
    ...timeStartup(known, ready, pending, now),
  }
}

/** Rates still describe the earlier fleet for one window after a replica comes or goes. */
export function isSteadySince(since: number, { now, windowMs }: Tick): boolean {
  return now - since >= windowMs
}

/** Whether its capacity may come from one sample of a new replica, and so be far too low. */
export function isGuess({ weight, steadySince }: Pace, tick: Tick): boolean {
  return weight <= 1 && !isSteadySince(steadySince, tick)
}

function measureCapacity(member: ObservedVariant): { capacity: number; occupancy: number; weight: number } | undefined {
  const flows = flowsOf(member).filter(({ served }) => served > 0)
  const { maxSequences } = member.variant.server.limits
  // A replica is full when its memory or its batch is, or when more requests wait than run.
  const occupancyOf = ({ meanKv, meanRunning, waiting }: Flow): number =>
    Math.min(1, Math.max(meanKv, meanRunning / maxSequences, waiting / (meanRunning + 1)))
  const occupancy = sum(flows, occupancyOf) / flows.length
  if (!(occupancy > 0.001)) return undefined
  const served = sum(flows, (flow) => flow.served) / flows.length
  // An iteration reads the weights, reads the KV cache, which when full is about as large, and computes its tokens.
  // The last two grow with the batch, so throughput grows more slowly than occupancy, most of all with long prompts.
  const fullBatch = sum(flows, ({ meanRunning }) => meanRunning) / flows.length / occupancy
  const slowing = 1 + (fullBatch * workPerToken(member.samples)) / TOKENS_PER_WEIGHT_READ
  const capacity = ((served / occupancy) * (1 + slowing * occupancy)) / (1 + slowing)
  // The fuller the replicas, the less is extrapolated, and the more the figure counts.
  return { capacity, occupancy, weight: occupancy ** 2 }
}

function workPerToken(samples: readonly Sample[]): number {
  const generated = sum(samples, ({ avgOut }) => avgOut)
  return generated > 0
    ? 1 + sum(samples, ({ avgIn, hitRate }) => avgIn * (1 - hitRate)) / generated
    : USUAL_WORK_PER_TOKEN
}

/** Its replicas have been loading for so long, with none becoming ready, that they are not to be counted on. */
export function isStalled({ waitingSince, startupMs }: Pace, assumedMs: number, now: number): boolean {
  return (
    waitingSince !== undefined &&
    now - waitingSince > Math.max(STALLED_STARTUPS * (startupMs ?? assumedMs), LEAST_STALL_MS)
  )
}

/** Times the first replica of each batch that starts while no other is loading. */
function timeStartup(
  known: Pace | undefined,
  ready: number,
  pending: number,
  now: number,
): Pick<Pace, 'loadingSince' | 'startupMs'> {
  if (!known) return {}
  const { loadingSince, startupMs } = known
  if (loadingSince !== undefined && ready > known.ready) {
    const took = Math.max(0, now - loadingSince)
    return { startupMs: took > LONGEST_STARTUP_MS ? startupMs : ((startupMs ?? took) + took) / 2 }
  }
  if (pending === 0) return { startupMs }
  return { startupMs, loadingSince: known.pending === 0 ? now : loadingSince }
}
