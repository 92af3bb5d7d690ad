import type { Context } from 'ebbtide'
import { prometheus } from 'ebbtide/prometheus'
import { retentionsOf } from '../allocate/scale-to-zero.ts'
import type { PodOwners } from '../cluster/owners.ts'
import { POOL_KINDS, readPools } from '../cluster/pools.ts'
import { CLUSTER_KINDS, readConfigMaps, readInventory, readPodOwners } from '../cluster/read.ts'
import { readServers } from '../cluster/servers.ts'
import { type Config, resolveConfig } from '../config/config.ts'
import { FLEET_KINDS, type Fleet, readFleet, variantsOf } from '../declarations/fleet.ts'
import { needsPools, readingsByModel } from '../metrics/models.ts'
import { readFleetMetrics } from '../metrics/readings.ts'
import type { Readings } from '../model/sample.ts'
import type { ServedVariant } from '../model/server.ts'
import { isScaledToZero } from '../model/variant.ts'
import { POLICIES, policyNamed } from '../policies/index.ts'
import type { CycleSettings } from '../settings.ts'
import { type LearnedState, loadLearned } from '../store/learned.ts'
import { SECTIONS } from './learning.ts'
import type { Snapshot } from './snapshot.ts'

export const GATHERED_KINDS = [...FLEET_KINDS, ...CLUSTER_KINDS, ...POOL_KINDS] as const

const UNREAD_VARIANTS = 'some HPAs, ScaledObjects or LeaderWorkerSets could not be read; the log says why'

export type Gatherer = Pick<
  Context<(typeof GATHERED_KINDS)[number], Record<never, never>, CycleSettings>,
  'get' | 'list' | 'collect' | 'listMetadata' | 'settings' | 'watchNamespace' | 'state' | 'log' | 'signal' | 'now'
>

/** Reads all that a cycle decides from, and writes nothing. */
export async function gather(c: Gatherer): Promise<{ fleet: Fleet; learned: LearnedState; snapshot: Snapshot }> {
  const fleet = await readFleet(c)
  const declarations = fleet.members.map(({ declaration }) => declaration)
  const owning = readPodOwners(c, variantsOf(fleet))
  const measure = async (): Promise<Pick<Snapshot, 'config' | 'variants' | 'readings'>> => {
    const config = resolveConfig(await readConfigMaps(c, declarations), c.settings, POLICIES)
    const variants = await readServers(c, variantsOf(fleet), config.servers)
    return { config, variants, readings: await askPrometheus(c, fleet, variants, config, owning) }
  }
  const [measured, owners, learned] = await Promise.all([measure(), owning, loadLearned(c, SECTIONS)])
  const inventory = measured.config.limitsGpus || c.settings.logsInventory ? await readInventory(c, owners) : undefined
  const snapshot = {
    ...measured,
    workloads: owners.replicas,
    workers: owners.workers,
    inventory,
    memory: learned.memory,
    now: c.now().getTime(),
    periodMs: c.settings.intervalMs,
  }
  return { fleet, learned, snapshot }
}

async function askPrometheus(
  c: Gatherer,
  fleet: Fleet,
  variants: readonly ServedVariant[],
  config: Config,
  owning: Promise<PodOwners>,
): Promise<Readings> {
  if (variants.every(isScaledToZero)) return { pods: [], models: new Map(), warnings: [] }
  const scope = {
    namespace: fleet.namespace,
    windowMs: c.settings.windowMs,
    retentionsMs: retentionsOf(variants, config),
  }
  const running = new Set(variants.map(({ server }) => server.name))
  const servers = config.servers.filter(({ name }) => running.has(name))
  const signals = [...new Set(variants.map(config.policyOf))].flatMap((name) => policyNamed(name).signals)
  const client = prometheus({ ...c.settings, signal: c.signal })
  const answers = await readFleetMetrics(client, servers, signals, scope).finally(client.close)
  if (answers.failure !== undefined) {
    c.log.warn({ error: answers.failure }, 'the last decisions stand')
    return answers
  }
  const { idlenessFailure } = answers
  if (idlenessFailure !== undefined)
    c.log.warn({ error: idlenessFailure }, 'no model can be proved idle, so none goes to zero')
  const pools = needsPools(answers.queued, variants) ? await readPools(c, variants) : new Map()
  return {
    pods: answers.pods,
    idlenessFailure,
    models: readingsByModel(answers, { variants, pools, workloads: (await owning).replicas }),
    // A variant that was left out may be the saturated one, and it is not known whose sibling it is.
    warnings: fleet.isComplete ? answers.warnings : [...answers.warnings, UNREAD_VARIANTS],
  }
}
