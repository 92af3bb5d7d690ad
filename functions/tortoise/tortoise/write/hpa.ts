import { HorizontalPodAutoscaler } from 'ebbtide/kinds'
import type { Hpa, HpaSpec } from '../../api/kinds.ts'
import type { Tortoise } from '../../api/tortoise.ts'
import { type Demand, replicasToKeep } from '../plan/demand.ts'
import { isOverruledBy, isSameHpa, newHpa, withMetricsFor } from '../plan/hpa-spec.ts'
import { isMadeHere } from '../plan/made-here.ts'
import { hasHorizontal, withPairPhase } from '../plan/pairs.ts'
import { tuneHpa, withHouseRules } from '../plan/tune.ts'
import {
  isTuned,
  isUsersHpa,
  ORIGINAL_ANNOTATION,
  ownHpaName,
  recordOriginal,
  scalesTarget,
  usersSpec,
} from '../plan/user-hpa.ts'
import type { TortoiseContext } from '../uses.ts'
import { despiteStatusChanges, type Pass } from './pass.ts'
import { countChanges } from './report.ts'

const HOW_TO_ATTACH = 'name it in spec.targetRefs.horizontalPodAutoscalerName, or delete it'

export function specOf({ metadata, spec }: Hpa): HpaSpec {
  if (spec) return spec
  throw new Error(`the HorizontalPodAutoscaler ${metadata.name} has no spec`)
}

export async function recordedHpa({ c, state }: Pick<Pass, 'c' | 'state'>): Promise<Hpa | undefined> {
  const name = state.targets.horizontalPodAutoscaler
  return name ? c.get(HorizontalPodAutoscaler, name) : undefined
}

function record(pass: Pass, hpa: Hpa): Hpa {
  if (!scalesTarget(pass.tortoise, hpa)) {
    const { kind, name } = specOf(hpa).scaleTargetRef
    throw new Error(`the HPA ${hpa.metadata.name} scales the ${kind} ${name}, which is not this Tortoise's target`)
  }
  pass.state = { ...pass.state, targets: { ...pass.state.targets, horizontalPodAutoscaler: hpa.metadata.name } }
  return hpa
}

/** The Tortoise's HPA, if it has one. While recommendations are applied, one is made if a pair needs it. */
export async function ensureHpa(pass: Pass, attached: Hpa | undefined, replicas: number): Promise<Hpa | undefined> {
  if (attached) return record(pass, attached)
  if (!hasHorizontal(pass.state.policy)) return undefined
  const recorded = await recordedHpa(pass)
  if (recorded) return record(pass, recorded)
  return pass.facts.isApplying ? makeHpa(pass, replicas) : undefined
}

async function makeHpa(pass: Pass, replicas: number): Promise<Hpa> {
  const { c, facts, tortoise } = pass
  const name = ownHpaName(tortoise)
  // Kubernetes stops both of two HPAs that scale one Deployment.
  const rivals = await c.collect(HorizontalPodAutoscaler, {}, (hpa) =>
    hpa.metadata.name === name || scalesTarget(tortoise, hpa) ? hpa : undefined,
  )
  const stranger = rivals.find((hpa) => isUsersHpa(tortoise, hpa.metadata) || !isMadeHere(hpa, 'scaleTargetRef'))
  if (stranger)
    throw new Error(`the HPA ${stranger.metadata.name} is in the way, and is not this Tortoise's: ${HOW_TO_ATTACH}`)
  const [leftover] = rivals
  if (leftover) return record(pass, leftover)
  const { hpa: spec, added } = withMetricsFor(pass.state.policy, newHpa(facts, replicas))
  const created = await c.create(HorizontalPodAutoscaler, { metadata: { name }, spec })
  pass.state = withPairPhase(pass.state, added, 'GatheringData', facts.now)
  await pass.tell({ reason: 'HPACreated', message: `created the HPA ${name}` })
  return record(pass, created)
}

/** Makes the HPA's metrics follow the policy, while recommendations are applied. Returns the HPA if a pair needs it. */
export async function syncHpa(pass: Pass, attached: Hpa | undefined, replicas: number): Promise<Hpa | undefined> {
  const { facts, tortoise } = pass
  const hpa = await ensureHpa(pass, attached, replicas)
  if (!hasHorizontal(pass.state.policy)) return facts.isApplying ? void (await retireHpa(pass, hpa)) : undefined
  if (!hpa || !facts.isApplying) return hpa
  const isUsers = isUsersHpa(tortoise, hpa.metadata)
  const { hpa: wanted, added } = withMetricsFor(
    pass.state.policy,
    specOf(hpa),
    (metric) => !isUsers || isOverruledBy(facts.spec, metric),
  )
  if (isSameHpa(specOf(hpa), wanted)) return hpa
  const stored = await writeHpa(pass, hpa, wanted)
  pass.state = withPairPhase(pass.state, added, 'GatheringData', facts.now)
  await pass.tell({
    reason: 'HPAUpdated',
    message: `the metrics of the HPA ${hpa.metadata.name} now follow the policy`,
  })
  return stored
}

async function retireHpa(pass: Pass, attached: Hpa | undefined): Promise<void> {
  const hpa = attached ?? (await recordedHpa(pass))
  const done = hpa && (await releaseHpa(pass.c, pass.tortoise, hpa))
  if (!done) return
  const message = `${done} the HPA ${hpa.metadata.name}, as no resource is scaled horizontally`
  await pass.tell({ reason: done === 'deleted' ? 'HPADeleted' : 'HPARestored', message })
}

/** Gives a user's HPA back as it was, or deletes the Tortoise's own if the deletion policy says so. */
export async function releaseHpa(
  c: TortoiseContext,
  tortoise: Tortoise,
  hpa: Hpa,
): Promise<'restored' | 'deleted' | undefined> {
  if (hpa.metadata.deletionTimestamp || !scalesTarget(tortoise, hpa)) return undefined
  if (isTuned(hpa.metadata)) {
    await patchHpa(c, hpa, (copy) => {
      copy.spec = usersSpec(copy.metadata, specOf(copy))
      delete copy.metadata.annotations?.[ORIGINAL_ANNOTATION]
    })
    return 'restored'
  }
  if (isUsersHpa(tortoise, hpa.metadata) || tortoise.spec.deletionPolicy !== 'DeleteAll') return undefined
  await c.delete(hpa)
  return 'deleted'
}

export async function applyToHpa(pass: Pass, hpa: Hpa, demand: Demand): Promise<void> {
  const found = specOf(hpa)
  const tuned = tuneHpa(pass.state, pass.facts, found, replicasToKeep(demand, found))
  const users = isUsersHpa(pass.tortoise, hpa.metadata) ? usersSpec(hpa.metadata, found) : undefined
  const wanted = withHouseRules(tuned.hpa, pass.facts, users)
  if (!pass.facts.isApplying || isSameHpa(found, wanted)) {
    pass.state = tuned.state
    return
  }
  // The status is stored first: a concurrent pass then fails before it also takes a step, and a crash cannot repeat
  // this one.
  await pass.store(tuned.state)
  const left = await writeHpa(pass, hpa, wanted)
  pass.hpa = { found: hpa, left }
  pass.state = tuned.state
  // An API server that does not know `tolerance` drops it, and may have had nothing else to change.
  if (isSameHpa(found, specOf(left))) return
  countChanges(pass, [
    { from: found.minReplicas ?? 1, to: wanted.minReplicas ?? 1 },
    { from: found.maxReplicas, to: wanted.maxReplicas },
  ])
  const message = `tuned the HPA ${hpa.metadata.name}, which keeps ${wanted.minReplicas} to ${wanted.maxReplicas} replicas`
  await pass.tell({ reason: 'HPAUpdated', message })
}

function writeHpa({ c, tortoise }: Pass, hpa: Hpa, spec: HpaSpec): Promise<Hpa> {
  return patchHpa(c, hpa, (copy) => {
    const { metadata } = copy
    if (isUsersHpa(tortoise, metadata)) {
      metadata.annotations = { ...metadata.annotations, ...recordOriginal(metadata, specOf(copy), spec) }
    }
    copy.spec = spec
  })
}

function patchHpa(c: TortoiseContext, hpa: Hpa, edit: (copy: Hpa) => void): Promise<Hpa> {
  return despiteStatusChanges(
    hpa,
    () => c.get(HorizontalPodAutoscaler, hpa.metadata.name),
    (current) => c.patch<Hpa>(current, edit),
  )
}
