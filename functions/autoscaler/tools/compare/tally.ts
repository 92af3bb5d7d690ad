import { sum } from '../../model/sum.ts'
import type { Course, Courses, Steps } from './courses.ts'

/** What one replica of each variant takes, by its name. */
export type Prices = ReadonlyMap<string, { readonly gpus: number; readonly cost: number }>

export interface Use {
  readonly gpuHours: number
  readonly cost: number
  readonly mostGpus: number
  readonly changes: number
  /** In each step. */
  readonly gpus: Steps
  readonly costPerHour: Steps
}

const HOUR_MS = 3_600_000

const known = (steps: Steps): number[] => [...steps].filter(Number.isFinite)

/** Counts a variant in a step only if both courses are known there, so that they cover the same time. */
export function useOf(course: Course, { grid, actual, own }: Courses, prices: Prices): Use {
  const totalOf = (field: 'gpus' | 'cost'): Steps =>
    Float64Array.from({ length: grid.count }, (_, step) => {
      const counted = [...prices].filter(([name]) =>
        [actual, own].every((each) => Number.isFinite(each.get(name)?.[step])),
      )
      return counted.length > 0
        ? sum(counted, ([name, price]) => price[field] * (course.get(name)?.[step] ?? 0))
        : Number.NaN
    })
  const [gpus, costPerHour] = [totalOf('gpus'), totalOf('cost')]
  const overTime = (steps: Steps): number => (sum(known(steps), (each) => each) * grid.stepMs) / HOUR_MS
  const changesIn = (counts: readonly number[]): number =>
    counts.filter((each, at) => each !== (counts[at - 1] ?? each)).length
  return {
    gpuHours: overTime(gpus),
    cost: overTime(costPerHour),
    mostGpus: Math.max(0, ...known(gpus)),
    changes: sum([...course.values()], (steps) => changesIn(known(steps))),
    gpus,
    costPerHour,
  }
}

/** Nothing when no request was judged. */
export function measuredAttainment({ requests, missed }: Courses): number | undefined {
  const [all = 0, late = 0] = [requests, missed].map((steps) => sum(known(steps), (each) => each))
  return all > 0 ? 1 - late / all : undefined
}
