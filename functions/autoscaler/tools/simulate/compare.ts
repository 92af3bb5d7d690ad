import { COMPARED, scalerFor, type Tuning } from './policies.ts'
import { type Experiment, replay, type Score, type Slice } from './replay.ts'

export interface Comparison {
  /** Each through an HPA, with the same delays. */
  readonly policies: Record<string, Score>
  /** With direct actuation. */
  readonly direct: Record<string, Score>
  /** Each baseline at its best threshold, chosen with hindsight. */
  readonly tuned?: Record<string, Score & { readonly settings: Tuning }>
  readonly timelines: Record<string, Slice[]>
}

/** A tuned baseline may use this many times the GPU-hours of `percentage` at its defaults. */
const GPU_ALLOWANCE = 1.05

export function compare(
  experiment: Experiment,
  { tune = false, progress }: { readonly tune?: boolean | undefined; progress?(message: string): void } = {},
): Comparison {
  const run = (name: string, isDirect: boolean, tuning?: Tuning): ReturnType<typeof replay> => {
    progress?.(
      `Replaying ${name}${isDirect ? ' with direct actuation' : ''}${tuning ? ` at ${JSON.stringify(tuning)}` : ''}`,
    )
    return replay(experiment, scalerFor(name, experiment.fleet, tuning, isDirect), isDirect)
  }
  const runs = COMPARED.map(({ name }) => ({ name, ...run(name, false) }))
  const policies = Object.fromEntries(runs.map(({ name, score }) => [name, score]))
  const timelines = Object.fromEntries(runs.map(({ name, timeline }) => [name, timeline]))
  const direct = { forecast: run('forecast', true).score }
  if (!tune) return { policies, direct, timelines }

  const allowed = GPU_ALLOWANCE * (policies.percentage?.gpuHours ?? 0)
  const excess = ({ gpuHours }: Score): number => Math.max(0, gpuHours - allowed)
  const tuned = COMPARED.flatMap(({ name, tunings = [] }) =>
    tunings
      .map((settings) => ({ ...run(name, false, settings).score, settings }))
      .sort((a, b) => excess(a) - excess(b) || a.missedRequests - b.missedRequests || a.gpuHours - b.gpuHours)
      .slice(0, 1)
      .map((best) => [name, best] as const),
  )
  return { policies, direct, tuned: Object.fromEntries(tuned), timelines }
}
