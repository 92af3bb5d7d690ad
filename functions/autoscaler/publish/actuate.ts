import { type ConditionUpdate, type Context, despiteConflicts, groupBy, isConflict, mapConcurrently } from 'ebbtide'
import { driversAmong, type Scaler } from '../cluster/scalers.ts'
import { readScale, type TargetReader } from '../cluster/targets.ts'
import type { WORKLOAD_KINDS, WorkloadKind } from '../cluster/workloads.ts'
import type { Fleet, Member } from '../declarations/fleet.ts'
import type { DirectActuation } from '../declarations/source.ts'
import type { Outcomes } from '../model/decision.ts'
import { claimOf, clamp, isScaledToZero, mayWrite } from '../model/variant.ts'
import type { Failure, StoreContext } from '../store/decision-store.ts'

type Actuator = StoreContext &
  TargetReader &
  Pick<
    Context<WorkloadKind, { scale: typeof WORKLOAD_KINDS }, { readonly actsDirectly: boolean }>,
    'get' | 'scale' | 'settings'
  >

const CONCURRENT_WRITES = 16
const MAX_TRIES = 3

/** Under direct actuation, scales each target that nothing else drives to its stored decision, and reports that. */
export async function actuate(c: Actuator, { members, scalers }: Fleet, outcomes: Outcomes): Promise<Failure[]> {
  const driversOf = scalers && driversAmong(scalers)
  const claimants = groupBy(members, ({ variant }) => variant && claimOf(variant))
  const failures: Failure[] = []
  await mapConcurrently(members, CONCURRENT_WRITES, async (member) => {
    const { declaration, variant } = member
    const direct = member.source.directActuation
    if (!variant || !direct) return
    const isDirect = variant.model ? mayWrite(variant) : c.settings.actsDirectly
    const state = isDirect ? stateBeside(driversOf?.(variant)) : undefined
    const decided = outcomes.get(variant.id)?.replicas
    // Bounds need no metrics, and so hold without a decision.
    const replicas = decided ?? clamp(variant.target.specReplicas, variant)
    const mayScale = state?.status && !isScaledToZero(variant) && claimants.get(claimOf(variant))?.length === 1
    try {
      if (mayScale && replicas !== variant.target.specReplicas)
        await tryThisCycle(() => scaleTo(c, member, direct, replicas, decided))
      await tryThisCycle(async () => direct.report?.(c, declaration, state))
    } catch (error) {
      failures.push({ declaration, error })
    }
  })
  return failures
}

function stateBeside(drivers: readonly Scaler[] | undefined): Omit<ConditionUpdate, 'type'> {
  if (!drivers) {
    const message = 'HPAs or ScaledObjects could not be listed, and one may drive the target'
    return { status: false, reason: 'ScalersUnknown', message }
  }
  const [driver] = drivers
  if (!driver)
    return { status: true, reason: 'ScalingDirectly', message: "Decisions are written to the target's scale" }
  const message = `${driver.kind} ${driver.metadata.name} drives the target: delete it to have decisions applied directly`
  return { status: false, reason: 'TargetHasAutoscaler', message }
}

/** Other writers touch statuses all the time. What still conflicts is left to the next cycle. */
async function tryThisCycle(attempt: () => Promise<void>): Promise<void> {
  await despiteConflicts(attempt, { maxTries: MAX_TRIES }).catch((error: unknown) => {
    if (!isConflict(error)) throw error
  })
}

/** Only if the decision was stored, and neither the variant nor the workload's size has changed since it was made. */
async function scaleTo(
  c: Actuator,
  { declaration, variant }: Member,
  direct: DirectActuation,
  replicas: number,
  decided: number | undefined,
): Promise<void> {
  const [isStored, scale] = await Promise.all([direct.isStored(c, declaration, decided), readScale(c, declaration)])
  if (isStored && scale && scale.replicas === variant?.target.specReplicas) await c.scale(scale.workload, replicas)
}
