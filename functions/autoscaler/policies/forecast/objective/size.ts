import { countAbove, merge, totalOf } from '../../../model/histogram.ts'
import type { ObservedVariant } from '../../../model/sample.ts'
import { sum } from '../../../model/sum.ts'
import type { Cycle } from '../../policy.ts'
import { paces } from '../learned.ts'
import type { ForecastSettings } from '../settings.ts'
import { learnBudget } from './budget.ts'
import { budgets, outlooks, throughputs } from './learned.ts'
import { scatterOf, learnOutlook } from './outlook.ts'
import { learnThroughput, workIn } from './throughput.ts'
import { k } from './tune.ts'

export function planForObjective(settings: ForecastSettings, key: string, members: readonly ObservedVariant[], rates: { meanRate: number; expected: number }, leadMs: number, cycle: Cycle) {
  const samples = members.flatMap((member) => member.samples)
  const served = sum(samples, (each) => each.served ?? 0)
  const workPerRequest = served > 0 ? sum(samples, (each) => (each.served ?? 0) * workIn(each)) / served : undefined
  const ts = members.map((member) => {
    const { id } = member.variant
    const pace = cycle.notes(paces).get(id)
    const t = learnThroughput(cycle.known(throughputs).get(id), member, !!pace && cycle.now - pace.steadySince >= cycle.windowMs, cycle)
    cycle.notes(throughputs).set(id, t)
    return { member, t, cap: t.replicas > 0 ? t.work / t.replicas : 0 }
  })
  const carried = sum(ts, ({ t, cap }) => t.load * cap)
  const piling = sum(samples, (each) => (each.queue > 0 ? (each.growth ?? 0) : 0))
  const outlook = learnOutlook(cycle.known(outlooks).get(key), { carried, piling, rate: rates.meanRate, expectedRate: rates.expected, workPerRequest, leadMs }, cycle)
  cycle.notes(outlooks).set(key, outlook)
  const unit = outlook.workPerRequest
  const caps = new Map(ts.map(({ member, cap }) => [member, cap / unit]))
  const one = Math.max(...caps.values()) * unit
  const histograms = merge(samples.flatMap(({ ttftBuckets }) => (ttftBuckets ? [ttftBuckets] : [])))
  const rate = sum(histograms, totalOf)
  const missed = sum(histograms, (each) => countAbove(each, (settings.timeToFirstToken ?? 0) / 1000))
  const level = outlook.level
  const sigma = scatterOf(outlook, level) + k('sone', 0.03) * one
  const rel = sigma / level
  const bare = level * k('base', 1.03) - k('round', 0.2) * one
  const supply = sum(members, (m) => (m.variant.target.current - m.variant.target.pending) * (caps.get(m) ?? 0)) * unit
  const hasQueue = samples.some((each) => (each.waiting ?? 0) > 0)
  const budget = learnBudget(cycle.known(budgets).get(key), { rate, missedShare: missed / (rate || 1), had: (supply - bare) / (sigma || 1), hasQueue }, 1 - settings.attainment, cycle)
  cycle.notes(budgets).set(key, budget)
  const z = budget.margin
  const waiting = sum(samples, (each) => each.waiting ?? 0) * unit
  const drainSeconds = hasQueue && supply > 0 ? (waiting + ((level - supply) * leadMs) / 1000) / supply : 0
  const isNew = members.some((m) => cycle.now - (cycle.notes(paces).get(m.variant.id)?.steadySince ?? 0) < k('newMin', 1.5) * 60000) && supply > level
  const busy = drainSeconds > 0 && !isNew && level > supply ? level * k('fresh', 1.05) + supply * Math.min(1, drainSeconds / k('drainS', 120)) : 0
  const lasting = Math.max(bare + z * sigma, busy)
  Object.assign((globalThis as any).dbg, { one, level, z, rel, need: lasting, backlog: 0, est: budget.missed / budget.requests })
  return { capacities: caps, expected: level / unit, lasting: Math.max(0, lasting / unit), unit }
}
