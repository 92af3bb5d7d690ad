import {
  ApiError,
  controllerOf,
  isConflict,
  type KeyedFunction,
  messageOf,
  PermanentError,
  perNamespace,
} from 'ebbtide'
import {
  ConfigMap,
  Deployment,
  HorizontalPodAutoscaler,
  Namespace,
  PersistentVolumeClaim,
  Service,
} from 'ebbtide/kinds'
import { loadConfig } from '../config/read.ts'
import type { Features } from '../features.ts'
import { ClusterServingRuntime, Predictor, type Runtime, ServingRuntime } from '../api/kinds.ts'
import { isManaged, MANAGED } from '../api/names.ts'
import { DEMAND_RECORD, demandsOf, recordOf } from '../predictor/plan/demand.ts'
import { searchAll } from '../predictor/read.ts'
import { enablementOf } from '../scope.ts'
import { meshSettings } from '../settings.ts'
import { HPA_LABELS } from './plan/autoscaling.ts'
import { readClaims } from './plan/claims.ts'
import { RUNTIME_WRITES, type RuntimeContext, type RuntimeReads } from './uses.ts'
import { deploy, type NamespaceFacts, owningRuntime } from './write/deploy.ts'
import { deploymentName } from './plan/deployment.ts'
import { isActive } from './plan/labels.ts'
import { listRuntimes, needsSharedObjects } from './read.ts'
import { keepTcConfig } from './write/tc-config.ts'

const RETRY_MS = 15_000
const UNREADABLE_RETRY_MS = 60_000

/**
 * Reconciles all the runtimes of a namespace. They share a key because they share their inputs and `tc-config`. It does
 * not watch predictors: each one enqueues it, and only when its demand has changed.
 */
export function runtimes({ plugIns, secret, inferenceServices, clusterRuntimes }: Features): KeyedFunction {
  const reads: RuntimeReads[] = [
    ...[Namespace, ConfigMap, secret, PersistentVolumeClaim, Service, HorizontalPodAutoscaler, ServingRuntime],
    ...clusterRuntimes,
    Deployment.wakes('spec'),
    Predictor.wakes('never'),
    ...inferenceServices.map((kind) => kind.wakes('never')),
  ]
  return perNamespace([], {
    reads,
    writes: RUNTIME_WRITES,
    settings: meshSettings,
    timeout: '2m',
    minInterval: '100ms',
    async reconcile(namespace, c) {
      const { isEnabled, object } = await enablementOf(c, namespace)
      if (!isEnabled && !object) return
      const config = await loadConfig(c)
      if (!isEnabled) {
        await sweep(c, () => true)
        return void (await keepTcConfig(c, [], config))
      }
      const { items: all, refusal, invalid } = await listRuntimes(c)
      for (const { object, message } of invalid)
        await c.event(object, { type: 'Warning', reason: 'InvalidRuntime', message })
      if (refusal) await checkNoneIsHidden(c, refusal)
      const set = all.filter(needsSharedObjects)
      // The Deployment of an invalid runtime stays, and still mounts it.
      const obstacle = set.length > 0 || invalid.length === 0 ? await keepTcConfig(c, set, config) : undefined

      // Read before the predictors, so that the record is never newer than the list that it is compared with.
      const service = await c.get(Service, config.inferenceServiceName)
      const [predictors, claims] = await Promise.all([searchAll(c, plugIns, namespace), readClaims(c, config)])
      const demands = demandsOf(predictors.items)
      const facts = { namespace, config, demands, unreadDemand: predictors.refusal, claims, obstacle }
      const { deployed, timers, conflict } = await deployAll(c, all.filter(isActive), facts)
      // No watch reports that a permission has been granted again, so poll.
      if (predictors.refusal && deployed.size > 0) timers.push(UNREADABLE_RETRY_MS)
      await sweep(c, (owner, name) => {
        const runtime = all.find(({ metadata }) => metadata.name === owner)
        if (!runtime) return false
        return !isActive(runtime) || (deployed.has(runtime) && name !== deploymentName(runtime, config))
      })
      if (conflict) throw conflict

      const stored = service?.metadata.annotations?.[DEMAND_RECORD]
      const record = recordOf(demands, stored)
      if (service && isManaged(service.metadata) && record !== stored) {
        await c.patch(service, { metadata: { annotations: { [DEMAND_RECORD]: record ?? null } } })
        // A predictor that changed since the list compared itself with the old record, and may not have enqueued this.
        c.enqueue('runtimes', { namespace })
      }
      return c.done(timers.length > 0 ? { after: Math.min(...timers) } : {})
    },
  })
}

/** Without its cluster runtimes, a namespace's `tc-config` would lose the types that their Pods serve. */
async function checkNoneIsHidden(c: RuntimeContext, refusal: string): Promise<void> {
  const deployments = await c.listMetadata(Deployment, { labels: MANAGED })
  if (deployments.some((metadata) => controllerOf(metadata)?.kind === ClusterServingRuntime.kind)) {
    throw new Error(`the runtimes stay as they are until the cluster's can be read: ${refusal}`)
  }
}

/** A failure is reported on its runtime and not thrown, as that would put the others' grace periods into backoff. */
async function deployAll(
  c: RuntimeContext,
  active: readonly Runtime[],
  facts: NamespaceFacts,
): Promise<{ deployed: Set<Runtime>; timers: number[]; conflict: unknown }> {
  const result = { deployed: new Set<Runtime>(), timers: [] as number[], conflict: undefined as unknown }
  for (const runtime of active) {
    try {
      const againMs = await deploy(c, runtime, facts)
      result.deployed.add(runtime)
      if (againMs !== undefined) result.timers.push(againMs)
    } catch (error) {
      c.signal.throwIfAborted()
      if (isConflict(error)) {
        result.conflict = error
        continue
      }
      const isRefused = error instanceof ApiError && (error.status === 422 || error.status === 400)
      const reason = error instanceof PermanentError ? error.reason : isRefused ? 'InvalidRuntime' : 'DeployFailed'
      if (reason === 'DeployFailed') result.timers.push(RETRY_MS)
      c.log.warn({ runtime: runtime.metadata.name, error: messageOf(error) }, 'could not deploy a runtime')
      await c.event(runtime, { type: 'Warning', reason, message: `in ${facts.namespace}, ${messageOf(error)}` })
    }
  }
  return result
}

/** Deletes the Deployments and HPAs that runtimes own and no longer need. */
async function sweep(c: RuntimeContext, isLeftOver: (runtime: string, name: string) => boolean): Promise<void> {
  const lists = await Promise.all([
    c.list(HorizontalPodAutoscaler, { labels: HPA_LABELS }),
    c.list(Deployment, { labels: MANAGED }),
  ])
  for (const object of lists.flat()) {
    const owner = owningRuntime(object)
    if (owner && !object.metadata.deletionTimestamp && isLeftOver(owner, object.metadata.name)) await c.delete(object)
  }
}
