import { z } from 'zod'
import { DAY_MS, keptFor, keptWhileUnchanged, type Section, WEEK_MS } from '../../../model/memory.ts'

/* Work is in thousands of tokens, as `workIn` weighs them. Levels and demands are work a second. */

const time = z.number()
const amount = z.number().min(0)

const Throughput = z.object({
  at: time,
  subject: z.string(),
  /** For the fit of the time between tokens. */
  moments: z.array(z.array(z.number())).optional(),
  /** Its result, in seconds: an empty iteration, what a full batch adds to it, and a thousand prompt tokens. */
  speeds: z.array(amount).optional(),
  /** Fading sums: the work that its replicas did, the full replicas that this took, and those that went to prompts. */
  work: amount,
  replicas: amount,
  prefilling: amount,
})
export type Throughput = z.output<typeof Throughput>

const Outlook = z.object({
  at: time,
  /** Minutes for which demand has been watched, and its peaks. */
  age: amount,
  peaksAge: amount,
  workPerRequest: amount,
  /** No request has finished yet, so that is only assumed. */
  isAssumed: z.literal(true).optional(),
  /** The demand to expect when a replica started now would be ready. */
  level: amount,
  /** Oldest first: a time, the demand then, and what each predictor expected from there on. */
  recent: z.array(z.tuple([time, amount, z.array(amount)])),
  /** Each predictor's mean square error. */
  scores: z.array(amount),
  /** Mean squares of the level, and of the peaks that were too brief to follow: lately, and in the long run. */
  peaks: z.array(z.tuple([amount, amount])),
})
export type Outlook = z.output<typeof Outlook>

/** Sums that fade. */
const Tally = z.object({ requests: amount, missed: amount })
export type Tally = z.output<typeof Tally>

const Budget = z.object({
  at: time,
  /** What it was kept for. It starts afresh with another objective. */
  objective: z.string(),
  /** Headroom, in multiples of the demand's scatter. */
  margin: z.number(),
  /** Requests wait because the replicas fell well short, which says nothing of the margin. */
  isBehind: z.boolean(),
  isOutOfReach: z.boolean(),
  /** While it is: the Pod templates on which that was found. */
  triedOn: z.array(z.string()).optional(),
  /** All requests, and the minutes over which they came. */
  spent: Tally.extend({ minutes: amount }),
  /** Each request counts for less, the more headroom it met. */
  atRisk: Tally,
  /** Those that met a nearly idle replica, and the ones whose first token an idle replica would have missed too. */
  calm: Tally,
})
export type Budget = z.output<typeof Budget>

/** Only for showing: no decision reads it. */
const Attained = Tally.extend({ at: time, objective: z.string() })
export type RecentAttainment = z.output<typeof Attained>

const Surge = z.object({
  at: time,
  isBehind: z.boolean(),
  /** The highest demand when the replicas were last behind, and when demand was last near it. */
  demand: amount,
  seenAt: time,
  /** How long after that another is still expected. It is 0 until one has recurred. */
  holdMs: amount,
})
export type Surge = z.output<typeof Surge>

/** What a variant's replicas can serve, by variant id. */
export const throughputs: Section<Throughput> = {
  name: 'throughputs',
  schema: Throughput,
  carryOver: keptWhileUnchanged(WEEK_MS),
}

/** These are by `namespace/role/modelID`. */
export const outlooks: Section<Outlook> = { name: 'outlooks', schema: Outlook, carryOver: keptFor(WEEK_MS) }
export const surges: Section<Surge> = { name: 'surges', schema: Surge, carryOver: keptFor(DAY_MS) }
export const attainments: Section<RecentAttainment> = {
  name: 'attainments',
  schema: Attained,
  carryOver: keptFor(DAY_MS),
}
export const budgets: Section<Budget> = { name: 'budgets', schema: Budget, carryOver: keptFor(WEEK_MS) }
