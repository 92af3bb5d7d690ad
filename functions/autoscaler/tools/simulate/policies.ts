import { type Config, resolveConfig } from '../../config/config.ts'
import { sum } from '../../decide/capacity.ts'
import { decideCycle } from '../../decide/cycle.ts'
import { emptyMemory, type Memory } from '../../decide/memory.ts'
import { engineOf } from '../../facts/engine.ts'
import { addressOf } from '../../facts/owners.ts'
import { clamp, type Variant } from '../../facts/variant.ts'
import { replicasAfter } from '../../status.ts'
import type { Fleet, FleetVariant } from './fleet.ts'
import { type Replica, SIMULATED } from './replica.ts'

export const POLICY_NAMES = ['percentage', 'token', 'queueing', 'forecast', 'threshold'] as const
export type PolicyName = (typeof POLICY_NAMES)[number]
export type Tuning = Readonly<Record<string, string | number>>

/** A variant's replicas, oldest first, and its last decision. */
export interface Group {
  readonly variant: FleetVariant
  readonly replicas: Replica[]
  decided: number | undefined
}

/** Sets each group's `decided`. It sees only what has been scraped. */
export type Policy = (groups: readonly Group[], now: number) => void

const CHOICE: Readonly<Record<Exclude<PolicyName, 'threshold'>, Tuning>> = {
  percentage: {},
  token: { analyzerName: 'saturation' },
  queueing: { analyzerName: 'queueing-model' },
  forecast: { policy: 'forecast' },
}
const WAITING_PER_REPLICA = 5

export function policyFor(name: PolicyName, fleet: Fleet, tuning: Tuning = {}, actsDirectly = false): Policy {
  const given = { ...fleet.settings, ...tuning }
  const { waitingPerReplica = WAITING_PER_REPLICA, sloMultiplier, ...thresholds } = given
  if (name !== 'threshold')
    return production(
      configOf(
        { ...thresholds, policy: 'default', analyzerName: '', ...CHOICE[name] },
        name === 'queueing' ? sloMultiplier : undefined,
        actsDirectly,
      ),
      fleet,
    )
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
  const config = resolveConfig(maps, {
    systemNamespace: namespace,
    saturationMapName: 'thresholds',
    queueingMapName: 'queueing',
    scaleToZero: false,
    actsDirectly,
  })
  if (config.problems[0]) throw new Error(`settings: ${config.problems[0].message}`)
  return config
}

function production(config: Config, fleet: Fleet): Policy {
  let memory: Memory = emptyMemory()
  return (groups, now) => {
    const replicas = groups.flatMap((group) => group.replicas)
    const variants = groups.map((group) => variantOf(group, now))
    const { namespace } = SIMULATED
    const cycle = decideCycle({
      variants,
      config,
      readings: {
        pods: replicas.flatMap((replica) => replica.read(now, fleet.scrapeInterval) ?? []),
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
    for (const [index, group] of groups.entries()) {
      const [variant, verdict] = [variants[index], cycle.verdicts.get(group.variant.name)]
      if (variant && verdict) group.decided = replicasAfter(variant, verdict)
    }
  }
}

function variantOf({ variant, replicas, decided }: Group, now: number): Variant {
  const { name, cost, minReplicas: min, maxReplicas: max, gpu, gpus, maxSequences, maxBatchedTokens } = variant
  const current = replicas.length
  const target = {
    ...{ kind: 'Deployment', name, role: 'both' as const, podLabels: {}, asksNoWholeGpu: false, revision: 'only' },
    ...{ specReplicas: current, statusReplicas: current, current },
    pending: replicas.filter(({ readyAt }) => readyAt > now).length,
    accelerator: gpu,
    gpus,
    engine: { ...engineOf([]), maxSequences, maxBatchedTokens },
  }
  return { ...SIMULATED, id: name, name, cost, min, max, decided, isMeasured: true, isShortOfGpus: false, target }
}
