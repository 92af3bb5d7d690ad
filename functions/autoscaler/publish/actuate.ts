import {
  type ConditionUpdate,
  type Context,
  despiteConflicts,
  isConflict,
  mapConcurrently,
  setCondition,
} from 'ebbtide'
import { type VA, VariantAutoscaling } from '../api/variant-autoscaling.ts'
import type { Verdicts } from '../decide/verdict.ts'
import { isVA, type Scaler } from '../facts/declaration.ts'
import { driversAmong } from '../facts/drivers.ts'
import type { Fleet, Member } from '../facts/fleet.ts'
import { type WORKLOAD_KINDS, type WorkloadKind, workloadKindOf } from '../facts/target.ts'
import { standingOf } from '../facts/variant.ts'
import { conditionOf } from '../status.ts'

type Actuator = Pick<
  Context<
    typeof VariantAutoscaling | WorkloadKind,
    { status: [typeof VariantAutoscaling]; scale: typeof WORKLOAD_KINDS },
    { readonly actsDirectly: boolean }
  >,
  'get' | 'saveStatus' | 'scale' | 'settings' | 'now'
>

const CONDITION = 'DirectActuation'
const CONCURRENT_WRITES = 16
const MAX_TRIES = 3

/** Under direct actuation, scales each target that nothing else drives to its stored decision, and says so in a condition. */
export async function actuate(c: Actuator, { members, scalers }: Fleet, verdicts: Verdicts): Promise<void> {
  const driversOf = scalers && driversAmong(scalers)
  const failures: unknown[] = []
  await mapConcurrently(members, CONCURRENT_WRITES, async (member) => {
    const {
      variant,
      declaration: { object: va },
    } = member
    if (!variant || !isVA(va)) return
    const update = c.settings.actsDirectly ? conditionFor(driversOf?.(variant)) : undefined
    const replicas = verdicts.get(variant.id)?.replicas
    try {
      if (update?.status && replicas !== undefined && replicas !== variant.target.specReplicas)
        await tryThisCycle(() => scaleTo(c, member, replicas))
      if (isNews(va, update)) await tryThisCycle(() => saveCondition(c, va, update))
    } catch (error) {
      failures.push(error)
    }
  })
  if (failures.length > 0)
    throw new Error(`direct actuation failed for ${failures.length} variants`, { cause: failures[0] })
}

function conditionFor(drivers: readonly Scaler[] | undefined): ConditionUpdate {
  const refusal = (reason: string, message: string): ConditionUpdate => ({
    type: CONDITION,
    status: false,
    reason,
    message,
  })
  if (!drivers)
    return refusal('ScalersUnknown', 'HPAs or ScaledObjects could not be listed, and one may drive the target')
  const [driver] = drivers
  if (driver)
    return refusal(
      'TargetHasAutoscaler',
      `${driver.kind} ${driver.metadata.name} drives the target: delete it to have decisions applied directly`,
    )
  return {
    type: CONDITION,
    status: true,
    reason: 'ScalingDirectly',
    message: "Decisions are written to the target's scale",
  }
}

function isNews(va: VA, update: ConditionUpdate | undefined): boolean {
  const stored = conditionOf(va, CONDITION)
  return (
    stored?.message !== update?.message ||
    (stored !== undefined && stored.observedGeneration !== va.metadata.generation)
  )
}

/** Other writers touch statuses all the time. What still conflicts is left to the next cycle. */
async function tryThisCycle(attempt: () => Promise<void>): Promise<void> {
  await despiteConflicts(attempt, { maxTries: MAX_TRIES }).catch((error: unknown) => {
    if (!isConflict(error)) throw error
  })
}

/** Only if the decision was stored, and neither the variant nor the workload's size has changed since it was made. */
async function scaleTo(c: Actuator, { declaration, variant }: Member, replicas: number): Promise<void> {
  const {
    namespace,
    ref,
    object: { metadata },
  } = declaration
  const kind = workloadKindOf(declaration)
  const [va, workload] = await Promise.all([
    c.get(VariantAutoscaling, metadata),
    kind && c.get(kind, { namespace, name: ref.name }),
  ])
  const isStored =
    va?.metadata.uid === metadata.uid &&
    va.metadata.generation === metadata.generation &&
    standingOf(va).decided === replicas
  if (isStored && workload && (workload.spec?.replicas ?? 1) === variant?.target.specReplicas)
    await c.scale(workload, replicas)
}

async function saveCondition(c: Actuator, { metadata }: VA, update: ConditionUpdate | undefined): Promise<void> {
  const va = await c.get(VariantAutoscaling, metadata)
  if (!va) return
  const stored = va.status?.conditions
  const conditions = update
    ? setCondition(stored, { ...update, observedGeneration: metadata.generation }, c.now())
    : stored?.filter(({ type }) => type !== CONDITION)
  await c.saveStatus(va, { ...va.status, conditions })
}
