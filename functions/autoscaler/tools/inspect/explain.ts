import { formatDuration, groupBy } from 'ebbtide'
import type { Config, Mode } from '../../config/config.ts'
import { tokenThresholds } from '../../config/saturation.ts'
import { decideCycle } from '../../decide/cycle.ts'
import type { Snapshot } from '../../decide/snapshot.ts'
import type { Verdict } from '../../decide/verdict.ts'
import type { Fleet } from '../../facts/fleet.ts'
import { targetAddress } from '../../facts/owners.ts'
import type { Reading } from '../../facts/readings.ts'
import type { Variant } from '../../facts/variant.ts'
import { alignColumns } from '../table.ts'

interface Threshold {
  readonly name: string
  readonly value: string | number | boolean
  readonly from: string
}

export interface Explanation {
  readonly variant: string
  readonly rule: string
  readonly policy?: Mode
  readonly current?: number
  readonly loading?: number
  /** The last decision that the autoscaler stored, and what a cycle would decide now. */
  readonly stored?: number | undefined
  readonly desired?: number | undefined
  readonly limit?: string | undefined
  readonly figures?: Readonly<Record<string, number>> | undefined
  readonly samples: readonly Reading[]
  readonly thresholds: readonly Threshold[]
}

/** What a cycle would decide for each variant, and from what. */
export function explainFleet({ members }: Fleet, snapshot: Snapshot): Explanation[] {
  const { config, readings, workloads } = snapshot
  const { verdicts } = decideCycle(snapshot)
  const pods = groupBy(readings.failure === undefined ? readings.pods : [], ({ namespace, pod }) =>
    workloads.get(`${namespace}/${pod}`),
  )
  return members.map(({ declaration: { id }, resolution, variant }): Explanation => {
    if (!variant) return { variant: id, rule: resolution.problem ?? '', samples: [], thresholds: [] }
    const verdict = verdicts.get(id)
    return {
      variant: id,
      policy: config.modeFor(variant),
      current: variant.target.current,
      loading: variant.target.pending,
      stored: variant.decided,
      desired: verdict?.replicas,
      rule: verdict?.why ?? 'Parked at zero until requests wait for the model',
      limit: limitOn(variant, verdict),
      figures: verdict?.replicas === undefined ? undefined : verdict.figures,
      samples: (pods.get(targetAddress(variant)) ?? []).filter(({ modelID }) => modelID === variant.modelID),
      thresholds: thresholdsOf(variant, config),
    }
  })
}

function limitOn({ min, max }: Variant, verdict: Verdict | undefined): string | undefined {
  if (verdict?.replicas === undefined) return undefined
  if (verdict.isLimited) return 'free GPUs'
  if (verdict.replicas === max) return `at maxReplicas (${max})`
  if (verdict.gap) return `no shrinking, as ${verdict.gap}`
  if (verdict.isHeld) return 'an earlier decision has not taken effect'
  return verdict.replicas === min ? `at minReplicas (${min})` : undefined
}

function thresholdsOf(variant: Variant, config: Config): Threshold[] {
  return Object.entries(valuesFor(variant, config)).map(([name, value]) => {
    const saturation = config.saturation(variant)
    const isFromAnalyzer =
      typeof saturation !== 'string' &&
      name.match(/^scale(UpThreshold|DownBoundary)$/) &&
      Reflect.get(saturation, name) !== value
    return { name, value, from: config.originOf(variant, isFromAnalyzer ? 'analyzers' : name) ?? 'built in' }
  })
}

function valuesFor(variant: Variant, config: Config): Record<string, Threshold['value']> {
  const mode = config.modeFor(variant)
  if (mode === 'queueing') {
    const { targets, ...rest } = config.queueing(variant)
    return { ...rest, ...(targets && { targetTTFT: targets.ttft, targetITL: targets.itl }) }
  }
  const given = config.saturation(variant)
  if (typeof given === 'string') return {}
  if (mode === 'token') return { ...tokenThresholds(given), priority: given.priority }
  const { kvCacheThreshold, queueLengthThreshold, kvSpareTrigger, queueSpareTrigger, policy, targetUtilization } = given
  if (mode === 'percentage') return { kvCacheThreshold, queueLengthThreshold, kvSpareTrigger, queueSpareTrigger }
  return {
    policy,
    targetUtilization,
    scaleDownDelay: formatDuration(given.scaleDownDelay),
    startupTime: formatDuration(given.startupTime),
  }
}

function numbersIn(values: object): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    typeof value === 'number' ? `${name} ${Number(value.toFixed(3))}` : [],
  )
}

export function formatExplanation({
  variant,
  policy,
  current,
  loading,
  stored,
  desired,
  rule,
  limit,
  figures,
  samples,
  thresholds,
}: Explanation): string {
  const section = (title: string, rows: readonly string[][]): string[] =>
    rows.length === 0 ? [] : [`  ${title}`, ...alignColumns(rows).map((line) => `    ${line}`)]
  return [
    policy
      ? `${variant} (${policy}): ${current} replicas, ${loading} loading; last decided ${stored ?? 'nothing'}; would decide ${desired ?? 'nothing'}`
      : variant,
    `  Rule: ${rule}`,
    `  Limit: ${limit ?? 'none'}`,
    ...(figures ? [`  Figures: ${numbersIn(figures).join(', ')}`] : []),
    ...section(
      'Samples',
      samples.map((sample) => [sample.pod, numbersIn(sample).join(', ')]),
    ),
    ...section(
      'Thresholds',
      thresholds.map(({ name, value, from }) => [name, String(value), from]),
    ),
  ].join('\n')
}
