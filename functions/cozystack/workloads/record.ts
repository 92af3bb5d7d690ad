import { byteOrder, type InputOf, matchesSelector, messageOf, type ObjectOf } from 'ebbtide'
import { type Amounts, parseAmounts, spell } from '../amounts.ts'
import { USAGE_KIND, USAGE_MONITOR } from '../gpu/names.ts'
import { MONITOR_LABEL, type Workload, type WorkloadMonitor } from '../kinds.ts'
import { isLabelValue } from '../names.ts'
import { SIZE_KEYS } from './buckets.ts'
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

/**
 * Returns a function that picks the monitor to write a source's Workload: the first valid one, by name, that selects
 * it.
 */
export function writerAmong(monitors: readonly Monitor[]): (source: Source) => string | undefined {
  const able = monitors
    .filter(({ metadata }) => !metadata.deletionTimestamp && isLabelValue(metadata.name))
    .filter((monitor) => !isBinders(monitor) && !selectorProblem(monitor))
    .sort((a, b) => byteOrder(a.metadata.name, b.metadata.name))
  return ({ object }) =>
    able.find(({ spec }) => matchesSelector({ matchLabels: spec.selector }, object.metadata.labels))?.metadata.name
}

/** A source's Workload as it should be, with what other writers put on the stored one. */
export function recordOf(
  monitor: Monitor,
  source: Source,
  stored: StoredWorkload | undefined,
  measured: Amounts = new Map(),
): InputOf<typeof Workload> {
  const { apiVersion, kind, metadata } = source.object
  const inherited = Object.entries(monitor.metadata.labels ?? {}).filter(([name]) =>
    name.startsWith('workloads.cozystack.io/'),
  )
  const labels = {
    ...stored?.metadata.labels,
    ...Object.fromEntries(inherited),
    ...metadata.labels,
    [MONITOR_LABEL]: monitor.metadata.name,
    ...source.extraLabels,
  }
  const owners = [...(stored?.metadata.ownerReferences ?? [])]
  if (!owners.some(({ uid }) => uid === metadata.uid)) {
    owners.push({
      apiVersion,
      kind,
      name: metadata.name,
      uid: metadata.uid,
      controller: false,
      blockOwnerDeletion: true,
    })
  }
  const earlier = stored?.status?.resources
  const lastSizes = source.bucket === undefined ? [] : [...parseAmounts(earlier)].filter(([key]) => SIZE_KEYS.has(key))
  return {
    metadata: { name: source.workloadName, labels, ownerReferences: owners.sort((a, b) => byteOrder(a.uid, b.uid)) },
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
