import { hasLearned, type Tick } from '../../../model/memory.ts'
import { clamp } from '../../../model/variant.ts'
import { type Attained, shareIn } from './attainment.ts'
import { keptOver, MINUTE_MS } from './fading.ts'
import type { Budget, Tally } from './learned.ts'

/*
 * Misses are taken to fall exponentially with the margin. What was missed under the margins of the last hours tells the
 * share that no margin at all would miss, and so the margin that misses what is allowed.
 */

export interface Spending extends Attained {
  /** Identifies the objective. */
  readonly objective: string
  /** Identifies the Pod template of each variant that is not rolling out. */
  readonly templates: readonly string[]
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
const CALM_MS = 360 * MINUTE_MS
/** A young budget is as large as one of this age, so that a bad first minute is not paid back at once. */
const LEAST_BUDGET_MINUTES = 240
/** The aim moves by this many times the share of the budget that is left or overspent, within these multiples of it. */
const PAYBACK = 4
const AIMS = { min: 0.5, max: 1.8 }
const MARGINS = { min: -1.5, max: 8 }
/** Misses come in clumps, so a short spell with none proves little. A new budget's margin falls no faster than this. */
const YOUNG_MARGIN = 2
const MINUTES_PER_MARGIN = 30
/** Below this margin, a queue is the price of a late start, and lasts until the replicas have caught up. */
const BEHIND = -0.5
/** An objective that is out of reach also allows this many times what idle replicas miss, as busy ones are slower. */
const OUT_OF_REACH_FACTOR = 2
/** That may be every request, so this margin then keeps queues rare. */
const PLAIN_MARGIN = 2

/** With this much headroom and no queue, every miss counts as one that more replicas would not have saved. */
const AMPLE_MARGIN = 4.5
/** An objective is back in reach once idle replicas would miss under this share of what it allows. */
const BACK_IN_REACH = 0.6

/** Whether idle replicas would miss more than is allowed, by more than chance would. */
function isBeyond({ requests, missed }: Tally, allowed: number, wasBeyond: boolean): boolean {
  const expected = allowed * requests
  return missed > (wasBeyond ? BACK_IN_REACH * expected : expected + Math.sqrt(expected) + 3)
}

/** A budget is overspent at this many times its allowance. Below that, the margin alone pays it back. */
const OVERSPENT = 1.05

export function isOverspent({ spent, isOutOfReach }: Budget, allowed: number): boolean {
  return !isOutOfReach && shareIn(spent) > OVERSPENT * allowed
}

/** Hours of misses on replicas that were too slow would go on condemning the faster ones that replace them. */
function stillHolds({ objective, triedOn }: Budget, spending: Spending): boolean {
  return objective === spending.objective && spending.templates.every((each) => triedOn?.includes(each) ?? true)
}

const NONE: Tally = { requests: 0, missed: 0 }

/** For a role whose size is not the policy's doing: what it had learned before, or else what a new one starts with. */
export function budgetAsItStands(stored: Budget | undefined, spending: Spending, tick: Tick): Budget {
  if (stored && stillHolds(stored, spending)) return { ...stored, isBehind: false }
  return learnBudget(undefined, { ...spending, ...NONE, calm: NONE, proven: NONE, hasQueue: false }, tick)
}

export function learnBudget(stored: Budget | undefined, spending: Spending, tick: Tick): Budget {
  const { objective, templates, allowed, had, isAboveNeed, hasQueue } = spending
  const known = stored && stillHolds(stored, spending) ? stored : undefined
  if (known && hasLearned(known, tick)) return known
  const fade = (before = 0, rate: number, ms: number): number =>
    keptOver(ms, tick) * before + (rate * tick.periodMs) / 1000
  const add = (before: Tally | undefined, { requests, missed }: Tally, ms: number): Tally => ({
    requests: fade(before?.requests, requests, ms),
    missed: fade(before?.missed, missed, ms),
  })
  const spent = { ...add(known?.spent, spending, BUDGET_MS), minutes: fade(known?.spent.minutes, 1 / 60, BUDGET_MS) }
  const isAmple = Math.min(had, known?.margin ?? 0) >= AMPLE_MARGIN && !hasQueue
  // One window stands for the whole of a longer period, but as evidence it has only the requests that it saw.
  const seen = Math.min(1, tick.windowMs / tick.periodMs)
  const evidence = isAmple ? spending.proven : spending.calm
  const calm = add(known?.calm, { requests: seen * evidence.requests, missed: seen * evidence.missed }, CALM_MS)
  const isOutOfReach = isBeyond(calm, allowed, known?.isOutOfReach === true)
  const isBehind = hasQueue && (had < BEHIND || known?.isBehind === true)

  // Replicas beyond those asked for come from rounding and from delays in shrinking, and will be there again. Fewer
  // than asked for, as at the maximum, must not drive the margin up.
  const tested = Math.max(-1, Math.min(had, known?.margin ?? had))
  const exposed = { requests: spending.requests * Math.exp(-SLOPE * tested), missed: spending.missed }
  const isTest = known && !known.isBehind && !isBehind && !isAboveNeed
  const atRisk = add(known?.atRisk, isTest ? exposed : NONE, RISK_MS)
  // Evidence is capped, so where idle replicas miss most requests, what was really missed says how many.
  const lost = shareIn(calm) > 2 * allowed ? Math.max(shareIn(calm), shareIn(spent)) : shareIn(calm)
  const margin = isOutOfReach
    ? Math.max(PLAIN_MARGIN, marginFor(spent, atRisk, allowed + OUT_OF_REACH_FACTOR * lost))
    : marginFor(spent, atRisk, allowed)
  const tried = isOutOfReach && { triedOn: known?.triedOn ?? [...templates] }
  return { at: tick.now, objective, margin, isBehind, isOutOfReach, ...tried, spent, atRisk, calm }
}

function marginFor(spent: Budget['spent'], atRisk: Tally, allowed: number): number {
  const allowedPerMinute = (allowed * spent.requests) / spent.minutes
  const prior = PRIOR_MINUTES * allowedPerMinute + 1
  const missedWithNone = (atRisk.missed + prior) / (atRisk.requests + prior / USUAL_MISSES)
  const budget = allowedPerMinute * Math.max(spent.minutes, LEAST_BUDGET_MINUTES)
  const left = budget > 0 ? (allowed * spent.requests - spent.missed) / budget : 0
  const aim = allowed * clamp(1 + PAYBACK * left, AIMS)
  const margin = Math.max(Math.log(missedWithNone / aim) / SLOPE, YOUNG_MARGIN - spent.minutes / MINUTES_PER_MARGIN)
  return clamp(margin, MARGINS)
}
