import type { Context } from 'ebbtide'
import { mayGoToZero } from '../allocate/scale-to-zero.ts'
import { ENDPOINT_KINDS, whyNoWayBack } from '../cluster/endpoints.ts'
import { POD_KINDS, type Pods, readPods } from '../cluster/pods.ts'
import { POOL_KINDS, readPools } from '../cluster/pools.ts'
import { CLUSTER_KINDS, readConfigMaps, readInventory, readQuotas } from '../cluster/read.ts'
import { readServers } from '../cluster/servers.ts'
import { type Surroundings, suppliesOf } from '../cluster/supply.ts'
import { type Config, resolveConfig, withDeclaredModels } from '../config/config.ts'
import { FLEET_KINDS, type Fleet, readFleet, variantsOf } from '../declarations/fleet.ts'
import { connect } from '../metrics/connect.ts'
import { needsPools, readingsByModel, withServedNames } from '../metrics/models.ts'
import { readFleetMetrics } from '../metrics/readings.ts'
import { COMMON_SIGNALS, type Signal } from '../model/sample.ts'
import type { ServedVariant } from '../model/server.ts'
import { periodOf } from '../model/timing.ts'
import { isInShadow, isScaledToZero } from '../model/variant.ts'
import { POLICIES, policyNamed } from '../policies/index.ts'
import { signalsOf } from '../policies/policy.ts'
import type { CycleSettings } from '../settings.ts'
import { type LearnedState, loadLearned } from '../store/learned.ts'
import { decideCycle } from './decide.ts'
import { areGpuPoolsStale, withGpuPools } from './gpu-pools.ts'
import { SECTIONS } from './learning.ts'
import type { Snapshot } from './snapshot.ts'

export const GATHERED_KINDS = [
  ...FLEET_KINDS,
  ...CLUSTER_KINDS,
  ...POD_KINDS,
  ...POOL_KINDS,
  ...ENDPOINT_KINDS,
] as const

const UNREAD_VARIANTS =
  'some ModelAutoscalers, HPAs, ScaledObjects or LeaderWorkerSets could not be read; the log says why'

export type Gatherer = Pick<
  Context<(typeof GATHERED_KINDS)[number], Record<never, never>, CycleSettings>,
  | 'get'
  | 'getScale'
  | 'list'
  | 'collect'
  | 'listMetadata'
  | 'settings'
  | 'watchNamespace'
  | 'state'
  | 'log'
  | 'signal'
  | 'now'
>

/** Reads all that a cycle decides from, and writes nothing. */
export async function gather(c: Gatherer): Promise<{ fleet: Fleet; learned: LearnedState; snapshot: Snapshot }> {
  const fleet = await readFleet(c)
  const declarations = fleet.members.map(({ declaration }) => declaration)
  const reading = readPods(c, variantsOf(fleet))
  const measure = async (): Promise<
    Pick<Snapshot, 'config' | 'variants' | 'readings'> & Pick<Surroundings, 'noWayBack'>
  > => {
    const mapped = resolveConfig(await readConfigMaps(c, declarations), c.settings, POLICIES)
    const config = withDeclaredModels(mapped, declarations, POLICIES)
    const variants = await readServers(c, variantsOf(fleet), config.servers)
    const [answered, noWayBack] = await Promise.all([
      askPrometheus(c, fleet, variants, config, reading),
      whyNoWayBack(c, mayGoToZero(variants, config)),
    ])
    return { config, ...answered, noWayBack }
  }
  const [{ noWayBack, ...measured }, pods, quotas, learned] = await Promise.all([
    measure(),
    reading,
    readQuotas(c, variantsOf(fleet)),
    loadLearned(c, SECTIONS, c.settings),
  ])
  const { actsDirectly, windowMs, logsInventory } = c.settings
  const now = c.now().getTime()
  const snapshot = {
    ...measured,
    workloads: pods.replicas,
    workers: pods.workers,
    unready: pods.unready,
    supplies: suppliesOf(measured.variants, { pods, quotas, scalers: fleet.scalers ?? [], actsDirectly, noWayBack }),
    memory: learned.memory,
    now,
    periodMs: periodOf(c.settings, now),
    windowMs,
  }
  const served = new Map(measured.variants.map((variant) => [variant.id, variant]))
  const members = fleet.members.map((member) => ({ ...member, variant: served.get(member.declaration.id) }))
  const gathered = { fleet: { ...fleet, members }, learned }
  if (!logsInventory && !needsInventory(snapshot)) return { ...gathered, snapshot }
  const inventory = await readInventory(c, pods)
  return { ...gathered, snapshot: { ...snapshot, inventory, memory: withGpuPools(learned.memory, inventory, now) } }
}

/** The GPU inventory needs a list of every Pod in the cluster. It is read only for growth, and now and then for the gauges. */
function needsInventory(snapshot: Snapshot): boolean {
  const { config, variants, memory, now } = snapshot
  if (!config.limitsGpus || config.gpuQuotas.length > 0 || variants.length === 0) return false
  if (areGpuPoolsStale(memory, now)) return true
  const { outcomes } = decideCycle(snapshot)
  return variants.some((variant) => {
    const { id, decided, target } = variant
    return (outcomes.get(id)?.replicas ?? 0) > ((isInShadow(variant) ? decided : undefined) ?? target.specReplicas)
  })
}

function signalsFor(variants: readonly ServedVariant[], config: Config): Signal[] {
  const ofPolicies = new Set(variants.flatMap((each) => signalsOf(policyNamed(config.policyOf(each)), config, each)))
  const hasTargets = variants.some((variant) => config.queueing(variant).targets)
  return [...COMMON_SIGNALS, ...ofPolicies, ...(hasTargets ? (['ttft', 'itl'] as const) : [])]
}

async function askPrometheus(
  c: Gatherer,
  fleet: Fleet,
  variants: readonly ServedVariant[],
  config: Config,
  reading: Promise<Pods>,
): Promise<Pick<Snapshot, 'readings' | 'variants'>> {
  if (variants.every(isScaledToZero)) return { variants, readings: { pods: [], models: new Map(), warnings: [] } }
  const scope = {
    namespace: fleet.namespace,
    windowMs: c.settings.windowMs,
    retentionsMs: [...new Set(mayGoToZero(variants, config).map((each) => config.scaleToZero(each).retentionMs))],
  }
  const running = new Set(variants.map(({ server }) => server.name))
  const servers = config.servers.filter(({ name }) => running.has(name))
  const client = connect(c.settings, c.signal)
  const answers = await readFleetMetrics(client, servers, signalsFor(variants, config), scope).finally(client.close)
  if (answers.failure !== undefined) {
    c.log.warn({ error: answers.failure }, 'the last decisions stand')
    return { variants, readings: answers }
  }
  const { idlenessFailure, failedQueries } = answers
  for (const failure of failedQueries) c.log.warn({}, failure)
  if (idlenessFailure !== undefined)
    c.log.warn({ error: idlenessFailure }, 'no model can be proved idle, so none goes to zero')
  const workloads = (await reading).replicas
  const named = withServedNames(variants, answers.pods, workloads)
  const pools = needsPools(answers.queued, named) ? await readPools(c, named) : new Map()
  const readings = {
    pods: answers.pods,
    idlenessFailure,
    models: readingsByModel(answers, { variants: named, pools, workloads }),
    // A variant that could not be read may be saturated, and its model is unknown, so no model may shrink.
    warnings: fleet.isComplete ? answers.warnings : [...answers.warnings, UNREAD_VARIANTS],
  }
  return { variants: named, readings }
}
