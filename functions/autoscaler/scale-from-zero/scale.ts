import { type Context, despiteConflicts, mapConcurrently } from 'ebbtide'
import { ScaledObject } from '../api/kinds.ts'
import { driversAmong, type Scaler } from '../cluster/scalers.ts'
import { readScale } from '../cluster/targets.ts'
import { WORKLOAD_KINDS } from '../cluster/workloads.ts'
import type { FLEET_KINDS, Fleet, Member } from '../declarations/fleet.ts'
import type { Outcomes } from '../model/decision.ts'
import { isScaledToZero, mayWrite, type Variant } from '../model/variant.ts'
import { announceScaling } from '../publish/announce.ts'
import type { ScopeSettings } from '../settings.ts'
import { type Failure, STORING_KINDS, type Start } from '../store/decision-store.ts'
import { shieldFromKeda } from './keda.ts'

export const START_WRITES = { scale: WORKLOAD_KINDS, status: STORING_KINDS, patch: [ScaledObject] } as const

type Starter = Omit<Context<(typeof FLEET_KINDS)[number], typeof START_WRITES, ScopeSettings>, 'list' | 'listMetadata'>

const CONCURRENT_STARTS = 16

/**
 * Scales a variant from zero, which no HPA does, and stores that decision. False if it is no longer at zero, or is gone
 * or paused. One whose gauges are only to be published gets the decision alone.
 */
export async function scaleFromZero(
  c: Starter,
  member: Member,
  variant: Variant,
  drivers: readonly Scaler[],
  start: Start,
): Promise<boolean> {
  const { declaration, source, store } = member
  const starting = mayWrite(variant)
    ? despiteConflicts(() => scaleUp(c, member, drivers, start.replicas))
    : source.isStillDeclared(c, declaration)
  if (!(await starting)) return false
  await store.saveScaleFromZero(c, declaration, variant, start)
  const scaling = { from: 0, to: start.replicas, cause: 'scale-from-zero', message: start.reason.describe() }
  await announceScaling(c, declaration.object, variant, scaling)
  return true
}

/** Starts the variants at zero that a cycle has given replicas. */
export async function startDecided(c: Starter, { members, scalers }: Fleet, outcomes: Outcomes): Promise<Failure[]> {
  // Without the ScaledObjects, it is not known which variants are paused.
  if (!scalers) return []
  const driversOf = driversAmong(scalers)
  const failures: Failure[] = []
  await mapConcurrently(members, CONCURRENT_STARTS, async (member) => {
    const { variant, declaration } = member
    const outcome = outcomes.get(declaration.id)
    if (!variant || !isScaledToZero(variant) || !mayWrite(variant) || !outcome?.replicas) return
    const start = { ...outcome, reason: outcome.bound ?? outcome.reason }
    await scaleFromZero(c, member, variant, driversOf(variant), start).catch((error: unknown) =>
      failures.push({ declaration, error }),
    )
  })
  return failures
}

/** The fleet was read seconds ago. The write holds only for the version that is seen here to be at 0. */
async function scaleUp(
  c: Starter,
  { declaration, source }: Member,
  drivers: readonly Scaler[],
  replicas: number,
): Promise<boolean> {
  const [scale, isDeclared] = await Promise.all([readScale(c, declaration), source.isStillDeclared(c, declaration)])
  if (!isDeclared || scale?.replicas !== 0 || !(await shieldFromKeda(c, drivers))) return false
  await c.scale(scale.workload, replicas)
  return true
}
