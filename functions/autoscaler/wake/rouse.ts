import { type Context, despiteConflicts } from 'ebbtide'
import { VariantAutoscaling } from '../api/variant-autoscaling.ts'
import { storeDecisions } from '../facts/decisions.ts'
import { type Declaration, isAnnotated, isVA } from '../facts/declaration.ts'
import { type FLEET_KINDS, SCALER_KINDS } from '../facts/fleet.ts'
import { WORKLOAD_KINDS, workloadKindOf } from '../facts/target.ts'
import { standingOf, type Variant } from '../facts/variant.ts'
import { announceScaling } from '../publish/announce.ts'
import type { WakeSettings } from '../settings.ts'
import { WOKEN, withWakeUp } from '../status.ts'

export const WAKE_WRITES = { scale: WORKLOAD_KINDS, status: [VariantAutoscaling] } as const

type Waker = Omit<Context<(typeof FLEET_KINDS)[number], typeof WAKE_WRITES, WakeSettings>, 'list' | 'listMetadata'>

/** Scales a parked variant to one replica and stores that decision. False if it is no longer parked, or is gone. */
export async function rouse(c: Waker, declaration: Declaration, variant: Variant): Promise<boolean> {
  if (!(await despiteConflicts(() => scaleToOne(c, declaration)))) return false
  const { id, namespace, object } = declaration
  if (isVA(object)) {
    await despiteConflicts(async () => {
      const va = await c.get(VariantAutoscaling, object.metadata)
      // A cycle may have decided on more by now.
      const hasGrown = va && standingOf(va).decided !== variant.decided && (standingOf(va).decided ?? 0) > 1
      if (va && !hasGrown) await c.saveStatus(va, withWakeUp(va, variant.target.accelerator, c.now()))
    })
  } else {
    const next = { uid: object.metadata.uid, decided: 1, isMeasured: false, why: WOKEN }
    await storeDecisions(c, [{ id, next, holdsOver: () => true }])
    c.enqueue('annotated', { namespace })
  }
  await announceScaling(c, object, variant, { from: 0, to: 1, reason: 'scale-from-zero', why: WOKEN })
  return true
}

/** The fleet was read seconds ago. The write holds only for the version that is seen here to be at 0. */
async function scaleToOne(c: Waker, declaration: Declaration): Promise<boolean> {
  const { namespace, ref, object } = declaration
  const kind = workloadKindOf(declaration)
  const declaringKind = SCALER_KINDS.find((each) => each.kind === object.kind) ?? VariantAutoscaling
  const [workload, declaring] = await Promise.all([
    kind && c.get(kind, { namespace, name: ref.name }),
    c.get(declaringKind, object.metadata),
  ])
  const isDeclared = declaring && (isVA(declaring) ? !declaring.metadata.deletionTimestamp : isAnnotated(declaring))
  if (!isDeclared || workload?.spec?.replicas !== 0 || workload.metadata.deletionTimestamp) return false
  await c.scale(workload, 1)
  return true
}
