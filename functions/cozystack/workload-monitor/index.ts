import { type KeyedFunction, messageOf, PermanentError, reconciler } from 'ebbtide'
import { isLabelValue } from '../api/names.ts'
import { WorkloadMonitor } from '../api/workloads.ts'
import type { SizesByBucket } from '../clients/bucket-metrics.ts'
import { Batch } from '../util/batch.ts'
import { selectorProblem, statusOf } from './plan/workload.ts'
import { isUnselected, readAssignments, readSizes, readSources, readWorkloads } from './read.ts'
import { uses } from './uses.ts'
import { warn, writeWorkload } from './write.ts'

export const workloadMonitor: KeyedFunction = reconciler(WorkloadMonitor, {
  ...uses,
  timeout: '2m',
  async reconcile(monitor, c) {
    const problem = selectorProblem(monitor)
    // A mistake in the selector is no reason to stop billing what it selected before.
    if (problem) throw new PermanentError('InvalidSelector', await warn(c, monitor, 'InvalidSelector', problem))
    if (!isLabelValue(monitor.metadata.name)) {
      await warn(c, monitor, 'WorkloadRejected', 'this monitor writes no Workloads: its name is too long for a label')
    }
    const [sources, workloads] = await Promise.all([readSources(c, monitor), readWorkloads(c, monitor)])
    const assignments = await readAssignments(c, monitor, sources, workloads)
    const buckets = assignments.filter(({ source }) => source.bucket !== undefined)
    const selected = new Set(sources.map(({ workloadName }) => workloadName))

    const batch = new Batch()
    await batch.each(assignments, async (each) => {
      if (each.source.bucket === undefined) await writeWorkload(c, monitor, each)
    })
    const isFree = isUnselected(c)
    await batch.each(workloads, async (workload) => {
      if (!selected.has(workload.metadata.name) && (await isFree(workload))) await c.delete(workload)
    })
    await batch.attempt(() => c.saveStatus(monitor, statusOf(monitor, sources)))
    // Last, so that a slow metrics service delays nothing else.
    let sizes: SizesByBucket | undefined
    await batch.attempt(async () => {
      sizes = await readSizes(c, monitor, buckets, async (error) => {
        const message = `bucket sizes stay as they were: ${messageOf(error)}`
        throw new Error(await warn(c, monitor, 'BucketMetricsUnavailable', message, 'outage'))
      })
    })
    await batch.each(buckets, (each) => writeWorkload(c, monitor, each, sizes?.get(each.source.bucket ?? '')))
    batch.throwIfFailed()
    return c.done(sources.some(({ bucket }) => bucket !== undefined) ? { after: c.settings.intervalMs } : {})
  },
})
