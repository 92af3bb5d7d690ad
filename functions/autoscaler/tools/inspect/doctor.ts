import { boundsOf, driversAmong, type Scaler } from '../../cluster/scalers.ts'
import { SERVERS_MAP_NAME } from '../../config/model-servers.ts'
import { decideCycle } from '../../cycle/decide.ts'
import type { Snapshot } from '../../cycle/snapshot.ts'
import type { Fleet } from '../../declarations/fleet.ts'
import { Reason } from '../../model/reason.ts'
import type { ObservedModel } from '../../model/sample.ts'
import { seriesFor } from '../../model/server.ts'
import type { Variant } from '../../model/variant.ts'
import { policyNamed } from '../../policies/index.ts'
import { signalsOf } from '../../policies/policy.ts'
import { checkCapacity } from './capacity.ts'
import type { Finding } from './finding.ts'

export interface Examination {
  readonly fleet: Fleet
  readonly snapshot: Snapshot
  readonly actsDirectly: boolean
  /** How many series of the gauge Prometheus has, by variant id; or why it could not say. */
  readonly gauges: ReadonlyMap<string, number> | string
}

export const GAUGE = 'wva_desired_replicas'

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
    if (target.pending === target.current) return []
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
          fix: `Scrape every pod with namespace and pod labels${server.modelLabel ? `, and set the model id to their ${server.modelLabel}` : ''}`,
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

function checkConfig({ fleet: { members }, snapshot: { config, variants } }: Examination): Finding[] {
  const finding = (subject: string, problem: string, fix: string): Finding => ({
    check: 'config',
    subject,
    problem,
    fix,
  })
  if (members.length === 0)
    return [
      finding(
        'variants',
        'none is in scope',
        'Create a VariantAutoscaling, or check WATCH_NAMESPACE and CONTROLLER_INSTANCE',
      ),
    ]
  return [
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
      if (!variant) return finding(id, resolution.problem ?? '', 'Correct spec.scaleTargetRef, or create the workload')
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

function checkWiring({ fleet: { members, scalers }, actsDirectly, gauges }: Examination): Finding[] {
  if (!scalers)
    return [
      {
        check: 'hpa',
        subject: 'HPAs',
        problem: 'HPAs or ScaledObjects could not be listed',
        fix: 'Grant the RBAC permission to list them',
      },
    ]
  const driversOf = driversAmong(scalers)
  return members.flatMap(({ source, variant }) => {
    if (!variant) return []
    const series = typeof gauges === 'string' ? undefined : (gauges.get(variant.id) ?? 0)
    const faults = wiringFaults(
      variant,
      driversOf(variant),
      actsDirectly && source.directActuation !== undefined,
      series,
    )
    return faults.map(([problem, fix]): Finding => ({ check: 'hpa', subject: variant.id, problem, fix }))
  })
}

type Fault = readonly [problem: string, fix: string]

function wiringFaults(
  { name, min, max }: Variant,
  drivers: readonly Scaler[],
  isDirect: boolean,
  series: number | undefined,
): Fault[] {
  const [driver, second] = drivers
  if (!driver)
    return isDirect
      ? []
      : [['nothing applies its decisions', 'Add an HPA or a ScaledObject, or set DIRECT_ACTUATION=true']]
  const named = `${driver.kind} ${driver.metadata.name}`
  if (isDirect) return [[`${named} drives the target, so direct actuation is refused`, `Delete ${named}`]]
  const { spec = {} } = driver
  const { min: low, max: high } = boundsOf(driver)
  // An HPA names the gauge in a selector and KEDA in a query, so both are searched as text.
  const words = JSON.stringify(spec, (key, value) => (key === 'scaleTargetRef' ? undefined : value)).split(/[^\w.-]+/)
  const inactive = 'maxReplicas' in spec && 'status' in driver ? inactiveReason(driver.status) : undefined
  const rules: [isBroken: boolean, ...Fault][] = [
    [second !== undefined, `${named} and ${second?.kind} ${second?.metadata.name} both drive the target`, 'Delete one'],
    [
      !words.includes(GAUGE) || !words.includes(name),
      `${named} does not read ${GAUGE} for this variant`,
      `Give it that metric, with variant_name ${name}`,
    ],
    [
      low > Math.max(min, 1) || high < max,
      `${named} allows ${low} to ${high} replicas, and the variant ${min} to ${max}`,
      'Give both the same bounds',
    ],
    [inactive !== undefined, `${named} is not active: ${inactive}`, "Check the metrics adapter's rule for the gauge"],
    [
      series === 0,
      `Prometheus has no ${GAUGE} for it`,
      'Set METRICS_BIND_ADDRESS, and have Prometheus scrape the bridge',
    ],
    [
      (series ?? 0) > 1,
      `Prometheus has ${series} series of ${GAUGE} for it, which an HPA adds up`,
      'Scrape the bridge once, and stop any other autoscaler',
    ],
  ]
  return rules.filter(([isBroken]) => isBroken).map(([, problem, fix]) => [problem, fix])
}

function inactiveReason(
  status: { conditions?: { type: string; status: string; reason?: string }[] } | undefined,
): string | undefined {
  const active = status?.conditions?.find(({ type }) => type === 'ScalingActive')
  // An HPA is inactive while its target is at zero.
  return active?.status === 'False' && active.reason !== 'ScalingDisabled' ? active.reason : undefined
}
