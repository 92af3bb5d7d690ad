import { installationName } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import type { Gatherer } from '../../cycle/gather.ts'
import type { Finding } from './finding.ts'

const SUSPEND_ANNOTATION = 'ebbtide.dev/suspend'

/** Finds out from the bridge's record of the schedule whether its ticks are being skipped. */
export async function checkSchedule(c: Pick<Gatherer, 'get' | 'settings'>): Promise<Finding[]> {
  const { systemNamespace: namespace, instance } = c.settings
  const name = `${installationName('autoscaler', instance)}.schedule.evaluate`
  const record = await c.get(ConfigMap, { namespace, name })
  if (record?.metadata.annotations?.[SUSPEND_ANNOTATION] !== 'true') return []
  const problem = 'it is suspended, so the last decisions stand'
  return [{ check: 'schedule', subject: 'evaluate', problem, fix: 'ebbtide resume autoscaler/evaluate' }]
}
