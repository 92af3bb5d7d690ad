import { type KeyedFunction, singleton, state } from 'ebbtide'
import { z } from 'zod'
import { ServiceMonitor } from '../api/kinds.ts'
import { ifForbidden } from '../cluster/scope.ts'
import { systemSettings } from '../settings.ts'

/** Ours, of any instance, or the one that the Workload Variant Autoscaler installed. */
const NAME = /^(autoscaler-(.+-)?bridge|workload-variant-autoscaler-controller-manager-metrics-monitor)$/
const WARNING = {
  type: 'Warning',
  reason: 'ServiceMonitorDeleted',
  message: 'Without this ServiceMonitor, Prometheus does not scrape wva_desired_replicas and nothing scales',
} as const

/** By name. One that has no finalizer is gone before any run can see that it is being deleted. */
const seen = state('monitors', { version: 1, entry: z.object({ uid: z.string(), resourceVersion: z.string() }) })

/** Warns when a ServiceMonitor that carries the gauges to Prometheus is deleted. */
export const monitor: KeyedFunction = singleton({
  reads: [ServiceMonitor],
  state: [seen],
  settings: systemSettings,
  async run(c) {
    const namespace = c.settings.systemNamespace
    const all = await c.list(ServiceMonitor, { namespace }).catch(ifForbidden(undefined))
    if (!all) return
    const known = await c.state(seen)
    const ours = all.filter(({ metadata }) => NAME.test(metadata.name))
    if (ours.length === 0 && known.size === 0) return
    const live = ours.filter(({ metadata }) => !metadata.deletionTimestamp)
    for (const [name, identity] of [...known]) {
      if (live.some(({ metadata }) => metadata.name === name)) continue
      const { apiVersion, kind } = ServiceMonitor
      c.log.warn({ name }, WARNING.message)
      await c.event({ apiVersion, kind, metadata: { namespace, name, ...identity } }, WARNING)
      known.delete(name)
    }
    for (const each of ours) {
      const { name, uid, resourceVersion, deletionTimestamp } = each.metadata
      if (deletionTimestamp) await c.event(each, WARNING)
      else if (known.get(name)?.uid !== uid) known.set(name, { uid, resourceVersion })
    }
    await known.save()
  },
})
