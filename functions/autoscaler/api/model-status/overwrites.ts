import { timestamp } from 'ebbtide'
import type { Target } from '../../model/variant.ts'
import type { VariantStatus } from '../model-autoscaler.ts'

/*
 * Not every scaler is an object that can be listed: a GitOps sync or a workload's own operator also sets replicas. Those
 * show only by undoing decisions.
 */

const TIMES = 3
const WITHIN_MS = 10 * 60_000
export const GIVES_WAY_MS = 30 * 60_000

type Noted = Pick<VariantStatus, 'overwrites' | 'decidedAtGeneration'>

const ageOf = ({ lastTime }: { readonly lastTime: string }, now: number): number => Math.abs(now - Date.parse(lastTime))

export function isContested({ overwrites }: Noted = {}, now: number): boolean {
  return overwrites !== undefined && overwrites.count >= TIMES && ageOf(overwrites, now) < GIVES_WAY_MS
}

/**
 * Counts a size that is neither the last decision nor the one that it was made at.
 * @param last Its status, if the decision in that was to be written to the workload.
 */
export function noteOverwrite(last: VariantStatus | undefined, target: Target, desired: number, now: Date): Noted {
  const { specReplicas, generation = 0 } = target
  const { overwrites, desiredReplicas = specReplicas, decidedAtGeneration = 0 } = last ?? {}
  const recent = overwrites && ageOf(overwrites, now.getTime()) < WITHIN_MS ? overwrites : undefined
  const isOverwritten = specReplicas !== desiredReplicas && generation > decidedAtGeneration
  return {
    overwrites: isOverwritten ? { count: (recent?.count ?? 0) + 1, lastTime: timestamp(now) } : recent,
    decidedAtGeneration: desired === specReplicas ? undefined : generation,
  }
}
