import { type Context, messageOf, mutator, validator } from 'ebbtide'
import { Deployment, HorizontalPodAutoscaler } from 'ebbtide/kinds'
import type { HpaSpec } from '../api/kinds.ts'
import { attachedHpaOf, modeOf, type Tortoise } from '../api/tortoise.ts'
import { configOf, tortoiseSettings } from '../settings.ts'
import { demandOf, replicasToKeep } from '../tortoise/plan/demand.ts'
import { isSameHpa } from '../tortoise/plan/hpa-spec.ts'
import { hasHorizontal } from '../tortoise/plan/pairs.ts'
import { stateOf, wholeSecond } from '../tortoise/plan/state.ts'
import { tuneHpa } from '../tortoise/plan/tune.ts'
import { isTuned, isUsersHpa, recordOriginal } from '../tortoise/plan/user-hpa.ts'
import { OVERRIDE_KINDS, overrideOf } from '../tortoise/read/override.ts'
import { AnyTortoise, findClaimant } from './owner.ts'

/** Keeps a deployment tool that applies its own copy of the HPA from undoing the tuning. */
export const mutateHpa = mutator(HorizontalPodAutoscaler, {
  path: '/mutate-autoscaling-v2-horizontalpodautoscaler',
  onlyBeside: AnyTortoise,
  reads: [AnyTortoise, Deployment, ...OVERRIDE_KINDS],
  settings: tortoiseSettings,
  async mutate(hpa, c) {
    try {
      // The reconciler's own write is already tuned.
      if (!hpa.spec || (await c.isOwnRequest())) return hpa
      const owner = await ownerOf(c, hpa.metadata.name, hpa.spec)
      if (!owner || owner.metadata.deletionTimestamp || modeOf(owner.spec) === 'Off') return hpa
      const [state, config] = [stateOf(owner.status), configOf(c.settings)]
      if (['', 'Initializing'].includes(state.phase) || (await overrideOf(c, config, owner))) return hpa
      const deployment = await c.get(Deployment, hpa.spec.scaleTargetRef.name)
      const running = deployment ? replicasToKeep(demandOf(deployment), c.oldObject?.spec ?? hpa.spec) : 0
      const facts = { spec: owner.spec, config, now: wholeSecond(c.now()), isApplying: true }
      const tuned = tuneHpa(state, facts, hpa.spec, running).hpa
      // Only the reconciler lowers the minimum after an emergency, or each edit would lower it by another step.
      const spec = state.phase === 'BackToNormal' ? { ...hpa.spec, metrics: tuned.metrics } : tuned
      // From the stored object, because a replacement comes without the record.
      const stored = c.oldObject?.metadata ?? { name: hpa.metadata.name }
      const needsRecord = isUsersHpa(owner, stored) && (isTuned(stored) || !isSameHpa(hpa.spec, spec))
      if (!needsRecord) return { ...hpa, spec }
      const annotations = { ...hpa.metadata.annotations, ...recordOriginal(stored, hpa.spec, spec) }
      return { ...hpa, metadata: { ...hpa.metadata, annotations }, spec }
    } catch (error) {
      c.log.warn({ error: messageOf(error) }, 'admitted the HPA as it is')
      return hpa
    }
  },
})

export const validateHpa = validator(HorizontalPodAutoscaler, {
  path: '/validate-autoscaling-v2-horizontalpodautoscaler',
  operations: ['DELETE'],
  onlyBeside: AnyTortoise,
  reads: [AnyTortoise],
  async validate({ metadata: { name }, spec }, c) {
    try {
      const owner = await ownerOf(c, name, spec)
      if (!owner || !needsHpa(owner)) return undefined
      return c.deny(`metadata.name: the Tortoise ${owner.metadata.name} manages ${name}; delete the Tortoise first`)
    } catch (error) {
      return c.deny(`metadata.name: could not tell whether a Tortoise manages ${name}: ${messageOf(error)}`)
    }
  },
})

async function ownerOf(
  c: Pick<Context<typeof Tortoise>, 'list' | 'listMetadata'>,
  name: string | undefined,
  hpa: HpaSpec | undefined,
): Promise<Tortoise | undefined> {
  const { kind, name: target } = hpa?.scaleTargetRef ?? {}
  if (!name || !target || kind !== 'Deployment') return undefined
  const claims = ({ spec, status }: Tortoise): boolean =>
    status?.targets?.horizontalPodAutoscaler === name && spec.targetRefs.scaleTargetRef.name === target
  return (await findClaimant(c, target, claims)).tortoise
}

/** The spec comes first, because the reconciler deletes the HPA before it stores the policy that calls for that. */
function needsHpa({ metadata, spec, status }: Tortoise): boolean {
  if (metadata.deletionTimestamp) return false
  const policy = spec.autoscalingPolicy?.length ? spec.autoscalingPolicy : status?.autoscalingPolicy
  return attachedHpaOf(spec) !== undefined || hasHorizontal(policy)
}
