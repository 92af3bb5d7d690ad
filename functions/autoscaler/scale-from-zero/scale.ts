import { type Context, despiteConflicts } from 'ebbtide'
import { VariantAutoscaling } from '../api/variant-autoscaling.ts'
import { WORKLOAD_KINDS, workloadKindOf } from '../cluster/workloads.ts'
import type { FLEET_KINDS, Member } from '../declarations/fleet.ts'
import { SCALED_FROM_ZERO } from '../model/decision.ts'
import type { Variant } from '../model/variant.ts'
import { announceScaling } from '../publish/announce.ts'
import type { WakeSettings } from '../settings.ts'

export const WAKE_WRITES = { scale: WORKLOAD_KINDS, status: [VariantAutoscaling] } as const

type Scaling = Omit<Context<(typeof FLEET_KINDS)[number], typeof WAKE_WRITES, WakeSettings>, 'list' | 'listMetadata'>

/** Scales a variant to one replica and stores that decision. False if it is no longer at zero, or is gone. */
export async function scaleFromZero(c: Scaling, member: Member, variant: Variant): Promise<boolean> {
  if (!(await despiteConflicts(() => scaleToOne(c, member)))) return false
  const { declaration, store } = member
  await store.saveScaleFromZero(c, declaration, variant)
  const message = SCALED_FROM_ZERO.describe()
  await announceScaling(c, declaration.object, variant, { from: 0, to: 1, cause: 'scale-from-zero', message })
  return true
}

/** The fleet was read seconds ago. The write holds only for the version that is seen here to be at 0. */
async function scaleToOne(c: Scaling, { declaration, source }: Member): Promise<boolean> {
  const { namespace, ref } = declaration
  const kind = workloadKindOf(declaration)
  const [workload, isDeclared] = await Promise.all([
    kind && c.get(kind, { namespace, name: ref.name }),
    source.isStillDeclared(c, declaration),
  ])
  if (!isDeclared || workload?.spec?.replicas !== 0 || workload.metadata.deletionTimestamp) return false
  await c.scale(workload, 1)
  return true
}
