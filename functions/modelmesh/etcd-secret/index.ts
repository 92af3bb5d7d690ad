import { isConflict, type KeyedFunction, messageOf, perNamespace } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import { MANAGED } from '../api/names.ts'
import { KEY } from '../clients/etcd/secret.ts'
import { loadConfig } from '../config/read.ts'
import { type Features, switched } from '../features.ts'
import { needsSharedObjects } from '../runtimes/plan/labels.ts'
import { listRuntimes } from '../runtimes/read.ts'
import { enablementOf } from '../scope.ts'
import { homeOf } from '../settings.ts'
import { isCopy } from './plan.ts'
import { uses } from './uses.ts'
import { removeCopies, writeCopy } from './write.ts'

const RETRY_MS = 15_000

/**
 * Reconciles the etcd Secret of each namespace but the controller's own. It is a separate function, so that an
 * unresponsive etcd delays no runtime.
 */
export function etcdSecretReconciler(features: Features): KeyedFunction {
  return perNamespace([], {
    ...uses,
    reads: switched(uses.reads, features),
    timeout: '2m',
    async reconcile(namespace, c) {
      if (namespace === homeOf(c.settings)) return
      const { isEnabled, object } = await enablementOf(c, namespace)
      if (!object) return
      const labelled = await c.list(Secret, { labels: MANAGED })
      const copies = labelled.filter((each) => isCopy(each) && each.data?.[KEY] !== undefined)
      if (!isEnabled && copies.length === 0) return
      const config = await loadConfig(c)
      const listing = isEnabled ? await listRuntimes(c) : undefined
      const runtimes = listing?.items.filter(needsSharedObjects) ?? []
      if (runtimes.length === 0) return removeCopies(c, namespace, config, copies, { isEnabled, isLast: true })
      try {
        const after = await writeCopy(c, namespace, config, copies)
        const renamed = copies.filter(({ metadata }) => metadata.name !== config.etcdSecretName)
        await removeCopies(c, namespace, config, renamed, { isEnabled, isLast: false })
        return c.done({ after })
      } catch (error) {
        if (isConflict(error) || c.signal.aborted) throw error
        const message = `in ${namespace}, the Secret ${config.etcdSecretName} stays as it is: ${messageOf(error)}`
        c.log.warn(message)
        // A series, because gRPC puts the time into its errors, and each retry would make another Event.
        const report = { type: 'Warning', reason: 'EtcdSecretFailed', message, series: namespace } as const
        for (const runtime of runtimes) await c.event(runtime, report)
        return c.done({ after: RETRY_MS })
      }
    },
  })
}
