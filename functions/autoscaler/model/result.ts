import { groupBy, type KubeObject } from 'ebbtide'
import type { Figures, Outcome } from './decision.ts'
import { sum } from './sum.ts'
import type { Declaration, Resolution, Role, Variant } from './variant.ts'

/** A cycle's result for one declaration. */
export interface Result<Declaring extends KubeObject = KubeObject> {
  readonly declaration: Declaration<Declaring>
  readonly resolution: Resolution
  /** Absent when the workload was not found. */
  readonly variant: Variant | undefined
  /** Absent too when the variant is scaled to zero. */
  readonly outcome: Outcome | undefined
  /** Replicas in its spec that will not come. */
  readonly stuck?: number | undefined
  /** It would be scaled directly, if it were known that nothing else scales it. */
  readonly areScalersUnknown?: boolean | undefined
}

function runningReplicas({ variant, stuck = 0 }: Result): number {
  return (variant?.target.specReplicas ?? 0) - stuck
}

export function costPerHour(result: Result): number {
  return (result.variant?.cost ?? 0) * runningReplicas(result)
}

/** The variants of one role have the same figures, apart from their own capacity. */
export function figuresByRole(results: readonly Result[]): Map<Role, Figures> {
  const all = results.flatMap(({ variant, outcome }) =>
    variant && outcome?.replicas !== undefined && outcome.figures
      ? { ...variant.target, figures: outcome.figures }
      : [],
  )
  return new Map([...groupBy(all, ({ role }) => role)].map(([role, [first]]) => [role, first?.figures ?? {}]))
}

export interface Attainment {
  /** A second, over the metrics' window. */
  readonly requests: number | undefined
  readonly missed: number
  /** The share that met the objective over about the last hour. */
  readonly recent: number | undefined
}

/** Of one model. A request passes through a prefill and a decode replica, and either can make it miss. */
export function attainmentOf(results: readonly Result[]): Attainment {
  const roles = [...figuresByRole(results).values()]
  const rates = roles.flatMap(({ requestRate }) => requestRate ?? [])
  const requests = rates.length > 0 ? Math.max(...rates) : undefined
  const shares = roles.flatMap(({ recentAttainment }) => recentAttainment ?? [])
  return {
    requests,
    missed: Math.min(
      requests ?? 0,
      sum(roles, ({ missedRate = 0 }) => missedRate),
    ),
    recent: shares.length > 0 ? Math.max(0, 1 - sum(shares, (share) => 1 - share)) : undefined,
  }
}
