import type { Context } from 'ebbtide'
import { prometheus } from 'ebbtide/prometheus'
import { type Config, resolveConfig } from './config/config.ts'
import type { Snapshot } from './decide/snapshot.ts'
import { retentionsOf } from './decide/zero.ts'
import { CLUSTER_KINDS, readConfigMaps, readInventory, readPodOwners } from './facts/cluster.ts'
import { FLEET_KINDS, type Fleet, readFleet, variantsOf } from './facts/fleet.ts'
import { type Readings, readFleetMetrics } from './facts/readings.ts'
import { isParked } from './facts/target.ts'
import type { CycleSettings } from './settings.ts'
import { type Recalled, recall } from './store/learned.ts'

export const SNAPSHOT_KINDS = [...FLEET_KINDS, ...CLUSTER_KINDS] as const

const UNREAD_VARIANTS = 'some HPAs, ScaledObjects or LeaderWorkerSets could not be read; the log says why'

export type Reader = Pick<
  Context<(typeof SNAPSHOT_KINDS)[number], Record<never, never>, CycleSettings>,
  'get' | 'list' | 'collect' | 'listMetadata' | 'settings' | 'watchNamespace' | 'state' | 'log' | 'signal' | 'now'
>

/** Reads all that a cycle decides from, and writes nothing. */
export async function takeSnapshot(c: Reader): Promise<{ fleet: Fleet; recalled: Recalled; snapshot: Snapshot }> {
  const fleet = await readFleet(c)
  const configured = readConfigMaps(c, fleet).then((configMaps) => resolveConfig(configMaps, c.settings))
  const [config, readings, owners, recalled] = await Promise.all([
    configured,
    configured.then((resolved) => askPrometheus(c, fleet, resolved)),
    readPodOwners(c, fleet),
    recall(c),
  ])
  const inventory = config.limitsGpus || c.settings.logsInventory ? await readInventory(c, owners) : undefined
  const snapshot = {
    variants: variantsOf(fleet),
    config,
    readings,
    workloads: owners.replicas,
    inventory,
    memory: recalled.memory,
    now: c.now().getTime(),
    periodMs: c.settings.intervalMs,
  }
  return { fleet, recalled, snapshot }
}

async function askPrometheus(c: Reader, fleet: Fleet, config: Config): Promise<Readings> {
  const variants = variantsOf(fleet)
  if (variants.every(({ target }) => isParked(target))) return { pods: [], models: new Map(), warnings: [] }
  const scope = {
    namespace: fleet.namespace,
    windowMs: c.settings.windowMs,
    retentionsMs: retentionsOf(variants, config),
  }
  const client = prometheus({ ...c.settings, signal: c.signal })
  const modes = [...new Set(variants.map(config.modeFor))]
  const readings = await readFleetMetrics(client, modes, scope).finally(client.close)
  if (readings.failure !== undefined) {
    c.log.warn({ error: readings.failure }, 'the last decisions stand')
    return readings
  }
  // A variant that was left out may be the saturated one, and it is not known whose sibling it is.
  return fleet.isComplete ? readings : { ...readings, warnings: [...readings.warnings, UNREAD_VARIANTS] }
}
