import { type KeyedFunction, perNamespace } from 'ebbtide'
import { Service } from 'ebbtide/kinds'
import { isManaged } from '../api/names.ts'
import { loadConfig } from '../config/read.ts'
import { type Features, switched } from '../features.ts'
import { DEMAND_RECORD, demandsOf, recordOf } from '../predictor/plan/demand.ts'
import { searchAll } from '../predictor/read.ts'
import { enablementOf } from '../scope.ts'
import { deploymentName } from './plan/deployment.ts'
import { isActive, needsSharedObjects } from './plan/labels.ts'
import { checkNoneIsHidden, listRuntimes, readClaims } from './read.ts'
import { uses } from './uses.ts'
import { deployAll } from './write/deploy.ts'
import { prune } from './write/prune.ts'
import { writeTcConfig } from './write/tc-config.ts'

const UNREADABLE_RETRY_MS = 60_000

/** Reconciles all the runtimes of a namespace. They share a key because they share their inputs and `tc-config`. */
export function runtimesReconciler(features: Features): KeyedFunction {
  return perNamespace([], {
    ...uses,
    reads: switched(uses.reads, features),
    timeout: '2m',
    minInterval: '100ms',
    async reconcile(namespace, c) {
      const { isEnabled, object } = await enablementOf(c, namespace)
      if (!isEnabled && !object) return
      const config = await loadConfig(c)
      if (!isEnabled) {
        await prune(c, () => true)
        return void (await writeTcConfig(c, [], config))
      }
      const { items: all, refusal, invalid } = await listRuntimes(c)
      for (const { object, message } of invalid)
        await c.event(object, { type: 'Warning', reason: 'InvalidRuntime', message })
      if (refusal) await checkNoneIsHidden(c, refusal)
      const sharing = all.filter(needsSharedObjects)
      // The Deployment of an invalid runtime stays, and still mounts it.
      const obstacle = sharing.length > 0 || invalid.length === 0 ? await writeTcConfig(c, sharing, config) : undefined

      // Read before the predictors, so that the record is never newer than the list that it is compared with.
      const service = await c.get(Service, config.inferenceServiceName)
      const [predictors, claims] = await Promise.all([searchAll(c, features.plugIns, namespace), readClaims(c, config)])
      const demands = demandsOf(predictors.items)
      const facts = { namespace, config, demands, unreadDemand: predictors.refusal, claims, obstacle }
      const { deployed, timers, conflict } = await deployAll(c, all.filter(isActive), facts)
      // No watch reports that a permission has been granted again, so poll.
      if (predictors.refusal && deployed.size > 0) timers.push(UNREADABLE_RETRY_MS)
      await prune(c, (owner, name) => {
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
