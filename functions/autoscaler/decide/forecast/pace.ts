import type { Flow } from '../../facts/samples.ts'
import { sum } from '../capacity.ts'
import { type EntryOf, hasLearned, type Moment, subjectOf } from '../memory.ts'
import type { Observed } from '../observe.ts'

export type Pace = EntryOf<'paces'>

/** Fuller batches run slower, so throughput grows more slowly than occupancy: about as this power of it. */
const BATCHING_EXPONENT = 0.6
/** Evidence fades over this time, as request lengths drift. */
const EVIDENCE_MS = 5 * 60_000
/** Rates still describe the earlier fleet for this long after a replica comes or goes. */
const SETTLING_MS = 60_000
const NEARLY_FULL = 0.8
/** A longer wait was for a node or an image, and says little about the next start. */
const LONGEST_STARTUP_MS = 15 * 60_000

export function flowsOf({ samples }: Pick<Observed, 'samples'>): Flow[] {
  return samples.flatMap(({ flow }) => flow ?? [])
}

/** What a variant's replicas show of its capacity and start-up time, added to what was known. */
export function learnPace(known: Pace | undefined, member: Observed, moment: Moment): Pace {
  if (known && hasLearned(known, moment)) return known
  const { now } = moment
  const { current, pending } = member.variant.target
  const ready = current - pending
  const steadySince = known?.ready === ready ? known.steadySince : now
  const { capacity = 0, weight = 0, at = now } = known ?? {}
  const measured = measureCapacity(member)
  // A young replica's rate is spread over time in which it did not exist. Only a model in trouble goes by that.
  const isUrgent = capacity === 0 && (measured?.occupancy ?? 0) >= NEARLY_FULL
  const seen = isUrgent || now - steadySince >= SETTLING_MS ? measured : undefined
  const total = weight * Math.exp(-Math.max(0, now - at) / EVIDENCE_MS) + (seen?.weight ?? 0)
  return {
    at: now,
    subject: subjectOf(member.variant),
    capacity: seen ? capacity + ((seen.capacity - capacity) * seen.weight) / total : capacity,
    weight: total,
    ready,
    pending,
    steadySince,
    ...timeStartup(known, ready, pending, now),
  }
}

function measureCapacity(member: Observed): { capacity: number; occupancy: number; weight: number } | undefined {
  const flows = flowsOf(member).filter(({ served }) => served > 0)
  const { maxSequences } = member.variant.target.engine
  // A replica is full when its memory or its batch is, or when more requests wait than run.
  const occupancyOf = ({ meanKv, meanRunning, waiting }: Flow): number =>
    Math.min(1, Math.max(meanKv, meanRunning / maxSequences, waiting / (meanRunning + 1)))
  const occupancy = sum(flows, occupancyOf) / flows.length
  if (!(occupancy > 0.001)) return undefined
  const served = sum(flows, (flow) => flow.served) / flows.length
  // The fuller the replicas, the less is extrapolated, and the more the figure counts.
  return { capacity: served / occupancy ** BATCHING_EXPONENT, occupancy, weight: occupancy ** 2 }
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
