import { sum } from '../../../model/sum.ts'
import type { Experiment } from '../experiment.ts'
import { type Fleet, type FleetVariant, workOf } from '../fleet.ts'
import { requestAt } from '../load.ts'
import type { Tuning } from '../policies.ts'
import { replay, type Score } from '../replay.ts'
import type { Replica } from '../replica.ts'

/** One rival at one choice of its settings. */
export interface Point extends Pick<Score, 'missedSloShare' | 'gpuHours' | 'cost'> {
  readonly settings: Tuning
}

/** What a rival sees at each sync of its HPA. It has one count for the whole fleet. */
export interface View {
  readonly now: number
  readonly spec: number
  readonly ready: readonly Replica[]
}

/** Gives the replicas to have. */
export type Rule = (view: View) => number

const SAMPLED_REQUESTS = 2000

/** The variants, by what it costs each to serve a sample of this load. */
export function byValue({ load, fleet }: Experiment): FleetVariant[] {
  const count = Math.min(SAMPLED_REQUESTS, load.at.length)
  const sample = Array.from({ length: count }, (_, index) =>
    requestAt(load, Math.floor((index * load.at.length) / count)),
  )
  const costOf = (variant: FleetVariant): number => variant.cost * sum(sample, (request) => workOf(request, variant))
  return fleet.variants.toSorted((a, b) => costOf(a) - costOf(b))
}

export function boundsOf({ variants }: Fleet): { readonly min: number; readonly max: number } {
  // With no replica, a rival would have no series to go by.
  return {
    min: Math.max(
      1,
      sum(variants, (each) => each.minReplicas),
    ),
    max: sum(variants, (each) => each.maxReplicas),
  }
}

/** Gives each variant its minimum, and fills them in order with the rest. */
export function spread(total: number, order: readonly FleetVariant[]): Map<string, number> {
  let left = Math.max(0, total - sum(order, ({ minReplicas }) => minReplicas))
  return new Map(
    order.map(({ name, minReplicas, maxReplicas }) => {
      const added = Math.min(left, maxReplicas - minReplicas)
      left -= added
      return [name, minReplicas + added]
    }),
  )
}

/** The same experiment, with these replicas ready at the start. */
export function startingAt(experiment: Experiment, counts: ReadonlyMap<string, number>): Experiment {
  const variants = experiment.fleet.variants.map((each) => ({ ...each, replicas: counts.get(each.name) ?? 0 }))
  return { ...experiment, fleet: { ...experiment.fleet, variants } }
}

export function pointOf({ missedSloShare, gpuHours, cost }: Score, settings: Tuning): Point {
  return { missedSloShare, gpuHours, cost, settings }
}

/** A rival is an HPA itself, so no second one stands between it and the workloads. */
export function replayRule(experiment: Experiment, rule: Rule, { isBlindInOutage = true } = {}): Score {
  const { fleet } = experiment
  const [order, { min, max }] = [byValue(experiment), boundsOf(fleet)]
  return replay(
    { ...experiment, fleet: { ...fleet, evaluationInterval: fleet.hpaSyncPeriod } },
    (workloads, now, { isDown }) => {
      const ready = workloads.flatMap(({ replicas }) => replicas.filter(({ readyAt }) => readyAt <= now))
      if (isBlindInOutage && (isDown || !ready.some(({ lastScrape }) => lastScrape))) return undefined
      const spec = sum(workloads, (each) => each.spec)
      const wanted = Math.min(max, Math.max(min, rule({ now, spec, ready })))
      if (wanted === spec) return undefined
      const counts = spread(wanted, order)
      for (const workload of workloads) workload.decided = counts.get(workload.variant.name)
      return undefined
    },
    true,
  ).score
}

/** The values of the last so many seconds, oldest first. */
export function recentValues(seconds: number): (now: number, value: number) => number[] {
  const [times, values]: [number[], number[]] = [[], []]
  return (now, value) => {
    for (; (times[0] ?? now) <= now - seconds && times.length > 0; times.shift()) values.shift()
    times.push(now)
    values.push(value)
    return values
  }
}
