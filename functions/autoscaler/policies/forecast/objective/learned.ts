import { z } from 'zod'
import { keptFor, keptWhileUnchanged, type Section, WEEK_MS } from '../../../model/memory.ts'

const time = z.number()
const amount = z.number().min(0)
const Moments = z.array(z.array(z.number()))

const Throughput = z.object({
  at: time,
  subject: z.string(),
  /** For the fit of the time between tokens, and its coefficients. */
  moments: Moments.optional(),
  speeds: z.array(amount).optional(),
  /** Fading sums: the work that its replicas did, the full replicas that this took, and those that went to prompts. */
  work: amount,
  replicas: amount,
  prefilling: amount,
})
export type Throughput = z.output<typeof Throughput>

const Outlook = z.object({
  at: time,
  /** The time that has been watched. */
  ageMs: amount,
  workPerRequest: amount,
  /** Forecasts that have yet to be compared with what came, oldest first: a time, the level, and what it was made of. */
  open: z.array(z.array(z.number())),
  /** The mean square error of each of those. */
  scores: z.array(amount),
  /** Mean squares of the level, and of how far demand exceeded it: lately, and in the long run. */
  errors: z.array(z.tuple([amount, amount])),
})
export type Outlook = z.output<typeof Outlook>

const Budget = z.object({
  at: time,
  objective: z.string(),
  ageMs: amount,
  /** Headroom, in forecast errors. */
  margin: z.number(),
  excess: z.number(),
  noise: amount,
  /** Fading sums. */
  requests: amount,
  missed: amount,
  lightRequests: amount,
  lightMissed: amount,
  missedAtMaximum: amount,
})
export type Budget = z.output<typeof Budget>

/** What a variant's replicas can serve, by variant id. */
export const throughputs: Section<Throughput> = { name: 'throughputs', schema: Throughput, carryOver: keptWhileUnchanged(WEEK_MS) }

/** These two are by `namespace/role/modelID`. */
export const outlooks: Section<Outlook> = { name: 'outlooks', schema: Outlook, carryOver: keptFor(WEEK_MS) }
export const budgets: Section<Budget> = { name: 'budgets', schema: Budget, carryOver: keptFor(WEEK_MS) }
