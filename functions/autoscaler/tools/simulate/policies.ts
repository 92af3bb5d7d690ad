import { formatDuration } from 'ebbtide'
import { type Config, resolveConfig } from '../../config/config.ts'
import { ZERO_MAP_NAME } from '../../config/scale-to-zero.ts'
import { type CycleResult, decideCycle } from '../../cycle/decide.ts'
import { replicasToStore } from '../../model/decision.ts'
import type { Memory } from '../../model/memory.ts'
import { sum } from '../../model/sum.ts'
import { clamp } from '../../model/variant.ts'
import { POLICIES, policyNamed } from '../../policies/index.ts'
import { signalsOf } from '../../policies/policy.ts'
import type { Experiment } from './experiment.ts'
import type { Fleet } from './fleet.ts'
import { SIMULATED } from './replica.ts'
import { setupOf } from './setup.ts'
import { snapshotOf } from './snapshot.ts'
import type { Workload } from './workload.ts'

export type Tuning = Readonly<Record<string, string | number>>

/** What Prometheus knows beyond each replica's scrapes. Times are in seconds. */
export interface Monitoring {
  isDown: boolean
  /** It has scraped without a break since then. */
  watchedSince: number
  /** The last scrape that showed a request. */
  busyAt: number
}

/** Sets each workload's `decided`. It sees only what has been scraped. */
export type Scaler = (workloads: readonly Workload[], now: number, monitoring: Monitoring) => CycleResult | undefined

/** A KEDA-style rule to compare with, which only the simulator has. */
const THRESHOLD = {
  name: 'threshold',
  tunings: [0.5, 1, 2, 5, 10, 20, 50].map((waitingPerReplica) => ({ waitingPerReplica })),
}
const WAITING_PER_REPLICA = 5

export const COMPARED: readonly { readonly name: string; readonly tunings?: readonly Tuning[] }[] = [
  ...POLICIES,
  THRESHOLD,
]

export function scalerFor(
  policy: string,
  experiment: Omit<Experiment, 'load'>,
  tuning: Tuning = {},
  actsDirectly = false,
): Scaler {
  const { fleet } = experiment
  const given: Tuning = { ...fleet.settings, ...objectiveIn(experiment), ...tuning }
  const { waitingPerReplica = WAITING_PER_REPLICA, sloMultiplier, ...thresholds } = withoutOthersGoals(given, policy)
  if (policy !== THRESHOLD.name)
    return production(configOf({ ...thresholds, policy }, sloMultiplier, fleet, actsDirectly), fleet, actsDirectly)
  if (!(Number(waitingPerReplica) > 0)) throw new Error('settings: waitingPerReplica must be a number above 0')
  return (workloads, _now, { isDown }) => {
    for (const workload of isDown ? [] : workloads) {
      const waiting = sum(workload.replicas, (replica) => replica.lastScrape?.waiting ?? 0)
      const { minReplicas, maxReplicas: max } = workload.variant
      // With no replica it would have no series to go by.
      workload.decided = clamp(Math.ceil(waiting / Number(waitingPerReplica)), { min: Math.max(1, minReplicas), max })
    }
    return undefined
  }
}

/** All policies get the same settings, and the config reports a goal that its policy does not take. */
function withoutOthersGoals(settings: Tuning, policy: string): Tuning {
  const goals = POLICIES.flatMap((each) => (each.name === policy ? [] : (each.settings.fieldSet?.goals ?? [])))
  return Object.fromEntries(Object.entries(settings).filter(([name]) => !goals.includes(name)))
}

function objectiveIn({ attainment, ttftGoalSeconds, itlGoalSeconds }: Omit<Experiment, 'load'>): Tuning {
  const text = (seconds: number): string => formatDuration(Math.max(1, Math.round(1000 * seconds)))
  if (attainment === undefined) return {}
  return {
    attainment,
    timeToFirstToken: text(ttftGoalSeconds),
    ...(itlGoalSeconds && { timeBetweenTokens: text(itlGoalSeconds) }),
  }
}

function configOf(
  thresholds: Tuning,
  sloMultiplier: string | number | undefined,
  { retentionPeriod }: Fleet,
  actsDirectly: boolean,
): Config {
  const { namespace } = SIMULATED
  const entries = {
    thresholds,
    ...(sloMultiplier === undefined ? {} : { queueing: { sloMultiplier } }),
    ...(retentionPeriod && {
      [ZERO_MAP_NAME]: { enable_scale_to_zero: true, retention_period: `${retentionPeriod}s` },
    }),
  }
  const maps = Object.entries(entries).map(([name, entry]) => ({
    apiVersion: 'v1' as const,
    kind: 'ConfigMap' as const,
    metadata: { namespace, name, uid: name, resourceVersion: '1' },
    data: { default: JSON.stringify(entry) },
  }))
  const config = resolveConfig(
    maps,
    {
      systemNamespace: namespace,
      saturationMapName: 'thresholds',
      queueingMapName: 'queueing',
      scaleToZero: false,
      actsDirectly,
    },
    POLICIES,
  )
  if (config.problems[0]) throw new Error(`settings: ${config.problems[0].message}`)
  return config
}

function production(config: Config, fleet: Fleet, isDirect: boolean): Scaler {
  let memory: Memory = {}
  const wantsHistograms = signalsOf(policyNamed(config.policyOf(SIMULATED)), config, SIMULATED).includes('ttftBuckets')
  const setups = new Map(fleet.variants.map((variant) => [variant, setupOf(variant)]))
  const measured = new Map<Workload, number | undefined>()
  return (workloads, now, monitoring) => {
    const served = workloads.map((workload) => ({
      workload,
      server: setups.get(workload.variant) ?? setupOf(workload.variant),
      isMeasured: measured.get(workload) === workload.decided,
    }))
    const cycle = decideCycle({
      ...snapshotOf(served, monitoring, { fleet, isDirect, wantsHistograms, now }),
      config,
      memory,
    })
    memory = cycle.memory
    for (const workload of workloads) {
      const outcome = cycle.outcomes.get(workload.variant.name)
      if (!outcome) continue
      workload.decided = replicasToStore(outcome)
      measured.set(workload, outcome.replicas)
    }
    return cycle
  }
}
