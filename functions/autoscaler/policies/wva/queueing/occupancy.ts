import { type Reason, reasons } from '../../../model/reason.ts'
import type { ObservedVariant, Sample } from '../../../model/sample.ts'
import type { ServerTraits } from '../../../model/server.ts'
import { sum } from '../../../model/sum.ts'
import type { Usage } from '../balance.ts'

/* Sizing for a server that does not report what the queueing model is fitted to. */

const FITTED_TO = ['timeToFirstToken', 'timeBetweenTokens', 'promptLength', 'outputLength'] as const
const WORDS = {
  timeToFirstToken: 'time to first token',
  timeBetweenTokens: 'time between tokens',
  promptLength: 'prompt lengths',
  outputLength: 'output lengths',
}
/** Waits stay short below this share of a replica, and rise steeply above it. */
const TARGET_OCCUPANCY = 0.8
/** A shorter queue may be a burst that has passed. With this one a replica is full, whatever its limit says. */
export const STANDING_QUEUE = 5
/** One replica's queue asks for no more than this many, as a replica that hangs has a queue too. */
export const MOST_FOR_ONE = 4

type Fitted = (typeof FITTED_TO)[number]

const because = reasons({
  SizedByOccupancy: ({ server, missing }: { server: string; missing: Fitted[] }) =>
    `${server} reports no ${missing.map((metric) => WORDS[metric]).join(' or ')}, so latency targets do not apply, and replicas are kept ${100 * TARGET_OCCUPANCY} % full`,
})

/** Why latencies cannot be modelled for this server, if they cannot. */
export function whyUnmodelled({ name, series }: ServerTraits): Reason | undefined {
  const missing = FITTED_TO.filter((metric) => !series[metric])
  return missing.length > 0 ? because.SizedByOccupancy({ server: name, missing }) : undefined
}

/** In requests a second where the endpoint picker counts them, so that it compares with modelled variants. */
export function usageByOccupancy({ variant, samples }: ObservedVariant): Usage {
  const { maxSequences } = variant.server.limits
  const occupancyOf = ({ kv, queue }: Sample): number =>
    Math.min(
      MOST_FOR_ONE,
      queue < STANDING_QUEUE ? kv + queue / maxSequences : 1 + queue / Math.max(1, kv * maxSequences),
    )
  const replicas = sum(samples, occupancyOf) / TARGET_OCCUPANCY
  const arrivals = sum(samples, ({ arrival }) => arrival)
  const capacity = replicas > 0 && arrivals > 0 ? arrivals / replicas : 1
  return { capacity, demand: replicas * capacity }
}
