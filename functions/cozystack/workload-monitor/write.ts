import { ApiError, byteOrder } from 'ebbtide'
import { Workload } from '../api/workloads.ts'
import type { Amounts } from '../util/amounts.ts'
import { type Monitor, workloadOf } from './plan/workload.ts'
import type { Assignment } from './read.ts'
import type { MonitorContext } from './uses.ts'

export async function writeWorkload(
  c: MonitorContext,
  monitor: Monitor,
  { source, stored }: Assignment,
  sizes?: Amounts,
): Promise<void> {
  if (!stored && source.object.metadata.deletionTimestamp) return
  const { workloadName: name, object: owner } = source
  const { labels, status } = workloadOf(monitor, source, stored, sizes)
  try {
    await c.createOrPatch(Workload, { name, labels }, { owner, stored: stored ?? null }, (workload) => {
      workload.metadata.ownerReferences?.sort((a, b) => byteOrder(a.uid, b.uid))
      workload.status = status
    })
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 422)) throw error
    c.log.warn({ workload: name, error: error.message }, 'skipped an invalid Workload')
    await warn(c, monitor, 'WorkloadRejected', error.message)
  }
}

/** Returns the message, so that an error which repeats it gets no second Event. */
export async function warn(
  c: MonitorContext,
  monitor: Monitor,
  reason: string,
  message: string,
  series?: string,
): Promise<string> {
  await c.event(monitor, { type: 'Warning', reason, message, series, component: 'workloadmonitor-controller' })
  return message
}
