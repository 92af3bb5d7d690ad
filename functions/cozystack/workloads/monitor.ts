import { ApiError, type KeyedFunction, messageOf, PermanentError, type ReconcileContext, reconciler } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import type { Amounts } from '../amounts.ts'
import { Batch } from '../batch.ts'
import { MONITOR_LABEL, Workload, WorkloadMonitor } from '../kinds.ts'
import { isLabelValue } from '../names.ts'
import { type BucketSettings, bucketSettings } from '../settings.ts'
import { fetchSizes, metricsUrlOf, type SizesByBucket } from './buckets.ts'
import { type Monitor, recordOf, type StoredWorkload, selectorProblem, statusOf, writerAmong } from './record.ts'
import { SOURCE_KINDS, type Source, type SourceKind, sourceOf, sourceRefOf } from './sources.ts'

const KINDS = Object.values(SOURCE_KINDS)

const WRITES = { create: [Workload], patch: [Workload], delete: [Workload], finalizers: KINDS } as const

type Read = SourceKind | typeof Workload | typeof Namespace
type Run = ReconcileContext<typeof WorkloadMonitor, Read, never, typeof WRITES, BucketSettings>

export const workloadMonitor: KeyedFunction = reconciler(WorkloadMonitor, {
  reads: [...KINDS, Workload, WorkloadMonitor.wakes('spec'), Namespace],
  writes: WRITES,
  settings: bucketSettings,
  timeout: '2m',
  async reconcile(monitor, c) {
    const { name } = monitor.metadata
    const problem = selectorProblem(monitor)
    const labels = { matchLabels: monitor.spec.selector }
    const [monitors, records, ...lists] = await Promise.all([
      c.list(WorkloadMonitor),
      isLabelValue(name) ? c.list(Workload, { labels: { [MONITOR_LABEL]: name } }) : [],
      ...(problem ? [] : KINDS.map((kind) => c.collect(kind, { labels }, sourceOf))),
    ])
    // A mistake in the selector is no reason to stop billing what it selected before.
    if (problem) throw new PermanentError('InvalidSelector', await warn(c, monitor, 'InvalidSelector', problem))
    if (!isLabelValue(name)) {
      await warn(c, monitor, 'WorkloadRejected', 'this monitor writes no Workloads: its name is too long for a label')
    }

    const sources = lists.flat()
    const writerOf = writerAmong(monitors)
    const ours = sources.filter((source) => writerOf(source) === name)
    const claims = ours.filter(({ bucket }) => bucket !== undefined)
    const stored = new Map(records.map((record) => [record.metadata.name, record]))
    const selected = new Set(sources.map(({ workloadName }) => workloadName))

    const batch = new Batch()
    await batch.each(ours, async (source) => {
      if (source.bucket === undefined) await write(c, monitor, source, stored.get(source.workloadName))
    })
    await batch.each(records, async (record) => {
      if (!selected.has(record.metadata.name)) await dropUnlessSelected(c, record, writerOf)
    })
    await batch.attempt(() => c.saveStatus(monitor, statusOf(monitor, sources)))
    // Last, so that a slow metrics service delays nothing else.
    let sizes: SizesByBucket | undefined
    await batch.attempt(async () => {
      sizes = await measure(c, monitor, claims)
    })
    await batch.each(claims, (claim) =>
      write(c, monitor, claim, stored.get(claim.workloadName), sizes?.get(claim.bucket ?? '')),
    )
    batch.throwIfFailed()
    return c.done(sources.some(({ bucket }) => bucket !== undefined) ? { after: c.settings.intervalMs } : {})
  },
})

async function write(
  c: Run,
  monitor: Monitor,
  source: Source,
  listed?: StoredWorkload,
  sizes?: Amounts,
): Promise<void> {
  const stored = listed ?? (await c.get(Workload, source.workloadName))
  const wanted = recordOf(monitor, source, stored, sizes)
  try {
    if (stored) {
      await c.patch(stored, (copy) => {
        Object.assign(copy.metadata, wanted.metadata)
        copy.status = wanted.status
      })
    } else if (!source.object.metadata.deletionTimestamp) await c.create(Workload, wanted)
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 422)) throw error
    c.log.warn({ workload: source.workloadName, error: error.message }, 'skipped an invalid Workload')
    await warn(c, monitor, 'WorkloadRejected', error.message)
  }
}

/** Deletes a Workload, unless another monitor selects its source. That one takes it over, with its bucket sizes. */
async function dropUnlessSelected(
  c: Run,
  record: StoredWorkload,
  writerOf: (source: Source) => string | undefined,
): Promise<void> {
  const ref = sourceRefOf(record.metadata.name)
  if (!ref || record.metadata.deletionTimestamp) return
  const object = await c.get(ref.kind, ref.name)
  const source = object && sourceOf(object)
  if (!source || !writerOf(source)) await c.delete(record)
}

async function measure(c: Run, monitor: Monitor, claims: readonly Source[]): Promise<SizesByBucket | undefined> {
  const buckets = claims.flatMap(({ bucket }) => bucket || [])
  if (buckets.length === 0) return undefined
  const { endpoint, timeoutMs } = c.settings
  const url = endpoint ?? metricsUrlOf((await c.get(Namespace, monitor.metadata.namespace))?.metadata)
  if (!url) return undefined
  try {
    return await fetchSizes(new URL(url), buckets, { timeoutMs, signal: c.signal })
  } catch (error) {
    const message = `bucket sizes stay as they were: ${messageOf(error)}`
    throw new Error(await warn(c, monitor, 'BucketMetricsUnavailable', message, 'outage'))
  }
}

/** Returns the message, so that an error which repeats it gets no second Event. */
async function warn(c: Run, monitor: Monitor, reason: string, message: string, series?: string): Promise<string> {
  await c.event(monitor, { type: 'Warning', reason, message, series, component: 'workloadmonitor-controller' })
  return message
}
