import { areCyclesSuspended } from '../../cluster/suspension.ts'
import type { Gatherer } from '../../cycle/gather.ts'
import type { Finding } from './finding.ts'

export async function checkSchedule(c: Pick<Gatherer, 'get' | 'settings'>): Promise<Finding[]> {
  if (!(await areCyclesSuspended(c))) return []
  const problem = 'it is suspended, so the last decisions stand'
  return [{ check: 'schedule', subject: 'evaluate', problem, fix: 'ebbtide resume autoscaler/evaluate' }]
}
