import { HorizontalPodAutoscaler } from 'ebbtide/kinds'
import { isSameHpa, newHpa, pinned, withMetricsFor } from '../decide/hpa-spec.ts'
import { hasHorizontal, withPairPhase } from '../decide/pairs.ts'
import { tuneHpa, withHouseRules } from '../decide/tune.ts'
import type { Hpa, HpaSpec } from '../kinds.ts'
import { attachedHpaOf } from '../tortoise.ts'
import { despiteStatusChanges, type Pass } from './pass.ts'
import { countChanges } from './report.ts'

export function specOf({ metadata, spec }: Hpa): HpaSpec {
  if (spec) return spec
  throw new Error(`the HorizontalPodAutoscaler ${metadata.name} has no spec`)
}

export async function recordedHpa({ c, state }: Pick<Pass, 'c' | 'state'>): Promise<Hpa | undefined> {
  const name = state.targets.horizontalPodAutoscaler
  return name ? c.get(HorizontalPodAutoscaler, name) : undefined
}

const ownHpaName = ({ tortoise }: Pass): string => `tortoise-hpa-${tortoise.metadata.name}`

function record(pass: Pass, hpa: Hpa): Hpa {
  pass.state = { ...pass.state, targets: { ...pass.state.targets, horizontalPodAutoscaler: hpa.metadata.name } }
  return hpa
}

/** Records the attached HPA, or else makes one if a pair needs it. One that an earlier Tortoise left is adopted. */
export async function ensureHpa(pass: Pass, attached: Hpa | undefined): Promise<Hpa | undefined> {
  const { c, facts } = pass
  if (attached) return record(pass, attached)
  if (!hasHorizontal(pass.state.policy)) return undefined
  const name = ownHpaName(pass)
  const leftover = await c.get(HorizontalPodAutoscaler, name)
  if (leftover) return record(pass, leftover)
  const { hpa: spec, added } = withMetricsFor(pass.state.policy, newHpa(facts))
  const created = await c.create(HorizontalPodAutoscaler, { metadata: { name }, spec })
  pass.state = withPairPhase(pass.state, added, 'GatheringData', facts.now)
  await pass.tell({ reason: 'HPACreated', message: `created the HPA ${name}` })
  return record(pass, created)
}

/** Makes the HPA's metrics follow the policy. Returns the HPA if a pair needs it. */
export async function syncHpa(pass: Pass, attached: Hpa | undefined, replicas: number): Promise<Hpa | undefined> {
  const { facts } = pass
  if (!hasHorizontal(pass.state.policy)) return void (await retireHpa(pass, attached, replicas))
  const hpa = attached ? record(pass, attached) : await recordedHpa(pass)
  if (!hpa) return ensureHpa(pass, attached)
  const { hpa: synced, added } = withMetricsFor(pass.state.policy, specOf(hpa))
  const isAstray =
    hpa.metadata.name === ownHpaName(pass) &&
    !attachedHpaOf(facts.spec) &&
    synced.scaleTargetRef.name !== facts.spec.targetRefs.scaleTargetRef.name
  const wanted = isAstray ? { ...synced, scaleTargetRef: newHpa(facts).scaleTargetRef } : synced
  if (isSameHpa(specOf(hpa), wanted)) return hpa
  const stored = await writeHpa(pass, hpa, wanted)
  pass.state = withPairPhase(pass.state, added, 'GatheringData', facts.now)
  await pass.tell({
    reason: 'HPAUpdated',
    message: `the metrics of the HPA ${hpa.metadata.name} now follow the policy`,
  })
  return stored
}

async function retireHpa(pass: Pass, attached: Hpa | undefined, replicas: number): Promise<void> {
  const why = 'as no resource is scaled horizontally'
  if (attached) {
    const wanted = pinned(specOf(attached), replicas)
    if (isSameHpa(specOf(attached), wanted)) return
    await writeHpa(pass, attached, wanted)
    const message = `pinned the HPA ${attached.metadata.name} at ${wanted.maxReplicas} replicas, ${why}`
    return pass.tell({ reason: 'HPADisabled', message })
  }
  const hpa = pass.facts.spec.deletionPolicy === 'DeleteAll' ? await recordedHpa(pass) : undefined
  if (!hpa || hpa.metadata.deletionTimestamp) return
  await pass.c.delete(hpa)
  await pass.tell({ reason: 'HPADeleted', message: `deleted the HPA ${hpa.metadata.name}, ${why}` })
}

export async function applyToHpa(pass: Pass, hpa: Hpa): Promise<void> {
  const found = specOf(hpa)
  const tuned = tuneHpa(pass.state, pass.facts, found)
  const wanted = withHouseRules(tuned.hpa, pass.facts)
  if (!pass.facts.isApplying || isSameHpa(found, wanted)) {
    pass.state = tuned.state
    return
  }
  // Stored first: a rival pass then loses before it takes a step too, and a crash cannot repeat this one.
  await pass.store(tuned.state)
  pass.hpa = { found: hpa, left: await writeHpa(pass, hpa, wanted) }
  pass.state = tuned.state
  countChanges(pass, [
    { from: found.minReplicas ?? 1, to: wanted.minReplicas ?? 1 },
    { from: found.maxReplicas, to: wanted.maxReplicas },
  ])
  const message = `tuned the HPA ${hpa.metadata.name}, which keeps ${wanted.minReplicas} to ${wanted.maxReplicas} replicas`
  await pass.tell({ reason: 'HPAUpdated', message })
}

function writeHpa({ c }: Pass, hpa: Hpa, { behavior, ...spec }: HpaSpec): Promise<Hpa> {
  // In a merge patch, only null removes a window that is no longer wanted.
  const window = behavior?.scaleDown?.stabilizationWindowSeconds ?? null
  const scaleDown = { ...behavior?.scaleDown, stabilizationWindowSeconds: window }
  return despiteStatusChanges(
    hpa,
    () => c.get(HorizontalPodAutoscaler, hpa.metadata.name),
    (current) => c.patch<Hpa>(current, { spec: { ...spec, behavior: behavior && { ...behavior, scaleDown } } }),
  )
}
