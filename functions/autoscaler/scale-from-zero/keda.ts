import { type Context, isConflict, messageOf, timestamp } from 'ebbtide'
import { ScaledObject } from '../api/kinds.ts'
import { PAUSED_SCALE_IN, pausesOn, SCALED_FROM_ZERO_AT } from '../cluster/pauses.ts'
import { driversAmong, type Scaler } from '../cluster/scalers.ts'
import { type Fleet, variantsOf } from '../declarations/fleet.ts'

/*
 * KEDA counts its cooldown from when a trigger was last active, which for a model at zero is long ago. Until it reads
 * the new gauge, each poll would undo a scale from zero.
 */

type Patcher = Pick<
  Context<typeof ScaledObject, { patch: readonly [typeof ScaledObject] }>,
  'get' | 'patch' | 'now' | 'log'
>

/** By then KEDA has read the gauge or never will, and a pause must not keep a model from shrinking for good. */
const LONGEST_SHIELD_MS = 5 * 60_000

/** Pauses scale-in on the ScaledObjects among these. False if one of them forbids the start. */
export async function shieldFromKeda(c: Patcher, drivers: readonly Scaler[]): Promise<boolean> {
  for (const { metadata } of drivers.filter(({ kind }) => kind === ScaledObject.kind)) {
    const scaler = await c.get(ScaledObject, metadata)
    if (!scaler) continue
    const pauses = pausesOn(scaler)
    if (pauses.some(({ stopsGrowth }) => stopsGrowth)) return false
    const annotations = { [PAUSED_SCALE_IN]: 'true', [SCALED_FROM_ZERO_AT]: timestamp(c.now()) }
    if (pauses.length > 0) continue
    await c.patch(scaler, { metadata: { annotations } }).catch((error: unknown) => {
      if (isConflict(error)) throw error
      // A start that KEDA may undo is still better than none.
      c.log.warn({ error: messageOf(error) }, 'could not keep KEDA from undoing a scale from zero')
    })
  }
  return true
}

/** The ScaledObjects that had one of our pauses when the fleet was read. */
export function shieldedIn({ scalers = [] }: Fleet): Scaler[] {
  return scalers.filter(
    ({ kind, metadata }) => kind === ScaledObject.kind && metadata.annotations?.[SCALED_FROM_ZERO_AT],
  )
}

/** Takes our own pauses off again, once KEDA reads a value above 0. */
export async function liftShields(c: Patcher, fleet: Fleet): Promise<void> {
  const shielded = shieldedIn(fleet)
  if (shielded.length === 0) return
  const ours = new Set(variantsOf(fleet).flatMap(driversAmong(shielded)))
  for (const scaler of shielded) {
    const ageMs = Math.abs(c.now().getTime() - Date.parse(scaler.metadata.annotations?.[SCALED_FROM_ZERO_AT] ?? ''))
    const isActive = scaler.status?.conditions?.some(({ type, status }) => type === 'Active' && status === 'True')
    // One whose variant is gone, or is another instance's, is left until its time is up.
    if (ageMs < LONGEST_SHIELD_MS && !(isActive && ours.has(scaler))) continue
    const lift = async (): Promise<unknown> => {
      const latest = await c.get(ScaledObject, scaler.metadata)
      const isSame =
        latest?.metadata.annotations?.[SCALED_FROM_ZERO_AT] === scaler.metadata.annotations?.[SCALED_FROM_ZERO_AT]
      return (
        latest &&
        isSame &&
        c.patch(latest, { metadata: { annotations: { [PAUSED_SCALE_IN]: null, [SCALED_FROM_ZERO_AT]: null } } })
      )
    }
    await lift().catch((error: unknown) => c.log.warn({ error: messageOf(error) }, 'could not unpause a ScaledObject'))
  }
}
