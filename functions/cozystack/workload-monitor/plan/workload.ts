import { matchesSelector, messageOf, type ObjectOf, type StatusOf } from 'ebbtide'
import { isLabelValue } from '../../api/names.ts'
import { MONITOR_LABEL, type Workload, type WorkloadMonitor } from '../../api/workloads.ts'
import { SIZE_KEYS } from '../../clients/bucket-metrics.ts'
import { USAGE_KIND, USAGE_MONITOR } from '../../gpu/names.ts'
import { type Amounts, parseAmounts, spell } from '../../util/amounts.ts'
import type { Source } from './sources.ts'

export type Monitor = ObjectOf<typeof WorkloadMonitor>
export type StoredWorkload = ObjectOf<typeof Workload>

/** The API server takes 1 MiB of headers, and escaping can make a selector longer. */
const MAX_SELECTOR_LENGTH = 512 * 1024

export function selectorProblem({ spec }: Monitor): string | undefined {
  if (JSON.stringify(spec.selector).length > MAX_SELECTOR_LENGTH) return 'the selector is too long to be sent in a URL'
  try {
    matchesSelector({ matchLabels: spec.selector }, {})
    return undefined
  } catch (error) {
    return messageOf(error)
  }
}

/**
 * Whether the GPU binder owns this monitor. It deletes each of its Workloads that is not a device's, so we add none.
 */
function isBinders({ metadata, spec }: Monitor): boolean {
  return metadata.name === USAGE_MONITOR && spec.kind === USAGE_KIND
}

export function mayWrite(monitor: Monitor): boolean {
  const { name, deletionTimestamp } = monitor.metadata
  return !deletionTimestamp && isLabelValue(name) && !isBinders(monitor) && !selectorProblem(monitor)
}

export function selects({ spec }: Monitor, { object }: Source): boolean {
  return matchesSelector({ matchLabels: spec.selector }, object.metadata.labels)
}

/** The labels that a source's Workload must have, and its whole status. */
export function workloadOf(
  monitor: Monitor,
  source: Source,
  stored: StoredWorkload | undefined,
  measured: Amounts = new Map(),
): { labels: Record<string, string>; status: StatusOf<typeof Workload> } {
  const inherited = Object.entries(monitor.metadata.labels ?? {}).filter(([name]) =>
    name.startsWith('workloads.cozystack.io/'),
  )
  const labels = {
    ...Object.fromEntries(inherited),
    ...source.object.metadata.labels,
    [MONITOR_LABEL]: monitor.metadata.name,
    ...source.extraLabels,
  }
  const earlier = stored?.status?.resources
  const lastSizes = source.bucket === undefined ? [] : [...parseAmounts(earlier)].filter(([key]) => SIZE_KEYS.has(key))
  return {
    labels,
    status: {
      kind: monitor.spec.kind ?? '',
      type: monitor.spec.type ?? '',
      resources: spell(new Map([...source.resources, ...lastSizes, ...measured]), earlier),
      operational: source.isOperational,
    },
  }
}

export function statusOf({ spec }: Monitor, sources: readonly Source[]): NonNullable<Monitor['status']> {
  const pods = sources.filter(({ object }) => object.kind === 'Pod')
  const availableReplicas = pods.filter(({ isOperational }) => isOperational).length
  return { observedReplicas: pods.length, availableReplicas, operational: availableReplicas >= (spec.minReplicas ?? 0) }
}
