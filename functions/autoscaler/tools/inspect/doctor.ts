import { type Model, observeModels } from '../../decide/observe.ts'
import type { Snapshot } from '../../decide/snapshot.ts'
import { isVA, type Scaler } from '../../facts/declaration.ts'
import { driversAmong } from '../../facts/drivers.ts'
import type { Fleet } from '../../facts/fleet.ts'
import { METRICS } from '../../facts/queries.ts'
import { byModelAndName, type Variant } from '../../facts/variant.ts'

export const CHECKS = ['prometheus', 'metrics', 'pods', 'config', 'hpa'] as const

export interface Finding {
  readonly check: (typeof CHECKS)[number]
  readonly subject: string
  readonly problem: string
  readonly fix: string
}

export interface Examination {
  readonly fleet: Fleet
  readonly snapshot: Snapshot
  readonly actsDirectly: boolean
  /** How many series of the gauge Prometheus has, by variant id; or why it could not say. */
  readonly gauges: ReadonlyMap<string, number> | string
}

export const GAUGE = 'wva_desired_replicas'

export function diagnose(examination: Examination): Finding[] {
  const { variants, readings, workloads } = examination.snapshot
  const models = observeModels(variants.toSorted(byModelAndName), readings, workloads)
  return [
    ...checkPrometheus(examination),
    ...(readings.failure === undefined ? models.flatMap((model) => checkSamples(model, examination.snapshot)) : []),
    ...checkConfig(examination),
    ...checkWiring(examination),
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
  const warnings = readings.failure === undefined ? readings.warnings : []
  return warnings.map((problem) => ({
    ...about,
    problem,
    fix: "See Prometheus's log; nothing shrinks while its answers are partial",
  }))
}

function checkSamples({ members }: Model, { config, readings }: Snapshot): Finding[] {
  const pods = readings.failure === undefined ? readings.pods : []
  return members.flatMap(({ variant, samples, gap, refusal }): Finding[] => {
    const { id: subject, target } = variant
    if (refusal) return [{ check: 'config', subject, problem: refusal.why, fix: 'Keep one variant for each workload' }]
    if (target.pending === target.current) return []
    if (gap && pods.length === 0)
      return [
        {
          check: 'metrics',
          subject,
          problem: gap,
          fix: `Scrape vLLM's /metrics, and keep the names ${METRICS.kv.join(' or ')}, and ${METRICS.queue[0]}`,
        },
      ]
    if (gap)
      return [
        {
          check: 'pods',
          subject,
          problem: gap,
          fix: "Scrape every pod with namespace and pod labels, and set the model id to vLLM's model_name",
        },
      ]
    const mode = config.modeFor(variant)
    const needs = [
      [
        mode === 'forecast' && samples.some(({ flow }) => !flow),
        `${METRICS.successes[0]} and vllm:num_requests_running`,
      ],
      [mode === 'token' && samples.some(({ kvTokens }) => kvTokens === 0), 'vllm:cache_config_info'],
      [
        mode === 'queueing' && samples.some(({ kv, arrival }) => kv > 0.01 && arrival === 0),
        'inference_extension_scheduler_attempts_total',
      ],
    ] as const
    return needs
      .filter(([isMissing]) => isMissing)
      .map(([, names]) => ({
        check: 'metrics',
        subject,
        problem: `the ${mode} policy needs ${names} for every replica`,
        fix: 'Have Prometheus keep these, and scrape at least twice in SATURATION_WINDOW',
      }))
  })
}

function checkConfig({ fleet: { members }, snapshot: { config } }: Examination): Finding[] {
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
    ...members.flatMap(({ declaration: { id }, resolution, variant }) => {
      if (!variant) return finding(id, resolution.problem ?? '', 'Correct spec.scaleTargetRef, or create the workload')
      const thresholds = config.saturation(variant)
      if (typeof thresholds !== 'string' || config.mode === 'queueing') return []
      return finding(
        id,
        thresholds,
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
        fix: 'Grant the right to list them',
      },
    ]
  const driversOf = driversAmong(scalers)
  return members.flatMap(({ declaration, variant }) => {
    if (!variant) return []
    const series = typeof gauges === 'string' ? undefined : (gauges.get(variant.id) ?? 0)
    const faults = wiringFaults(variant, driversOf(variant), actsDirectly && isVA(declaration.object), series)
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
  const [low, high] =
    'maxReplicas' in spec
      ? [spec.minReplicas ?? 1, spec.maxReplicas]
      : [spec.minReplicaCount ?? 0, spec.maxReplicaCount ?? 100]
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
  // An HPA rests while its target is parked.
  return active?.status === 'False' && active.reason !== 'ScalingDisabled' ? active.reason : undefined
}
