import { POLICY_NAMES, type PolicyName, policyFor, type Tuning } from './policies.ts'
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

const CANDIDATES: Readonly<Partial<Record<PolicyName, readonly Tuning[]>>> = {
  percentage: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1].map((kvCacheThreshold) => ({ kvCacheThreshold })),
  token: [0.45, 0.55, 0.65, 0.75, 0.85, 0.95].map((up) => ({
    scaleUpThreshold: up,
    scaleDownBoundary: Math.round(up * 100 - 15) / 100,
  })),
  queueing: [1.25, 1.5, 2, 3, 4, 6].map((sloMultiplier) => ({ sloMultiplier })),
  threshold: [0.5, 1, 2, 5, 10, 20, 50].map((waitingPerReplica) => ({ waitingPerReplica })),
}

export function compare(
  experiment: Experiment,
  { tune = false, progress }: { readonly tune?: boolean | undefined; progress?(message: string): void } = {},
): Comparison {
  const run = (name: PolicyName, isDirect: boolean, tuning?: Tuning): ReturnType<typeof replay> => {
    progress?.(
      `Replaying ${name}${isDirect ? ' with direct actuation' : ''}${tuning ? ` at ${JSON.stringify(tuning)}` : ''}`,
    )
    return replay(experiment, policyFor(name, experiment.fleet, tuning, isDirect), isDirect)
  }
  const runs = POLICY_NAMES.map((name) => ({ name, ...run(name, false) }))
  const policies = Object.fromEntries(runs.map(({ name, score }) => [name, score]))
  const timelines = Object.fromEntries(runs.map(({ name, timeline }) => [name, timeline]))
  const direct = { forecast: run('forecast', true).score }
  if (!tune) return { policies, direct, timelines }

  const allowed = GPU_ALLOWANCE * (policies.percentage?.gpuHours ?? 0)
  const excess = ({ gpuHours }: Score): number => Math.max(0, gpuHours - allowed)
  const tuned = POLICY_NAMES.flatMap((name) =>
    (CANDIDATES[name] ?? [])
      .map((settings) => ({ ...run(name, false, settings).score, settings }))
      .sort((a, b) => excess(a) - excess(b) || a.missedRequests - b.missedRequests || a.gpuHours - b.gpuHours)
      .slice(0, 1)
      .map((best) => [name, best] as const),
  )
  return { policies, direct, tuned: Object.fromEntries(tuned), timelines }
}
