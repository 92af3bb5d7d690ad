import { formatDuration, type ObjectOf } from 'ebbtide'
import type { Pod } from 'ebbtide/kinds'
import { type Reason, reasons } from '../model/reason.ts'

type StoredPod = ObjectOf<typeof Pod>

/** The messages name no Pod, as that would change the status each time that one is replaced. */
const because = reasons({
  Unschedulable: ({ why }: { why: string }) => `Its Pods cannot be scheduled: ${why}`,
  ImageNotPulled: ({ why }: { why: string }) => `Its Pods cannot pull their image (${why})`,
  ContainerNotStarted: ({ why }: { why: string }) => `Its containers cannot be started (${why})`,
  CrashLooping: () => 'Its Pods keep crashing (CrashLoopBackOff)',
  NodeLost: () => 'Some of its Pods are on a node that is not ready',
  NeverReady: ({ ms }: { ms: number }) => `Its Pods have not become ready in ${formatDuration(ms)}`,
})

const NOT_PULLED = /^(ErrImagePull|ImagePullBackOff|ErrImageNeverPull|InvalidImageName|ImageInspectError)$/
const NOT_STARTED = /^(CreateContainerConfigError|CreateContainerError|RunContainerError)$/
/** Between two crashes a Pod looks like one that is loading. */
const LOOPING_RESTARTS = 2
const LONGEST_START_MS = 15 * 60_000

export interface Trouble {
  /** Why it will not become ready. Absent while it is on its way. */
  readonly obstacle?: Reason
  /** Another Pod of the same template may do better. */
  readonly mayBeItsOwn?: boolean
  /** It has ended, as after an eviction or a node's shutdown, and only its object is left. */
  readonly hasEnded?: boolean
}

export function isReady({ status }: StoredPod): boolean {
  return status?.conditions?.some(({ type, status: value }) => type === 'Ready' && value === 'True') ?? false
}

/**
 * Why a Pod is not ready.
 *
 * @param provisioningMs How long it may wait for a node to be provisioned.
 */
export function troubleOf({ metadata, status }: StoredPod, now: number, provisioningMs: number): Trouble {
  const { conditions = [], initContainerStatuses = [], containerStatuses = [] } = status ?? {}
  const failed = (type: string): (typeof conditions)[number] | undefined =>
    conditions.find((condition) => condition.type === type && condition.status === 'False')
  const ageOf = (time = metadata.creationTimestamp): number => now - Date.parse(time ?? '')

  if (status?.phase === 'Failed' || status?.phase === 'Succeeded') return { hasEnded: true }
  const unscheduled = failed('PodScheduled')
  if (unscheduled) {
    if (ageOf(unscheduled.lastTransitionTime ?? undefined) < provisioningMs) return {}
    // The scheduler's counts of nodes change all the time.
    const causes = unscheduled.message?.replace(/^0\/\d+ nodes are available: | ?preemption:.*$|(?<=^|[:,] )\d+ /gs, '')
    return { obstacle: because.Unschedulable({ why: causes?.trim() || unscheduled.reason || 'Unschedulable' }) }
  }
  const containers = [...initContainerStatuses, ...containerStatuses].filter(({ ready }) => !ready)
  for (const { state } of containers) {
    const why = state?.waiting?.reason ?? ''
    // The kubelet alternates between ErrImagePull and ImagePullBackOff, so both get one reason.
    if (NOT_PULLED.test(why))
      return { obstacle: because.ImageNotPulled({ why: why.replace('ErrImagePull', 'ImagePullBackOff') }) }
    if (NOT_STARTED.test(why)) return { obstacle: because.ContainerNotStarted({ why }) }
  }
  const isLooping = containers.some(({ state, lastState, restartCount }) => {
    const { startedAt, finishedAt } = lastState?.terminated ?? {}
    const ranLong = Date.parse(finishedAt ?? '') - Date.parse(startedAt ?? '') > LONGEST_START_MS
    return state?.waiting?.reason === 'CrashLoopBackOff' || (restartCount >= LOOPING_RESTARTS && !ranLong)
  })
  if (isLooping) return { obstacle: because.CrashLooping(), mayBeItsOwn: true }
  // A node that has gone reports nothing more, so its containers still read as ready.
  const isLost =
    containerStatuses.length > 0 && containers.length === 0 && failed('Ready')?.reason !== 'ReadinessGatesNotReady'
  if (isLost && ageOf(failed('Ready')?.lastTransitionTime ?? undefined) >= provisioningMs)
    return { obstacle: because.NodeLost() }
  const scheduledAt = conditions.find(({ type }) => type === 'PodScheduled')?.lastTransitionTime
  return ageOf(failed('Ready')?.lastTransitionTime ?? scheduledAt ?? undefined) > LONGEST_START_MS
    ? { obstacle: because.NeverReady({ ms: LONGEST_START_MS }), mayBeItsOwn: true }
    : {}
}
