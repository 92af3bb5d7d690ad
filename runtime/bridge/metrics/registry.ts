import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client'
import type { MetricDescription } from '../../protocol/description.ts'
import type { Sample } from '../../protocol/result.ts'
import { groupBy } from '../../util/collections.ts'
import type { ScheduleStatus } from '../schedule/scheduler.ts'
import type { SeriesStore } from './series.ts'

const SECONDS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300]

type Reading = Pick<Sample, 'labels' | 'value'>

/** What is read from the leading replica at each scrape. */
interface Leader {
  readonly series: SeriesStore
  readonly controllers: ReadonlyMap<string, ControllerState>
  readonly watches: ReadonlyMap<string, WatchState>
}

interface ControllerState {
  readonly queue: { readonly depth: number }
  readonly scheduler: { readonly status: ScheduleStatus } | undefined
}

const seconds = (ms: number | undefined): number | undefined => (ms === undefined ? undefined : ms / 1000)

const SCHEDULE_GAUGES: readonly [name: string, help: string, read: (status: ScheduleStatus) => number | undefined][] = [
  ['last_run_timestamp_seconds', 'When its last run began', ({ lastRun }) => seconds(lastRun?.startedAt)],
  ['last_success_timestamp_seconds', 'When its last successful run ended', (each) => seconds(each.lastSuccessAt)],
  ['next_run_timestamp_seconds', 'When it runs next', ({ next }) => seconds(next?.at)],
  ['overdue_seconds', 'How long it has been due without a success', ({ overdueMs }) => seconds(overdueMs)],
  ['suspended', '1 while it is suspended', ({ paused }) => Number(paused === 'suspended')],
  ['idle', '1 while it has nothing to do', ({ paused }) => Number(paused === 'idle')],
]

interface WatchState {
  readonly problem: string | undefined
  readonly isServed: boolean
  readonly index: { readonly size: number }
}

interface TimedRun {
  readonly outcome: string
  readonly waitedMs: number
  readonly durationMs: number
  readonly wasSlowed: boolean
}

export interface BridgeMetrics {
  ran(functionName: string, run: TimedRun): void
  listed(kind: string): void
  watchFailed(kind: string): void
  readonly registry: Registry
  reviewed(functionName: string, outcome: 'allowed' | 'denied' | 'error', durationMs: number): void
}

/** The gauges that functions report. They are apart from the rest, as they outlast a leader. */
export function gaugeRegistry(declared: readonly MetricDescription[], series: SeriesStore | undefined): Registry {
  const registry = new Registry()
  const byName = groupBy([...(series?.gauges.values() ?? [])].flat(), ({ name }) => name)
  const shown = ({ name, goesWith }: MetricDescription): readonly Reading[] => {
    const all = byName.get(name) ?? []
    if (!goesWith) return all
    const subjectOf = ({ labels }: Sample): string => JSON.stringify(goesWith.labels.map((label) => labels[label]))
    const subjects = new Set(byName.get(goesWith.name)?.map(subjectOf))
    return all.filter((each) => subjects.has(subjectOf(each)))
  }
  for (const metric of declared) if (metric.type === 'gauge') register(registry, metric, () => shown(metric))
  return registry
}

function register(registry: Registry, metric: MetricDescription, read: () => readonly Reading[]): void {
  const { type, name, help, labels: labelNames } = metric
  // During a rollout, a function may report a label that this bridge has not heard of.
  const readings = (): Reading[] =>
    read().filter(({ labels }) => Object.keys(labels).every((label) => labelNames.includes(label)))
  const config = { name, help, labelNames, registers: [registry] }
  // Only the library's text format is used. Its own store takes `{a="1,b:2"}` and `{a="1",b="2"}` for one series,
  // and starts a metric without labels at 0, which a standby must not export.
  Object.assign(type === 'gauge' ? new Gauge(config) : new Counter(config), {
    get: async () => ({ name, help, type, values: distinct(type, labelNames, readings()) }),
  })
}

/** @param leading Gives nothing on a standby, where none of the functions' counters is exported. */
export function bridgeMetrics(
  declared: readonly MetricDescription[],
  leading: () => Leader | undefined,
): BridgeMetrics {
  const registry = new Registry()
  const registers = [registry]
  collectDefaultMetrics({ register: registry })

  const observe = (metric: MetricDescription, read: (leader: Leader) => Reading[]): void =>
    register(registry, metric, () => {
      const leader = leading()
      return leader ? read(leader) : []
    })

  for (const metric of declared.filter(({ type }) => type === 'counter'))
    observe(metric, ({ series }) => [...series.counters()].filter(({ name }) => name === metric.name))
  observe(
    { type: 'gauge', name: 'ebbtide_queue_depth', help: 'Keys that wait for a free worker', labels: ['function'] },
    ({ controllers }) =>
      [...controllers].map(([name, { queue }]) => ({ labels: { function: name }, value: queue.depth })),
  )
  observe(
    {
      type: 'gauge',
      name: 'ebbtide_watch_healthy',
      help: '1 while the kind is served, listed and watched',
      labels: ['kind'],
    },
    ({ watches }) =>
      [...watches].map(([kind, { problem, isServed }]) => ({ labels: { kind }, value: !problem && isServed ? 1 : 0 })),
  )
  observe(
    { type: 'gauge', name: 'ebbtide_watch_objects', help: 'Objects that the bridge tracks', labels: ['kind'] },
    ({ watches }) => [...watches].map(([kind, { index }]) => ({ labels: { kind }, value: index.size })),
  )
  for (const [suffix, help, read] of SCHEDULE_GAUGES) {
    observe({ type: 'gauge', name: `ebbtide_schedule_${suffix}`, help, labels: ['function'] }, ({ controllers }) =>
      [...controllers].flatMap(([name, { scheduler }]) => {
        const value = scheduler && read(scheduler.status)
        return value === undefined ? [] : { labels: { function: name }, value }
      }),
    )
  }
  new Gauge({
    name: 'ebbtide_leader',
    help: '1 on the replica that leads',
    registers,
    collect() {
      this.set(leading() ? 1 : 0)
    },
  })

  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name, help, labelNames, registers })
  const histogram = (name: string, help: string, ...labelNames: string[]): Histogram =>
    new Histogram({ name, help, labelNames, registers, buckets: SECONDS })
  const runs = counter('ebbtide_runs_total', 'Runs, by how they ended', 'function', 'outcome')
  const slowed = counter(
    'ebbtide_slowed_runs_total',
    'Runs after which a key that never settles had to rest',
    'function',
  )
  const lists = counter('ebbtide_watch_lists_total', 'Complete lists of a kind', 'kind')
  const failures = counter('ebbtide_watch_failures_total', 'Lists and watches that failed', 'kind')
  const waits = histogram('ebbtide_queue_wait_seconds', 'Time that a key waited for a free worker', 'function')
  const durations = histogram('ebbtide_run_duration_seconds', 'Time from sending a key to its result', 'function')
  const reviews = histogram(
    'ebbtide_review_duration_seconds',
    'Time to answer an admission review',
    'function',
    'outcome',
  )

  return {
    registry,
    ran(name, { outcome, waitedMs, durationMs, wasSlowed }) {
      runs.inc({ function: name, outcome })
      waits.observe({ function: name }, waitedMs / 1000)
      durations.observe({ function: name }, durationMs / 1000)
      if (wasSlowed) slowed.inc({ function: name })
    },
    listed: (kind) => lists.inc({ kind }),
    watchFailed: (kind) => failures.inc({ kind }),
    reviewed: (name, outcome, durationMs) => reviews.observe({ function: name, outcome }, durationMs / 1000),
  }
}

/** One reading for each series, as the format demands: a gauge's last, or a counter's sum. */
function distinct(type: MetricDescription['type'], labelNames: readonly string[], all: readonly Reading[]): Reading[] {
  const bySeries = new Map<string, Reading>()
  for (const { labels, value } of all) {
    const id = JSON.stringify(labelNames.map((label) => labels[label]))
    if (type === 'gauge') bySeries.set(id, { labels, value })
    else if (value >= 0) bySeries.set(id, { labels, value: value + (bySeries.get(id)?.value ?? 0) })
  }
  return [...bySeries.values()]
}
