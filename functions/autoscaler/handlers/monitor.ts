import { type KeyedFunction, singleton } from 'ebbtide'
import { ServiceMonitor } from '../api/kinds.ts'
import { ifForbidden } from '../cluster/scope.ts'
import { systemSettings } from '../settings.ts'

const NAME = 'workload-variant-autoscaler-controller-manager-metrics-monitor'

/** Warns when the ServiceMonitor that carries the gauges to Prometheus is being deleted. */
export const monitor: KeyedFunction = singleton({
  reads: [ServiceMonitor],
  settings: systemSettings,
  async run(c) {
    const ref = { namespace: c.settings.systemNamespace, name: NAME }
    const found = await c.get(ServiceMonitor, ref).catch(ifForbidden(undefined))
    if (!found?.metadata.deletionTimestamp) return
    const message = 'Without this ServiceMonitor, Prometheus does not scrape wva_desired_replicas and nothing scales'
    await c.event(found, { type: 'Warning', reason: 'ServiceMonitorDeleted', message })
  },
})
