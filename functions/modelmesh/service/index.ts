import { controllerOf, isControlledBy, type KeyedFunction, perNamespace } from 'ebbtide'
import { Deployment, Service } from 'ebbtide/kinds'
import { MANAGED, SERVICE_LABEL } from '../api/names.ts'
import { loadConfig } from '../config/read.ts'
import { enablementOf } from '../scope.ts'
import { anchorOf } from '../settings.ts'
import { uses } from './uses.ts'
import { writeMonitor, writeService } from './write.ts'

/** Reconciles the Service in front of a namespace's mesh, and its ServiceMonitor. */
export const serviceReconciler: KeyedFunction = perNamespace([], {
  ...uses,
  async reconcile(namespace, c) {
    const { isEnabled, object } = await enablementOf(c, namespace)
    if (!isEnabled && !object) return
    const labelled = (await c.list(Service, { labels: MANAGED })).filter(
      (each) => each.metadata.labels?.[SERVICE_LABEL],
    )
    if (!isEnabled) {
      for (const each of labelled) if (object && isControlledBy(each, object)) await c.delete(each)
      return
    }
    const config = await loadConfig(c)
    const owner = object ?? (await c.get(Deployment, anchorOf(c.settings)))
    const current = await writeService(c, config, owner?.metadata.deletionTimestamp ? undefined : owner)
    if (!current) return
    // The monitor first, or it would be collected with the Service that owned it before a rename.
    await writeMonitor(c, config, current)
    for (const each of labelled) {
      const isLeftOver = !controllerOf(each.metadata) || (owner && isControlledBy(each, owner))
      if (isLeftOver && each.metadata.name !== current.metadata.name) await c.delete(each)
    }
  },
})
