import type { Config } from '../../api/config.ts'

export interface ScaleFacts {
  readonly wanted: number
  readonly isInUse: boolean
  /** Of the stored Deployment; 0 without one. */
  readonly liveReplicas: number
  readonly idleSince: string | undefined
  readonly now: Date
}

export interface Scale {
  readonly replicas: number
  /** The time to store in the idle annotation, by which the grace period outlasts a restart. */
  readonly idleSince?: string
  readonly againMs?: number
  /** An outside autoscaler owns the replicas. */
  readonly isExternal?: boolean
}

/**
 * The count is the outside autoscaler's, zero included. It is only handed over at one or more, because an HPA never
 * scales a Deployment that is at zero.
 */
export function externalScale(
  { wanted, liveReplicas }: Pick<ScaleFacts, 'wanted' | 'liveReplicas'>,
  isHandedOver: boolean,
): Scale {
  return { replicas: isHandedOver ? liveReplicas : liveReplicas || wanted || 1, isExternal: true }
}

export function decideScale(facts: ScaleFacts, { enabled, gracePeriodSeconds }: Config['scaleToZero']): Scale {
  const { wanted, isInUse, liveReplicas, now } = facts
  if (!enabled || isInUse) return { replicas: wanted }
  if (liveReplicas === 0 || wanted === 0) return { replicas: 0 }
  // A mark that cannot be read, or lies ahead, starts the grace period afresh.
  const marked = Date.parse(facts.idleSince ?? '')
  const since = Number.isNaN(marked) ? now.getTime() : Math.min(marked, now.getTime())
  const againMs = since + gracePeriodSeconds * 1000 - now.getTime()
  return againMs > 0 ? { replicas: wanted, idleSince: new Date(since).toISOString(), againMs } : { replicas: 0 }
}
