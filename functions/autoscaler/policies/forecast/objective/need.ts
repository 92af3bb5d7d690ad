import { formatDuration } from 'ebbtide'
import { subjectOf } from '../../../model/memory.ts'
import { reasons } from '../../../model/reason.ts'
import type { ObservedVariant } from '../../../model/sample.ts'
import { sum } from '../../../model/sum.ts'
import { readyIn } from '../../../model/variant.ts'
import type { Cycle } from '../../policy.ts'
import type { Trend } from '../demand.ts'
import { paces } from '../learned.ts'
import type { Group, Need } from '../need.ts'
import { isSteadySince } from '../pace.ts'
import type { ForecastSettings } from '../settings.ts'
import { addToRecent, measureAttainment, type Objective, shareIn } from './attainment.ts'
import { budgetAsItStands, isOverspent, learnBudget, type Spending } from './budget.ts'
import { capacityFor, capacityPastBacklog, marginIn } from './headroom.ts'
import {
  attainments,
  type Budget,
  budgets,
  type Outlook,
  outlooks,
  surges,
  type Throughput,
  throughputs,
} from './learned.ts'
import { learnOutlook, scatterOf } from './outlook.ts'
import { demandToHold, learnSurge, type Sighting } from './surge.ts'
import { capacityIn, learnThroughput, loadAtPace, workIn } from './throughput.ts'

const because = reasons({
  FirstTokenOutOfReach: ({ ms, attainment }: { ms: number; attainment: number }) =>
    `No number of replicas gives ${Number((100 * attainment).toPrecision(6))} % of requests a first token within ${formatDuration(ms)}, as idle ones are too slow. It is sized for what is in reach`,
  PaceOutOfReach: ({ ms }: { ms: number }) =>
    `No number of replicas keeps tokens within ${formatDuration(ms)} of each other, as nearly idle ones are too slow. It is sized for the first token alone`,
})

/** Prefill and decode replicas each time only their own part of the wait. This share of the limit is for prefill. */
const PREFILL_SHARE = 0.75
/** Requests differ, so the mean time between tokens is held to this share of its limit. */
const PACE_SHARE = 0.9
/** A time between tokens that needs replicas idler than this is out of their reach. */
const LEAST_LOAD = 0.15
/** What remains after shrinking must exceed the need by this factor and this share of a replica. */
const [SHRINK_MARGIN, SHRINK_REPLICAS] = [1.03, 0.69]

function objectiveOf(settings: ForecastSettings, { members, isSplit }: Group): Objective {
  const isPrefill = members[0]?.variant.target.role === 'prefill'
  const share = !isSplit ? 1 : isPrefill ? PREFILL_SHARE : 1 - PREFILL_SHARE
  return {
    firstToken: (share * settings.timeToFirstToken) / 1000,
    betweenTokens: isPrefill ? undefined : settings.timeBetweenTokens / 1000 || undefined,
    allowed: (1 - settings.attainment) / (isSplit ? 2 : 1),
  }
}

const SILENT_WINDOWS = 4

/** Moving averages never quite reach zero, and would keep headroom for a model that nobody uses. */
function isSilent({ scaleDownDelay }: ForecastSettings, { rate, earlier, now }: Trend, { windowMs }: Cycle): boolean {
  const lengthMs = Math.max(scaleDownDelay, SILENT_WINDOWS * windowMs)
  return rate === 0 && earlier.every(([at, then]) => then === 0 || now - at > lengthMs)
}

function noteThroughput(member: ObservedVariant, cycle: Cycle): Throughput {
  const { id } = member.variant
  const { steadySince = cycle.now } = cycle.notes(paces).get(id) ?? {}
  const isSteady = isSteadySince(steadySince, cycle)
  const throughput = learnThroughput(cycle.known(throughputs).get(id), member, isSteady, cycle)
  cycle.notes(throughputs).set(id, throughput)
  return throughput
}

function noteOutlook({ key, members }: Group, trend: Trend, cycle: Cycle): Outlook {
  const samples = members.flatMap((member) => member.samples)
  const served = sum(samples, (each) => each.served ?? 0)
  const workPerRequest = served > 0 ? sum(samples, (each) => (each.served ?? 0) * workIn(each)) / served : undefined
  const outlook = learnOutlook(cycle.known(outlooks).get(key), { ...trend, workPerRequest }, cycle)
  cycle.notes(outlooks).set(key, outlook)
  return outlook
}

/** Gives the budget, and the demand of a recurring surge that it is worth staying ready for. */
function noteSpending(
  key: string,
  spending: Spending,
  sighting: Omit<Sighting, 'isBehind'>,
  cycle: Cycle,
): { budget: Budget; held: number } {
  const budget = learnBudget(cycle.known(budgets).get(key), spending, cycle)
  cycle.notes(budgets).set(key, budget)
  const surge = learnSurge(cycle.known(surges).get(key), { ...sighting, isBehind: budget.isBehind }, cycle)
  cycle.notes(surges).set(key, surge)
  return { budget, held: isOverspent(budget, spending.allowed) ? demandToHold(surge) : 0 }
}

/** What one role of a model needs in order to miss what its objective allows, and no less. */
export function needForObjective(settings: ForecastSettings, group: Group, trend: Trend, cycle: Cycle): Need {
  const { key, members, queued, isShadow } = group
  const { allowed, firstToken, betweenTokens: pace = Number.POSITIVE_INFINITY } = objectiveOf(settings, group)
  const learned = members.map((member) => {
    const throughput = noteThroughput(member, cycle)
    return { ...member, ...throughput, full: capacityIn(throughput), load: loadAtPace(throughput, PACE_SHARE * pace) }
  })
  const serving = learned.filter(({ full }) => full > 0)
  const isTooSlow = serving.length > 0 && serving.every(({ load }) => load < LEAST_LOAD)
  const capacityOf = ({ full, load }: (typeof learned)[number]): number =>
    isTooSlow ? full : full * Math.max(LEAST_LOAD, load)
  const supply = sum(learned, (each) => readyIn(each.variant.target) * capacityOf(each))
  const one = serving.length > 0 ? Math.min(...serving.map(capacityOf)) : 0

  const { level, peaks, recent, workPerRequest } = noteOutlook(group, trend, cycle)
  const expected = { level, scatter: scatterOf(peaks, level), one }
  const replicas = learned.flatMap(({ samples, variant, speeds }) =>
    samples.map((sample) => ({ sample, variant, speeds })),
  )
  const backlog = queued + sum(replicas, ({ sample }) => sample.waiting ?? 0)
  const objective = { allowed, firstToken, betweenTokens: isTooSlow || !Number.isFinite(pace) ? undefined : pace }
  const known = cycle.known(budgets).get(key)
  const isAtMinimum = members.every(({ variant }) => variant.target.current <= variant.min)
  const spending = {
    ...measureAttainment(replicas, queued, objective, cycle.windowMs),
    objective: [allowed, firstToken, pace].join(),
    templates: members.flatMap(({ variant }) => (variant.target.isRollingOut ? [] : subjectOf(variant))),
    allowed,
    had: marginIn(expected, supply),
    isAboveNeed: isAtMinimum && supply - one >= capacityFor(expected, known?.margin ?? 0),
    hasQueue: backlog > 0,
  }
  const attained = addToRecent(cycle.known(attainments).get(key), spending, cycle)
  cycle.notes(attainments).set(key, attained)
  // In shadow or in a pause, what is missed is not the doing of this policy's margin.
  const isOwnSize = members.every(({ variant }) => (variant.model?.mode ?? 'Active') === 'Active')
  const sighting = { demand: Math.min(level, recent.at(-1)?.[1] ?? 0), supply }
  const { budget, held } = isOwnSize
    ? noteSpending(key, spending, sighting, cycle)
    : { budget: budgetAsItStands(known, spending, cycle), held: 0 }

  const lasting = Math.max(
    held,
    isSilent(settings, trend, cycle) ? 0 : capacityFor(expected, budget.margin),
    isShadow ? 0 : capacityPastBacklog(level, supply, (backlog - queued) * workPerRequest, trend.leadMs),
  )
  const { timeToFirstToken, timeBetweenTokens, attainment } = settings
  return {
    capacities: new Map(learned.map((each) => [each.variant.id, capacityOf(each) / workPerRequest])),
    expected: isSilent(settings, trend, cycle) ? 0 : level / workPerRequest,
    lasting: lasting / workPerRequest,
    toKeep: (needed) => SHRINK_MARGIN * needed + (SHRINK_REPLICAS * one) / workPerRequest,
    figures: {
      ...(isOwnSize && budget.spent.requests > 0 && !isTooSlow && { attainment: 1 - shareIn(budget.spent) }),
      ...(attained.requests > 0 && { recentAttainment: isTooSlow ? 0 : 1 - shareIn(attained) }),
      requestRate: spending.requests,
      missedRate: isTooSlow ? spending.requests : spending.missed,
      scatter: expected.scatter / workPerRequest,
      margin: budget.margin,
    },
    outOfReach: budget.isOutOfReach
      ? because.FirstTokenOutOfReach({ ms: timeToFirstToken, attainment })
      : isTooSlow
        ? because.PaceOutOfReach({ ms: timeBetweenTokens })
        : undefined,
  }
}
