import type { Context } from 'ebbtide'
import { prometheus } from 'ebbtide/prometheus'
import { retentionsOf } from '../allocate/scale-to-zero.ts'
import { CLUSTER_KINDS, readConfigMaps, readInventory, readPodOwners } from '../cluster/read.ts'
import { type Config, resolveConfig } from '../config/config.ts'
import { FLEET_KINDS, type Fleet, readFleet, variantsOf } from '../declarations/fleet.ts'
import { readFleetMetrics } from '../metrics/readings.ts'
import { limitsOf } from '../metrics/servers/vllm.ts'
import type { Readings } from '../model/sample.ts'
import { isScaledToZero } from '../model/variant.ts'
import { POLICIES, policyNamed } from '../policies/index.ts'
import type { CycleSettings } from '../settings.ts'
import { type LearnedState, loadLearned } from '../store/learned.ts'
import { SECTIONS } from './learning.ts'
import type { Snapshot } from './snapshot.ts'

export const GATHERED_KINDS = [...FLEET_KINDS, ...CLUSTER_KINDS] as const

const UNREAD_VARIANTS = 'some HPAs, ScaledObjects or LeaderWorkerSets could not be read; the log says why'

export type Gatherer = Pick<
  Context<(typeof GATHERED_KINDS)[number], Record<never, never>, CycleSettings>,
  'get' | 'list' | 'collect' | 'listMetadata' | 'settings' | 'watchNamespace' | 'state' | 'log' | 'signal' | 'now'
>

/** Reads all that a cycle decides from, and writes nothing. */
export async function gather(c: Gatherer): Promise<{ fleet: Fleet; learned: LearnedState; snapshot: Snapshot }> {
  const fleet = await readFleet(c)
  const declarations = fleet.members.map(({ declaration }) => declaration)
  const configured = readConfigMaps(c, declarations).then((maps) => resolveConfig(maps, c.settings, POLICIES))
  const [config, readings, owners, learned] = await Promise.all([
    configured,
    configured.then((resolved) => askPrometheus(c, fleet, resolved)),
    readPodOwners(c, variantsOf(fleet)),
    loadLearned(c, SECTIONS),
  ])
  const inventory = config.limitsGpus || c.settings.logsInventory ? await readInventory(c, owners) : undefined
  const snapshot = {
    variants: variantsOf(fleet).map((variant) => ({
      ...variant,
      server: { limits: limitsOf(variant.target.template.spec?.containers ?? []) },
    })),
    config,
    readings,
    workloads: owners.replicas,
    inventory,
    memory: learned.memory,
    now: c.now().getTime(),
    periodMs: c.settings.intervalMs,
  }
  return { fleet, learned, snapshot }
}

async function askPrometheus(c: Gatherer, fleet: Fleet, config: Config): Promise<Readings> {
  const variants = variantsOf(fleet)
  if (variants.every(isScaledToZero)) return { pods: [], models: new Map(), warnings: [] }
  const scope = {
    namespace: fleet.namespace,
    windowMs: c.settings.windowMs,
    retentionsMs: retentionsOf(variants, config),
  }
  const client = prometheus({ ...c.settings, signal: c.signal })
  const signals = [...new Set(variants.map(config.policyOf))].flatMap((name) => policyNamed(name).signals)
  const readings = await readFleetMetrics(client, signals, scope).finally(client.close)
  if (readings.failure !== undefined) {
    c.log.warn({ error: readings.failure }, 'the last decisions stand')
    return readings
  }
  // A variant that was left out may be the saturated one, and it is not known whose sibling it is.
  return fleet.isComplete ? readings : { ...readings, warnings: [...readings.warnings, UNREAD_VARIANTS] }
}
