import { type KeyedFunction, perNamespace } from 'ebbtide'
import { ConfigMap, EndpointSlice, Namespace, Secret } from 'ebbtide/kinds'
import { assertAsRead, COMMON_LABELS, isManaged, notOurs } from '../api/names.ts'
import { readAddresses } from '../clients/mesh/mesh.ts'
import { loadConfig } from '../config/read.ts'
import { enablementOf } from '../scope.ts'
import { homeOf, meshSettings } from '../settings.ts'
import { READINESS_RECORD, recordFor } from './plan.ts'

/** Watches a mesh's EndpointSlices on behalf of all its predictors, and records each change of the ready addresses. */
export const readinessReconciler: KeyedFunction = perNamespace([], {
  reads: [Namespace, ConfigMap, EndpointSlice, Secret.wakes('never')],
  writes: { create: [ConfigMap], patch: [ConfigMap], delete: [ConfigMap] },
  settings: meshSettings,
  minInterval: '100ms',
  async reconcile(namespace, c) {
    const { isEnabled, object } = await enablementOf(c, namespace)
    if (!isEnabled && (!object || object.metadata.deletionTimestamp)) return
    const stored = await c.get(ConfigMap, READINESS_RECORD)
    if (stored && !isManaged(stored.metadata)) {
      const message = notOurs('ConfigMap', READINESS_RECORD)
      return isEnabled ? c.event(stored, { type: 'Warning', reason: 'NameTaken', message }) : undefined
    }
    if (!isEnabled) return stored && c.delete(stored)
    const config = await loadConfig(c)
    const { secretName } = config.tls
    const [addresses, tls] = await Promise.all([
      readAddresses(c, namespace, config),
      secretName ? c.get(Secret, { namespace: homeOf(c.settings), name: secretName }) : undefined,
    ])
    const { labels, annotations } = recordFor(addresses, tls?.metadata.resourceVersion, stored?.metadata, c.now())
    const identity = { name: READINESS_RECORD, labels: { ...COMMON_LABELS, ...labels }, annotations }
    await c.createOrPatch(ConfigMap, identity, { stored }, (_, found) => assertAsRead(stored, found))
  },
})
