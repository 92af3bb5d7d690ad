import type { Reason } from '../../model/reason.ts'
import type { Experiment } from './experiment.ts'
import { type Scaler, scalerFor, type Tuning } from './policies.ts'
import { replay } from './replay.ts'
import { replayClairvoyant, trySize } from './rivals/clairvoyant.ts'
import { replayFixed } from './rivals/fixed.ts'
import { sweepHpa } from './rivals/hpa.ts'
import { replayLlmD } from './rivals/llm-d.ts'

function replayPolicy(
  experiment: Experiment,
  name: string,
  isDirect: boolean,
  tuning?: Tuning,
): ReturnType<typeof replay> {
  const scaler = scalerFor(name, experiment, tuning, isDirect)
  let outOfReach: Reason | undefined
  const watching: Scaler = (...given) => {
    const cycle = scaler(...given)
    const decided = [...(cycle?.outcomes.values() ?? [])].filter(({ replicas }) => replicas)
    if (decided.length > 0) outOfReach = decided.find((each) => each.outOfReach)?.outOfReach
    return cycle
  }
  const { score, timeline } = replay(experiment, watching, isDirect)
  return { score: outOfReach ? { ...score, outOfReach: outOfReach.describe() } : score, timeline }
}

/** The work that can go to another thread, so each takes and gives only plain data. */
const JOBS = { replayPolicy, replayFixed, sweepHpa, replayLlmD, trySize, replayClairvoyant }

export type JobName = keyof typeof JOBS
export type Arguments<Name extends JobName> = (typeof JOBS)[Name] extends (
  experiment: Experiment,
  ...rest: infer Rest
) => unknown
  ? Rest
  : never
export type Result<Name extends JobName> = ReturnType<(typeof JOBS)[Name]>

/** Runs a job on one experiment, in this thread or another. */
export type Run = <Name extends JobName>(name: Name, ...given: Arguments<Name>) => Promise<Result<Name>>

/** A job's name and arguments, as they pass between threads. */
export type Job = readonly [name: JobName, ...given: unknown[]]

export function runJob(experiment: Experiment, [name, ...given]: Job): unknown {
  // `Run` has tied the arguments to the name.
  return (JOBS[name] as (...all: unknown[]) => unknown)(experiment, ...given)
}

export function inThisThread(experiment: Experiment): Run {
  return async (name, ...given) => runJob(experiment, [name, ...given]) as Result<typeof name>
}
