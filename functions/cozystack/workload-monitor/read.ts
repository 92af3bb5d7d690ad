import { byteOrder, mapConcurrently, PermanentError } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { isLabelValue } from '../api/names.ts'
import { MONITOR_LABEL, Workload, WorkloadMonitor } from '../api/workloads.ts'
import { fetchSizes, metricsUrlOf, type SizesByBucket } from '../clients/bucket-metrics.ts'
import { AT_ONCE } from '../util/batch.ts'
import { SOURCE_KINDS, type Source, sourceOf, sourceRefOf } from './plan/sources.ts'
import { type Monitor, mayWrite, type StoredWorkload, selects } from './plan/workload.ts'
import type { MonitorContext } from './uses.ts'

/** A source whose Workload is this monitor's to write. */
export interface Assignment {
  readonly source: Source
  readonly stored: StoredWorkload | undefined
}

export async function readSources(c: MonitorContext, { spec }: Monitor): Promise<Source[]> {
  const labels = { matchLabels: spec.selector }
  const lists = await Promise.all(Object.values(SOURCE_KINDS).map((kind) => c.collect(kind, { labels }, sourceOf)))
  return lists.flat()
}

export async function readWorkloads(c: MonitorContext, { metadata: { name } }: Monitor): Promise<StoredWorkload[]> {
  return isLabelValue(name) ? c.list(Workload, { labels: { [MONITOR_LABEL]: name } }) : []
}

/**
 * Of the monitors that select a source, the first by name writes its Workload. Each takes a Workload unless an earlier
 * one has it and still selects the source, so none needs to read, or be triggered by, the namespace's other monitors.
 *
 * @param own The Workloads that have this monitor's label.
 */
export async function readAssignments(
  c: MonitorContext,
  monitor: Monitor,
  sources: readonly Source[],
  own: readonly StoredWorkload[],
): Promise<Assignment[]> {
  if (!mayWrite(monitor)) return []
  const known = new Map(own.map((workload) => [workload.metadata.name, workload]))
  if (sources.filter(({ workloadName }) => !known.has(workloadName)).length > AT_ONCE) {
    // A Workload has its source's labels, so one list finds those that another monitor writes.
    const alike = await c.list(Workload, { labels: { matchLabels: monitor.spec.selector } })
    for (const workload of alike) known.set(workload.metadata.name, workload)
  }
  const holders = new Map<string, Promise<Monitor | undefined>>()
  const assignments = await mapConcurrently(sources, AT_ONCE, async (source) => {
    const stored = known.get(source.workloadName) ?? (await c.get(Workload, source.workloadName))
    const name = stored?.metadata.labels?.[MONITOR_LABEL]
    if (!name || byteOrder(name, monitor.metadata.name) >= 0) return [{ source, stored }]
    if (!holders.has(name)) holders.set(name, readWriter(c, name))
    const holder = await holders.get(name)
    return holder && selects(holder, source) ? [] : [{ source, stored }]
  })
  return assignments.flat()
}

/** The monitor of that name, if it can write Workloads. */
async function readWriter(c: MonitorContext, name: string): Promise<Monitor | undefined> {
  try {
    const monitor = await c.get(WorkloadMonitor, name)
    return monitor && mayWrite(monitor) ? monitor : undefined
  } catch (error) {
    if (error instanceof PermanentError && error.reason === 'InvalidObject') return undefined
    throw error
  }
}

/**
 * Returns a test of whether no monitor selects a Workload's source. If one does, it takes the Workload over, with its
 * bucket sizes. The monitors are listed only for a source that still exists, and once in a run.
 */
export function isUnselected(c: MonitorContext): (workload: StoredWorkload) => Promise<boolean> {
  let writers: Promise<Monitor[]> | undefined
  return async ({ metadata }) => {
    const ref = sourceRefOf(metadata.name)
    if (!ref || metadata.deletionTimestamp) return false
    const object = await c.get(ref.kind, ref.name)
    const source = object && sourceOf(object)
    if (!source) return true
    writers ??= c.collect(WorkloadMonitor, {}, (monitor) => (mayWrite(monitor) ? monitor : undefined))
    return !(await writers).some((writer) => selects(writer, source))
  }
}

/** @param onOutage Is given the error if the metrics service fails. */
export async function readSizes(
  c: MonitorContext,
  monitor: Monitor,
  assignments: readonly Assignment[],
  onOutage: (error: unknown) => Promise<never>,
): Promise<SizesByBucket | undefined> {
  const buckets = assignments.flatMap(({ source }) => source.bucket || [])
  if (buckets.length === 0) return undefined
  const { endpoint, timeoutMs } = c.settings
  const url = endpoint ?? metricsUrlOf((await c.get(Namespace, monitor.metadata.namespace))?.metadata)
  if (!url) return undefined
  try {
    return await fetchSizes(new URL(url), buckets, { timeoutMs, signal: c.signal })
  } catch (error) {
    return onOutage(error)
  }
}
