import type { Model } from '../../api/model-autoscaler.ts'
import { nameOf } from '../models/find.ts'
import { describeDate, describeSpan } from '../simulate/window.ts'
import type { Courses } from './courses.ts'
import type { Simulated } from './simulated.ts'
import type { Use } from './tally.ts'

export interface Side extends Use {
  readonly simulated: Simulated | undefined
}

export interface Comparison {
  readonly model: Model
  readonly courses: Courses
  readonly actual: Side
  readonly own: Side
  /** Of the actual course, by the servers' own metrics. */
  readonly measured: number | undefined
  /** What the simulation rests on, or why there is none. */
  readonly notes: readonly string[]
}

export const LABELS = { actual: 'As it ran', own: 'ModelAutoscaler' } as const

/** The simulator is not to be believed if it is this far from the measured attainment, in what is allowed to miss. */
const MOST_ERROR = 1

const percent = (share: number | undefined): string => (share === undefined ? '-' : `${(100 * share).toFixed(2)} %`)

export function describeComparison({ model, courses: { grid }, actual }: Comparison): string {
  const { timeToFirstToken, timeBetweenTokens, attainment } = model.spec.objective
  const spanMs = grid.count * grid.stepMs
  const holeMs = grid.stepMs * actual.gpus.filter(Number.isNaN).length
  return [
    `${nameOf(model)} in shadow, from ${describeDate(grid.fromMs)} to ${describeDate(grid.fromMs + spanMs)} (${describeSpan(spanMs)}).`,
    `The objective is a first token within ${timeToFirstToken}${timeBetweenTokens ? `, and ${timeBetweenTokens} between tokens,` : ''} for ${Number((100 * attainment).toPrecision(6))} % of requests.`,
    ...(holeMs > 0.01 * spanMs
      ? [`${describeSpan(holeMs)} of it is left out, as it was not scraped or not in shadow.`]
      : []),
  ].join(' ')
}

export function comparisonTable({ actual, own, measured }: Comparison): string[][] {
  const row = (label: string, side: Side, attained?: number): string[] => [
    label,
    ...[side.gpuHours, side.cost].map((each) => each.toFixed(2)),
    ...[side.mostGpus, side.changes].map(String),
    ...[attained, side.simulated?.attainment].map(percent),
  ]
  return [
    ['Course', 'GPU-hours', 'Cost', 'Most GPUs', 'Changes', 'Measured attainment', 'Simulated attainment'],
    row(LABELS.actual, actual, measured),
    row(LABELS.own, own),
  ]
}

export function verdictOn({ model, actual, own, measured }: Comparison): string {
  const against = (ours: number, theirs: number, less: string): string => {
    const share = Math.round(100 * Math.abs(ours / theirs - 1))
    return share === 0 || ours === theirs ? 'about the same' : `${share} % ${ours < theirs ? less : 'more'}`
  }
  const use =
    actual.gpuHours > 0 && actual.cost > 0
      ? `The ModelAutoscaler would have used ${against(own.gpuHours, actual.gpuHours, 'fewer')} GPU-hours, and cost ${against(own.cost, actual.cost, 'less')}.`
      : `The ModelAutoscaler would have used ${own.gpuHours.toFixed(2)} GPU-hours.`
  if (!own.simulated || !actual.simulated) return use
  const { attainment } = model.spec.objective
  const met = `In simulation it ${own.simulated.attainment >= attainment ? 'meets' : 'misses'} the objective.`
  const isOff =
    measured !== undefined && Math.abs(actual.simulated.attainment - measured) > MOST_ERROR * (1 - attainment)
  const doubt = `But for the course that ran, the simulation gives ${percent(actual.simulated.attainment)} where ${percent(measured)} was measured, so it is a poor guide here.`
  return [use, met, ...(isOff ? [doubt] : [])].join(' ')
}
