import { type Rivals, replayRivals } from './curves.ts'
import type { Experiment } from './experiment.ts'
import type { Run } from './jobs.ts'
import { COMPARED, type Tuning } from './policies.ts'
import type { Score, Slice } from './replay.ts'

type Tuned = Record<string, Score & { readonly settings: Tuning }>

export interface Comparison {
  /** Each through an HPA, with the same delays. */
  readonly policies: Record<string, Score>
  /** With direct actuation. */
  readonly direct: Record<string, Score>
  /** Each baseline at its best threshold, chosen with hindsight. */
  readonly tuned: Tuned | undefined
  readonly rivals: Rivals | undefined
  readonly timelines: Record<string, Slice[]>
}

export interface Choices {
  /** The only one to run. */
  readonly policy?: string | undefined
  readonly tune?: boolean | undefined
  readonly curves?: boolean | undefined
}

/** A tuned baseline may use this many times the GPU-hours of `percentage` at its defaults. */
const GPU_ALLOWANCE = 1.05
/** This policy is replayed a second time, with direct actuation. */
const ALSO_DIRECT = 'forecast'

export async function compare(
  experiment: Experiment,
  run: Run,
  { policy, tune, curves }: Choices = {},
): Promise<Comparison> {
  const compared = COMPARED.filter(({ name }) => name === (policy ?? name))
  const [runs, direct, tuned, rivals] = await Promise.all([
    Promise.all(compared.map(async ({ name }) => ({ name, ...(await run('replayPolicy', name, false)) }))),
    compared.some(({ name }) => name === ALSO_DIRECT) ? run('replayPolicy', ALSO_DIRECT, true) : undefined,
    tune ? tuneEach(compared, run) : undefined,
    curves ? replayRivals(experiment, run) : undefined,
  ])
  return {
    policies: Object.fromEntries(runs.map(({ name, score }) => [name, score])),
    direct: direct ? { [ALSO_DIRECT]: direct.score } : {},
    tuned,
    rivals,
    timelines: Object.fromEntries(runs.map(({ name, timeline }) => [name, timeline])),
  }
}

async function tuneEach(compared: typeof COMPARED, run: Run): Promise<Tuned> {
  const allowed = GPU_ALLOWANCE * (await run('replayPolicy', 'percentage', false)).score.gpuHours
  const excess = ({ gpuHours }: Score): number => Math.max(0, gpuHours - allowed)
  const best = compared.map(async ({ name, tunings = [] }) => {
    const tried = tunings.map(async (settings) => ({
      ...(await run('replayPolicy', name, false, settings)).score,
      settings,
    }))
    return (await Promise.all(tried))
      .sort((a, b) => excess(a) - excess(b) || a.missedRequests - b.missedRequests || a.gpuHours - b.gpuHours)
      .slice(0, 1)
      .map((score) => [name, score] as const)
  })
  return Object.fromEntries((await Promise.all(best)).flat())
}
