import { promString } from 'ebbtide/prometheus'
import type { Model } from '../../api/model-autoscaler.ts'
import { desired, missed, mode, replicas, requests } from '../../publish/model-gauges.ts'
import { nameOf } from '../models/find.ts'
import type { Grid, Scanner } from '../simulate/history/grid.ts'
import type { Range } from '../simulate/history/range.ts'
import { describeDate } from '../simulate/window.ts'

/** A value for each step of the grid, or NaN where the model was not in shadow or the bridge was not scraped. */
export type Steps = Float64Array

/** The replicas of each variant, by its name. */
export type Course = ReadonlyMap<string, Steps>

export interface Courses {
  readonly grid: Grid
  /** What the workloads had, and what the ModelAutoscaler would have given them. */
  readonly actual: Course
  readonly own: Course
  /** A second. */
  readonly requests: Steps
  readonly missed: Steps
}

const MOST_STEPS = 5000

function gridOf({ fromMs, toMs }: Range): Grid {
  const stepMs = 1000 * Math.ceil((toMs - fromMs) / MOST_STEPS / 1000)
  return { fromMs, stepMs, count: Math.max(1, Math.floor((toMs - fromMs) / stepMs)) }
}

/** The part of the range from the first time that the model was in shadow to the last, as its own series show it. */
export async function readCourses(
  scanner: Scanner,
  model: Model,
  instance: string | undefined,
  range: Range,
): Promise<Courses> {
  const [autoscaler, namespace] = [model.metadata.name, model.metadata.namespace].map(promString)
  const own = `autoscaler=${autoscaler},controller_instance=${promString(instance ?? '')}`
  // Without honorLabels, a scrape moves the label to exported_namespace.
  const series = (name: string, more = ''): string =>
    `${name}{${own},exported_namespace=${namespace}${more}} or ${name}{${own},namespace=${namespace},exported_namespace=""${more}}`
  const inShadow = `max(${series(mode.name, ',mode="Shadow"')})`

  async function read(query: string, grid: Grid): Promise<Map<string, Steps>> {
    const found = new Map<string, Steps>()
    await scanner.scan(query, grid, ({ variant_name: name = '' }) => {
      const steps = found.get(name) ?? new Float64Array(grid.count).fill(Number.NaN)
      found.set(name, steps)
      return (step, value) => steps.fill(value, step, step + 1)
    })
    return found
  }

  const coarse = gridOf(range)
  const shadowed = (await read(inShadow, coarse)).get('')
  if (!shadowed)
    throw new Error(
      `Prometheus does not show ${nameOf(model)} in shadow from ${describeDate(range.fromMs)} to ${describeDate(range.toMs)}: check its mode and that the autoscaler's bridge is scraped, or take another time with --from and --to`,
    )
  const timeOf = (step: number): number => coarse.fromMs + step * coarse.stepMs
  const [first, last] = [shadowed.findIndex(Number.isFinite), shadowed.findLastIndex(Number.isFinite)]
  const grid = gridOf({ fromMs: timeOf(first), toMs: last === coarse.count - 1 ? range.toMs : timeOf(last + 1) })
  const gauge = ({ name }: { readonly name: string }): Promise<Map<string, Steps>> =>
    read(`max by(variant_name)(${series(name)}) and on() ${inShadow}`, grid)
  const [actual, decided, judged, late] = await Promise.all([
    gauge(replicas),
    gauge(desired),
    gauge(requests),
    gauge(missed),
  ])
  const none = new Float64Array(grid.count).fill(Number.NaN)
  return { grid, actual, own: decided, requests: judged.get('') ?? none, missed: late.get('') ?? none }
}
