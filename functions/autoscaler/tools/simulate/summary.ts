import { percent } from './advice.ts'
import type { Comparison } from './compare.ts'
import { hoursToMiss, type Rivals } from './curves.ts'
import type { Experiment } from './experiment.ts'
import type { Score } from './replay.ts'

export const RIVAL_NAMES = {
  fixed: 'Fixed fleet',
  hpa: 'HPA',
  llmd: "llm-d's recipe",
  clairvoyant: 'Clairvoyant',
} as const

export function describeExperiment(experiment: Experiment, { policies }: Comparison): string {
  const { load, fleet, ttftGoalSeconds, itlGoalSeconds, attainment, warmUpSeconds } = experiment
  const minutes = (seconds: number): number => Math.round(seconds / 60)
  const variants = fleet.variants.map(
    ({ name, server, gpu, hasEstimatedSpeeds, minReplicas, maxReplicas, loadTime }) =>
      `${name} (${minReplicas} to ${maxReplicas} replicas of ${server} on ${gpu}${hasEstimatedSpeeds ? ', whose speeds are estimates' : ''}, ready in ${loadTime} s)`,
  )
  const orSlow = itlGoalSeconds ? `, or its tokens come more than ${itlGoalSeconds} s apart on average` : ''
  return [
    `Simulated: ${load.at.length} requests over ${minutes(load.at.at(-1) ?? 0)} minutes on ${variants.join(' and ')}.`,
    `A request is missed when its first token takes more than ${ttftGoalSeconds} s${orSlow}.`,
    ...(attainment && policies.forecast
      ? [`The objective of forecast is to miss at most ${percent(1 - attainment)}.`]
      : []),
    ...(warmUpSeconds ? [`The first ${warmUpSeconds} s are not scored.`] : []),
  ].join(' ')
}

function rowsOf({ policies, direct, tuned = {} }: Comparison): [label: string, score: Score][] {
  return [
    ...Object.entries(policies),
    ...Object.entries(direct).map(([name, score]): [string, Score] => [`${name}, direct`, score]),
    ...Object.entries(tuned).map(([name, score]): [string, Score] => [
      `${name}, ${Object.entries(score.settings)[0]?.join(' ')}`,
      score,
    ]),
  ]
}

const missedBy = ({ missedSloShare }: Score): string => `${(100 * missedSloShare).toFixed(2)} %`

/** A header, and one row for each replay. */
export function scoreTable(comparison: Comparison): string[][] {
  return [
    ['Policy', 'Missed', 'GPU-hours', 'Cost', 'TTFT p50', 'TTFT p95', 'TTFT p99', 'Scalings'],
    ...rowsOf(comparison).map(([label, score]) => [
      label,
      missedBy(score),
      ...[score.gpuHours, score.cost].map((value) => value.toFixed(2)),
      ...(['p50', 'p95', 'p99'] as const).map((each) => `${score.ttftSeconds[each].toFixed(2)} s`),
      String(score.scalings),
    ]),
  ]
}

export function warningsIn({ policies }: Comparison): string[] {
  return Object.entries(policies).flatMap(([name, { outOfReach }]) => (outOfReach ? `${name}: ${outOfReach}.` : []))
}

export function describeRivals({ floor }: Rivals): string {
  return `The largest fleet misses ${percent(floor)}. These are the GPU-hours that each rival needs to miss as few as a policy, with its settings chosen with hindsight. A dash means that it never does.`
}

export function rivalTable(comparison: Comparison, { curves }: Rivals): string[][] {
  const hoursOf = (hours: number): string => (Number.isFinite(hours) ? hours.toFixed(2) : '-')
  const names = Object.keys(RIVAL_NAMES) as (keyof typeof RIVAL_NAMES)[]
  return [
    ['Policy', 'Missed', 'GPU-hours', ...Object.values(RIVAL_NAMES)],
    ...rowsOf(comparison).map(([label, score]) => [
      label,
      missedBy(score),
      hoursOf(score.gpuHours),
      ...names.map((name) => hoursOf(hoursToMiss(curves[name], score.missedSloShare))),
    ]),
  ]
}
