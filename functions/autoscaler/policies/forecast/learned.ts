import { z } from 'zod'
import { DAY_MS, keptFor, keptWhileUnchanged, type Section, WEEK_MS } from '../../model/memory.ts'

const time = z.number()

const Pace = z.object({
  at: time,
  subject: z.string(),
  /** Requests a second that one full replica serves, and how much evidence is behind that. */
  capacity: z.number().min(0),
  weight: z.number().min(0),
  ready: z.number(),
  pending: z.number(),
  /** Since when `ready` has been the same. */
  steadySince: time,
  loadingSince: time.optional(),
  /** Since when replicas have been loading with none becoming ready. */
  waitingSince: time.optional(),
  startupMs: z.number().min(0).optional(),
})
export type Pace = z.output<typeof Pace>

const DemandHistory = z.object({
  at: time,
  /** The history has had no break since then. */
  since: time,
  /** A time, the arrival rate, and the capacity that it called for. */
  points: z.array(z.tuple([time, z.number(), z.number()])),
  /** When the rate last jumped. */
  jumpedAt: time.optional(),
  /** The variance of arrivals from one interval to the next, over that of a Poisson stream. */
  burstiness: z.number().min(0).optional(),
})
export type DemandHistory = z.output<typeof DemandHistory>

/** How fast a variant serves and starts, by variant id. */
export const paces: Section<Pace> = { name: 'paces', schema: Pace, carryOver: keptWhileUnchanged(WEEK_MS) }

/** Recent arrival rates, by `namespace/role/modelID`. */
export const demands: Section<DemandHistory> = { name: 'demands', schema: DemandHistory, carryOver: keptFor(DAY_MS) }
