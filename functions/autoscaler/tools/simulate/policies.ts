import { type Config, resolveConfig } from '../../config/config.ts'
import { decideCycle } from '../../cycle/decide.ts'
import { replicasToStore } from '../../model/decision.ts'
import type { Memory } from '../../model/memory.ts'
import type { ServedVariant, ServerSetup } from '../../model/server.ts'
import { sum } from '../../model/sum.ts'
import { addressOf, clamp } from '../../model/variant.ts'
import { POLICIES } from '../../policies/index.ts'
import type { Fleet, FleetVariant } from './fleet.ts'
import { type Replica, SIMULATED } from './replica.ts'
import { setupOf } from './setup.ts'

export type Tuning = Readonly<Record<string, string | number>>

/** A variant's replicas, oldest first, and its last decision. */
export interface Group {
  readonly variant: FleetVariant
  readonly replicas: Replica[]
  decided: number | undefined
}

/** Sets each group's `decided`. It sees only what has been scraped. */
export type Scaler = (groups: readonly Group[], now: number) => void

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

export function scalerFor(policy: string, fleet: Fleet, tuning: Tuning = {}, actsDirectly = false): Scaler {
  const given = { ...fleet.settings, ...tuning }
  const { waitingPerReplica = WAITING_PER_REPLICA, sloMultiplier, ...thresholds } = given
  if (policy !== THRESHOLD.name)
    return production(configOf({ ...thresholds, policy }, sloMultiplier, actsDirectly), fleet)
  if (!(Number(waitingPerReplica) > 0)) throw new Error('settings: waitingPerReplica must be a number above 0')
  return (groups) => {
    for (const group of groups) {
      const waiting = sum(group.replicas, (replica) => replica.lastWaiting)
      const { minReplicas: min, maxReplicas: max } = group.variant
      group.decided = clamp(Math.ceil(waiting / Number(waitingPerReplica)), { min, max })
    }
  }
}

function configOf(thresholds: Tuning, sloMultiplier: string | number | undefined, actsDirectly: boolean): Config {
  const { namespace } = SIMULATED
  const entries = { thresholds, ...(sloMultiplier === undefined ? {} : { queueing: { sloMultiplier } }) }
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

function production(config: Config, fleet: Fleet): Scaler {
  let memory: Memory = {}
  const setups = new Map(fleet.variants.map((variant) => [variant, setupOf(variant)]))
  const serverOf = (variant: FleetVariant): ServerSetup => setups.get(variant) ?? setupOf(variant)
  return (groups, now) => {
    const replicas = groups.flatMap((group) => group.replicas)
    const variants = groups.map((group) => variantOf(group, serverOf(group.variant), now))
    const { namespace } = SIMULATED
    const cycle = decideCycle({
      variants,
      config,
      readings: {
        pods: replicas.flatMap((replica) => replica.read(now, fleet.scrapeInterval, serverOf(replica.variant)) ?? []),
        models: new Map(),
        warnings: [],
      },
      workloads: new Map(
        replicas.map(({ pod, variant }) => [`${namespace}/${pod}`, addressOf(namespace, 'Deployment', variant.name)]),
      ),
      memory,
      now: now * 1000,
      periodMs: fleet.evaluationInterval * 1000,
    })
    memory = cycle.memory
    for (const group of groups) {
      const outcome = cycle.outcomes.get(group.variant.name)
      if (outcome) group.decided = replicasToStore(outcome)
    }
  }
}

function variantOf({ variant, replicas, decided }: Group, server: ServerSetup, now: number): ServedVariant {
  const { name, cost, minReplicas: min, maxReplicas: max, gpu, gpus } = variant
  const current = replicas.length
  const target = {
    ...{ kind: 'Deployment', name, role: 'both' as const, template: {}, asksNoWholeGpu: false, revision: 'only' },
    ...{ specReplicas: current, statusReplicas: current, current },
    pending: replicas.filter(({ readyAt }) => readyAt > now).length,
    accelerator: gpu,
    gpus,
  }
  return {
    ...SIMULATED,
    id: name,
    name,
    cost,
    min,
    max,
    decided,
    isMeasured: true,
    isShortOfGpus: false,
    target,
    server,
  }
}
