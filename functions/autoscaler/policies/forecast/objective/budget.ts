import { hasLearned, type Tick } from '../../../model/memory.ts'
import { clamp } from '../../../model/variant.ts'
import type { Attained } from './attainment.ts'
import { keptOver, MINUTE_MS } from './fading.ts'
import type { Budget, Tally } from './learned.ts'

/*
 * Misses are taken to fall exponentially with the margin. What was missed under the margins of the last hours tells the
 * share that no margin at all would miss, and so the margin that misses what is allowed.
 */

export interface Spending extends Attained {
  /** Identifies the objective. */
  readonly objective: string
  /** The share of requests that may miss. */
  readonly allowed: number
  /** The margin that the ready replicas gave. */
  readonly had: number
  /** Only `minReplicas` keeps one of them, so the margin asked for is not being tested. */
  readonly isAboveNeed: boolean
  readonly hasQueue: boolean
}

/** Misses fall by e to this power for each unit of margin. */
const SLOPE = 0.9
/** The share missed with no margin is taken to be this, with the weight of this many minutes of allowed misses. */
const [USUAL_MISSES, PRIOR_MINUTES] = [0.6, 6]
const RISK_MS = 175 * MINUTE_MS
const BUDGET_MS = 720 * MINUTE_MS
const CALM_MS = 120 * MINUTE_MS
/** A young budget is as large as one of this age, so that a bad first minute is not paid back at once. */
const LEAST_BUDGET_MINUTES = 240
/** The aim moves by this many times the share of the budget that is left or overspent, within these multiples of it. */
const PAYBACK = 4
const AIMS = { min: 0.5, max: 1.8 }
const MARGINS = { min: -1.5, max: 8 }
/** Below this margin, a queue is the price of a late start, and lasts until the replicas have caught up. */
const BEHIND = -0.5
/** No objective guides the margin while it is out of reach. This one keeps queues rare. */
const PLAIN_MARGIN = 2

/** Whether idle replicas would miss more than is allowed, by over three standard deviations and a few requests. */
export function isOutOfReach({ calm }: Pick<Budget, 'calm'>, allowed: number): boolean {
  const expected = allowed * calm.requests
  return calm.missed > expected + 3 * Math.sqrt(expected) + 3
}

export function learnBudget(stored: Budget | undefined, spending: Spending, tick: Tick): Budget {
  const { objective, allowed, had, isAboveNeed, hasQueue } = spending
  const known = stored?.objective === objective ? stored : undefined
  if (known && hasLearned(known, tick)) return known
  const add = (before: Tally | undefined, { requests, missed }: Tally, ms: number): Tally => ({
    requests: keptOver(ms, tick) * (before?.requests ?? 0) + (requests * tick.periodMs) / 1000,
    missed: keptOver(ms, tick) * (before?.missed ?? 0) + (missed * tick.periodMs) / 1000,
  })
  const minutes = keptOver(BUDGET_MS, tick) * (known?.spent.minutes ?? 0) + tick.periodMs / MINUTE_MS
  const spent = { ...add(known?.spent, spending, BUDGET_MS), minutes }
  const calm = add(known?.calm, spending.calm, CALM_MS)
  const isBehind = hasQueue && (had < BEHIND || known?.isBehind === true)
  const common = { at: tick.now, objective, isBehind, spent, calm }
  const none = { requests: 0, missed: 0 }
  if (isOutOfReach({ calm }, allowed)) return { ...common, margin: PLAIN_MARGIN, atRisk: none }

  // Replicas beyond those asked for come from rounding and from delays in shrinking, and will be there again. Fewer
  // than asked for, as at the maximum, must not drive the margin up.
  const margin = Math.max(-1, Math.min(had, known?.margin ?? had))
  const exposed = { requests: spending.requests * Math.exp(-SLOPE * margin), missed: spending.missed }
  const isTest = known && !known.isBehind && !isBehind && !isAboveNeed
  const atRisk = add(known?.atRisk, isTest ? exposed : none, RISK_MS)
  return { ...common, margin: marginFor(spent, atRisk, allowed), atRisk }
}

function marginFor(spent: Budget['spent'], atRisk: Tally, allowed: number): number {
  const allowedPerMinute = (allowed * spent.requests) / spent.minutes
  const prior = PRIOR_MINUTES * allowedPerMinute + 1
  const missedWithNone = (atRisk.missed + prior) / (atRisk.requests + prior / USUAL_MISSES)
  const budget = allowedPerMinute * Math.max(spent.minutes, LEAST_BUDGET_MINUTES)
  const left = budget > 0 ? (allowed * spent.requests - spent.missed) / budget : 0
  const aim = allowed * clamp(1 + PAYBACK * left, AIMS)
  return clamp(Math.log(missedWithNone / aim) / SLOPE, MARGINS)
}
