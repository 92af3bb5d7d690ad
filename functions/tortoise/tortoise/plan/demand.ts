import type { Deployment } from 'ebbtide/types/apps/v1'
import type { HpaSpec } from '../../api/kinds.ts'

/** What a Deployment's replica count says about its load. */
export interface Demand {
  readonly replicas: number
  /** The replicas that do work. An HPA also adds Pods for ones that crash, and those are no demand. */
  readonly serving: number
  /** Most Pods are not ready, so neither their number nor their usage says what a healthy workload needs. */
  readonly isFailing: boolean
}

export function demandOf({ spec, status = {} }: Pick<Deployment, 'spec' | 'status'>): Demand {
  const replicas = spec?.replicas ?? 1
  const isReported = (status.replicas ?? status.readyReplicas ?? status.unavailableReplicas) !== undefined
  const serving = isReported ? Math.min(replicas, status.readyReplicas ?? 0) : replicas
  return { replicas, serving, isFailing: serving * 2 < replicas }
}

/** The count that an HPA's maximum must not go below. Failing Pods are kept, and never raise it. */
export function replicasToKeep({ replicas, isFailing }: Demand, hpa: HpaSpec): number {
  return isFailing ? Math.min(replicas, hpa.maxReplicas) : replicas
}
