import type { Comparison } from './compare.ts'
import type { Experiment, Score } from './replay.ts'

export function describeExperiment({ load, fleet, ttftGoalSeconds }: Experiment): string {
  const minutes = ((load.at.at(-1) ?? 0) / 60).toFixed(0)
  const variants = fleet.variants.map(
    ({ name, server, gpu, minReplicas, maxReplicas, loadTime }) =>
      `${name} (${minReplicas} to ${maxReplicas} replicas of ${server} on ${gpu}, ready in ${loadTime} s)`,
  )
  return `Simulated: ${load.at.length} requests over ${minutes} minutes on ${variants.join(' and ')}. A request is missed when its first token takes more than ${ttftGoalSeconds} s.`
}

/** A header, and one row for each replay. */
export function scoreTable({ policies, direct, tuned = {} }: Comparison): string[][] {
  const row = (label: string, { missedSloShare, gpuHours, cost, ttftSeconds, scalings }: Score): string[] => [
    label,
    `${(100 * missedSloShare).toFixed(2)} %`,
    ...[gpuHours, cost].map((value) => value.toFixed(2)),
    ...[ttftSeconds.p50, ttftSeconds.p95, ttftSeconds.p99].map((seconds) => `${seconds.toFixed(2)} s`),
    String(scalings),
  ]
  return [
    ['Policy', 'Missed', 'GPU-hours', 'Cost', 'TTFT p50', 'TTFT p95', 'TTFT p99', 'Scalings'],
    ...Object.entries(policies).map(([name, score]) => row(name, score)),
    ...Object.entries(direct).map(([name, score]) => row(`${name}, direct`, score)),
    ...Object.entries(tuned).map(([name, score]) =>
      row(`${name}, ${Object.entries(score.settings)[0]?.join(' ')}`, score),
    ),
  ]
}
