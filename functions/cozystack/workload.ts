import { type KeyedFunction, PermanentError, reconciler } from 'ebbtide'
import { MONITOR_LABEL, Workload, WorkloadMonitor } from './api/workloads.ts'

/** Deletes a Workload that has no monitor. One whose source is gone is the garbage collector's. */
export const workload: KeyedFunction = reconciler(Workload, {
  reads: [WorkloadMonitor.wakes('spec')],
  writes: { delete: [Workload] },
  async reconcile(record, c) {
    const name = record.metadata.labels?.[MONITOR_LABEL]
    try {
      if (name && (await c.get(WorkloadMonitor, name))) return
    } catch (error) {
      // A malformed monitor exists all the same, and has an Event of its own.
      if (error instanceof PermanentError && error.reason === 'InvalidObject') return
      throw error
    }
    await c.delete(record)
  },
})
