import type { Comparison } from './compare.ts'
import type { Rivals } from './curves.ts'
import type { Point } from './rivals/rival.ts'

interface Choice extends Pick<Point, 'missedSloShare' | 'gpuHours' | 'cost'> {
  readonly name: string
}

/** Without `--attainment`, the advice is for this one. */
export const USUAL_ATTAINMENT = 0.95

export const percent = (share: number): string => `${Number((100 * share).toFixed(2))} %`

function fixedFleet({ settings }: Point): string {
  const sizes = Object.entries(settings).flatMap(([name, replicas]) => (replicas ? `${replicas} ${name}` : []))
  return `a fixed fleet of ${sizes.join(' and ')}`
}

function hpa({ settings: { metric, target, scaleDownWindowMinutes, averagedSeconds } }: Point): string {
  const value = metric === 'kv' ? `a KV cache use of ${target}` : `${target} requests in flight`
  const mean = averagedSeconds ? `, averaged over ${averagedSeconds} s,` : ''
  return `an HPA on ${value} for each replica${mean} with a ${scaleDownWindowMinutes}-minute window`
}

function llmD({ settings: { upAbove, downBelow } }: Point): string {
  return `llm-d's recipe with thresholds of ${upAbove} and ${downBelow}`
}

const figuresOf = ({ missedSloShare, gpuHours, cost }: Choice): string =>
  `misses ${percent(missedSloShare)} on ${gpuHours.toFixed(1)} GPU-hours, for a cost of ${cost.toFixed(1)}`

/** Names the cheapest way to meet the attainment. The clairvoyant schedule is no choice that anyone has. */
export function advise({ policies, direct }: Comparison, { floor, curves }: Rivals, attainment: number): string {
  const named = (points: readonly Point[], nameOf: (point: Point) => string): Choice[] =>
    points.map((point) => ({ ...point, name: nameOf(point) }))
  const ours = [
    ...Object.entries(policies).map(([name, score]) => ({ ...score, name: `the policy ${name}` })),
    ...Object.entries(direct).map(([name, score]) => ({ ...score, name: `the policy ${name} with direct actuation` })),
  ]
  const tuned = [...named(curves.fixed, fixedFleet), ...named(curves.hpa, hpa), ...named(curves.llmd, llmD)]
  const [best, ...others] = [...tuned, ...ours]
    .filter(({ missedSloShare }) => 1 - missedSloShare >= attainment)
    .sort((a, b) => a.cost - b.cost)
  if (!best)
    return `Nothing here reaches ${percent(attainment)}: even the largest fleet misses ${percent(floor)}. Allow more or faster replicas, or ask for less.`
  const isTuned = tuned.includes(best)
  const other = others.find((each) => tuned.includes(each) !== isTuned)
  const hindsight = isTuned ? ', though its settings were chosen with hindsight' : ''
  const comparison = other ? ` Of the ${isTuned ? 'policies' : 'rivals'}, ${other.name} ${figuresOf(other)}.` : ''
  return `For ${percent(attainment)}, choose ${best.name}: it ${figuresOf(best)}${hindsight}.${comparison}`
}
