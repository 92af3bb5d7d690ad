import { hash } from 'node:crypto'
import { ConfigMap } from 'ebbtide/kinds'
import type { Gatherer } from '../../cycle/gather.ts'
import type { Finding } from './finding.ts'

const SUSPEND_ANNOTATION = 'ebbtide.dev/suspend'

/** Finds out from the bridge's record of the schedule whether its ticks are being skipped. */
export async function checkSchedule(c: Pick<Gatherer, 'get' | 'settings'>): Promise<Finding[]> {
  const { systemNamespace: namespace, instance } = c.settings
  const record = await c.get(ConfigMap, { namespace, name: `${installationOf(instance)}.schedule.evaluate` })
  if (record?.metadata.annotations?.[SUSPEND_ANNOTATION] !== 'true') return []
  const problem = 'it is suspended, so the last decisions stand'
  return [{ check: 'schedule', subject: 'evaluate', problem, fix: 'ebbtide resume autoscaler/evaluate' }]
}

/** As the runtime names an installation: an instance that is no short DNS label is replaced by its digest. */
function installationOf(instance: string | undefined): string {
  if (!instance) return 'autoscaler'
  const isPlain = /^[a-z0-9]([-a-z0-9]{0,18}[a-z0-9])?$/.test(instance)
  return `autoscaler-${isPlain ? instance : hash('sha256', instance).slice(0, 10)}`
}
