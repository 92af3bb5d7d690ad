import { SERVERS_MAP_NAME } from '../../config/model-servers.ts'
import { decideCycle } from '../../cycle/decide.ts'
import type { Snapshot } from '../../cycle/snapshot.ts'
import { Reason } from '../../model/reason.ts'
import type { ObservedModel } from '../../model/sample.ts'
import { seriesFor } from '../../model/server.ts'
import { policyNamed } from '../../policies/index.ts'
import { signalsOf } from '../../policies/policy.ts'
import { checkCapacity } from './capacity.ts'
import type { Finding } from './finding.ts'
import { checkWiring, type Wiring } from './wiring.ts'

export interface Examination extends Wiring {
  readonly snapshot: Snapshot
}

export function diagnose(examination: Examination): Finding[] {
  const { readings } = examination.snapshot
  const { models, outcomes } = decideCycle(examination.snapshot)
  return [
    ...checkPrometheus(examination),
    ...(readings.failure === undefined ? models.flatMap((model) => checkSamples(model, examination.snapshot)) : []),
    ...checkConfig(examination),
    ...checkWiring(examination),
    ...checkCapacity(examination.fleet, examination.snapshot, outcomes),
  ]
}

function checkPrometheus({ snapshot: { readings }, gauges }: Examination): Finding[] {
  const about = { check: 'prometheus', subject: 'Prometheus' } as const
  const failure = readings.failure ?? (typeof gauges === 'string' ? gauges : undefined)
  if (failure !== undefined)
    return [
      {
        ...about,
        problem: failure,
        fix: 'Check PROMETHEUS_BASE_URL, its CA and its token; from outside the cluster, forward its port',
      },
    ]
  const { warnings = [], idlenessFailure } = readings.failure === undefined ? readings : {}
  const seeLog = (problem: string, meanwhile: string): Finding => ({
    ...about,
    problem,
    fix: `See Prometheus's log; ${meanwhile}`,
  })
  return [
    ...warnings.map((problem) => seeLog(problem, 'nothing shrinks while its answers are partial')),
    ...(idlenessFailure === undefined ? [] : [seeLog(idlenessFailure, 'no model goes to zero while this query fails')]),
  ]
}

function checkSamples({ members }: ObservedModel, { config, readings }: Snapshot): Finding[] {
  const pods = readings.failure === undefined ? readings.pods : []
  return members.flatMap(({ variant, samples, gap: reason, refusal }): Finding[] => {
    const gap = reason?.describe()
    const { id: subject, target, server } = variant
    if (gap && refusal) return [{ check: 'config', subject, problem: gap, fix: 'Keep one variant for each workload' }]
    const { pending, current } = variant.actual ?? target
    if (pending === current) return []
    if (gap && pods.length === 0)
      return [
        {
          check: 'metrics',
          subject,
          problem: gap,
          fix: `Scrape the pods of ${server.name}, and keep ${seriesFor(server, 'kv')} and ${seriesFor(server, 'queue')}`,
        },
      ]
    if (gap)
      return [
        {
          check: 'pods',
          subject,
          problem: gap,
          fix: `Scrape every pod with namespace and pod labels${server.modelLabel && !variant.model ? `, and set the model id to their ${server.modelLabel}` : ''}`,
        },
      ]
    const policy = policyNamed(config.policyOf(variant))
    const signals = signalsOf(policy, config, variant)
    const missing = [...new Set(samples.flatMap((sample) => policy.missingFrom?.(sample, server, signals) ?? []))]
    if (missing.length === 0) return []
    const problem = `the ${policy.name} policy needs ${missing.join(' and ')} for every replica`
    return [
      {
        check: 'metrics',
        subject,
        problem,
        fix: 'Have Prometheus keep these, and scrape four times in SATURATION_WINDOW',
      },
    ]
  })
}

function checkConfig({ fleet: { members, unlisted = [] }, snapshot: { config, variants } }: Examination): Finding[] {
  const finding = (subject: string, problem: string, fix: string): Finding => ({
    check: 'config',
    subject,
    problem,
    fix,
  })
  const unread = unlisted.map((kind) =>
    finding(
      `${kind}s`,
      'they could not be listed, so none is handled and nothing shrinks',
      'Apply the manifests of this release, or --rights-for',
    ),
  )
  if (members.length === 0 && unread.length === 0)
    return [
      finding(
        'variants',
        'none is in scope',
        'Run ebbtide autoscaler init, or check WATCH_NAMESPACE and CONTROLLER_INSTANCE',
      ),
    ]
  return [
    ...unread,
    ...config.problems.map(({ configMap: { metadata }, key, message }) =>
      finding(
        `${metadata.namespace}/${metadata.name}, key ${key}`,
        message,
        `kubectl edit configmap -n ${metadata.namespace} ${metadata.name}`,
      ),
    ),
    ...variants.flatMap(({ id, server }) =>
      server.problems.map((problem) =>
        finding(
          id,
          problem.describe(),
          `Correct the label, or describe that server in the ConfigMap ${SERVERS_MAP_NAME}`,
        ),
      ),
    ),
    ...members.flatMap(({ declaration: { id }, resolution, variant }) => {
      if (!variant) return finding(id, resolution.problem ?? '', 'Correct its name and kind, or create the workload')
      const settings = policyNamed(config.policyOf(variant)).settings.resolve(config, variant)
      if (!(settings instanceof Reason)) return []
      return finding(
        id,
        settings.describe(),
        "Create it with a default entry, or set POD_NAMESPACE to the autoscaler's namespace",
      )
    }),
  ]
}
