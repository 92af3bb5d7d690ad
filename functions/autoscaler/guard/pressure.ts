import type { Latencies } from '../config/queueing.ts'
import type { Thresholds } from '../config/thresholds.ts'
import { type Reason, reasons } from '../model/reason.ts'
import { IDLE_KV, type Sample } from '../model/sample.ts'
import { sum } from '../model/sum.ts'

/** How loaded a role's replicas are, in terms that hold for every policy. */
export interface Pressure {
  readonly isIdle: boolean
  /** Requests that wait for this role in the endpoint picker. */
  readonly queued: number
  /** Requests wait somewhere, or are about to: it must not lose a replica. */
  readonly isPressed: boolean
  /** Why it must grow, unless replicas are on their way. */
  readonly saturation: Reason | undefined
  /** Why more replicas would not help, although it is saturated or slow. */
  readonly excuse: Reason | undefined
  /** Requests a second that finish, and that arrive. Absent where the replicas do not tell. */
  readonly served: number | undefined
  readonly arriving: number | undefined
  /** Requests a second that a replica with a queue finishes, which is all that it can. */
  readonly fullRate: number | undefined
  /** The KV cache in use, in replicas. */
  readonly kv: number
}

export interface Load {
  readonly samples: readonly Sample[]
  /** Requests that wait for this role in the endpoint picker. */
  readonly queued: number
  /** The number of ready replicas, if one became ready recently. The other replicas' queues are then an old backlog. */
  readonly readyIfNew: number | undefined
}

const because = reasons({
  RequestsWait: () => 'requests are waiting',
  CachesFull: () => 'every KV cache is full',
  FarOverTarget: () => 'latency is more than twice its target',
  Draining: () => 'Not growing, as more replicas would not help: the queue will be gone before one could start',
  SlowWhenUnloaded: () => 'Not growing, as more replicas would not help: latency is over its target at a light load',
})

const [NEARLY_FULL_KV, FULL_KV] = [0.9, 0.95]
const FAR_OVER = 2
/** Below this, with no queue, sharing the load among more replicas makes none of them much faster. */
const LIGHT_KV = 0.25
/** Few models load faster than this. */
const SHORTEST_START_SECONDS = 60

/** A sample that shows the load, and not whether the replica copes with it. */
export function withoutPressure(sample: Sample): Sample {
  return { ...sample, kv: Math.min(sample.kv, NEARLY_FULL_KV), queue: 0, waiting: 0, ttft: 0, itl: 0 }
}

export function pressureOn(
  { samples, queued, readyIfNew }: Load,
  { queueLengthThreshold }: Pick<Thresholds, 'queueLengthThreshold'>,
  targets: Latencies | undefined,
): Pressure {
  const long = Math.max(1, queueLengthThreshold)
  const count = (is: (sample: Sample) => boolean): number => samples.filter(is).length
  const total = (of: (sample: Sample) => number | undefined): number | undefined =>
    samples.length > 0 && samples.every((each) => of(each) !== undefined)
      ? sum(samples, (each) => of(each) ?? 0)
      : undefined
  // `queue` is the peak of a whole window, and may have passed.
  const isQueued = ({ queue, waiting = queue }: Sample): boolean => Math.min(queue, waiting) >= long
  const isFull = ({ kv, flow }: Sample): boolean => Math.min(kv, flow?.meanKv ?? kv) >= FULL_KV
  const isSlow = ({ ttft, itl, queue, waiting }: Sample): boolean => {
    const hasDrained = queue >= long && waiting === 0
    return !!targets && ((1000 * ttft > FAR_OVER * targets.ttft && !hasDrained) || 1000 * itl > FAR_OVER * targets.itl)
  }
  const isLate = (sample: Sample): boolean => isSlow(sample) && (sample.kv >= LIGHT_KV || sample.queue > 0)
  const isWidely = (is: (sample: Sample) => boolean): boolean =>
    count(is) >= Math.max(1, readyIfNew ?? samples.length / 2)

  const isBackedUp = queued >= long && samples.length > 0
  const saturation =
    isWidely(isQueued) || (isBackedUp && readyIfNew === undefined)
      ? because.RequestsWait()
      : isWidely(isLate)
        ? because.FarOverTarget()
        : count(isFull) >= Math.max(1, samples.length, readyIfNew ?? 0)
          ? because.CachesFull()
          : undefined
  const [served, growth = 0, waiting = 0] = (['served', 'growth', 'waiting'] as const).map((name) =>
    total((each) => each[name]),
  )
  const fullRates = samples.filter(isQueued).flatMap((each) => each.served || [])
  const fullRate = fullRates.length > 0 ? Math.max(...fullRates) : undefined
  // A replica that has just become ready has no rate yet, and had no share of the load for most of the window.
  const arriving = samples.some((each) => each.served !== undefined)
    ? sum(samples, (each) => (each.served ?? 0) + (each.growth ?? 0))
    : undefined
  const clearing = readyIfNew && fullRate && arriving ? fullRate * readyIfNew - arriving : -growth
  const isDraining = waiting > 0 && waiting + queued < clearing * SHORTEST_START_SECONDS
  return {
    queued,
    isIdle:
      samples.length > 0 &&
      queued === 0 &&
      samples.every(({ kv, queue, served: rate, arrival }) => kv <= IDLE_KV && !queue && !rate && !arrival),
    isPressed:
      isBackedUp ||
      samples.some((each) => isQueued(each) || isLate(each)) ||
      2 * count(({ kv, queue }) => kv >= FULL_KV || queue >= long) > samples.length,
    saturation,
    excuse: saturation
      ? isDraining
        ? because.Draining()
        : undefined
      : isWidely(isSlow) && !samples.some(isLate)
        ? because.SlowWhenUnloaded()
        : undefined,
    served,
    arriving,
    fullRate,
    kv: sum(samples, ({ kv }) => kv),
  }
}
