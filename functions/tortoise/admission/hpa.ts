import { type Context, messageOf, mutator, validator } from 'ebbtide'
import { HorizontalPodAutoscaler } from 'ebbtide/kinds'
import { hasHorizontal } from '../decide/pairs.ts'
import { stateOf, wholeSecond } from '../decide/state.ts'
import { tuneHpa } from '../decide/tune.ts'
import { OVERRIDE_KINDS, overrideOf } from '../override.ts'
import { configOf, tortoiseSettings } from '../settings.ts'
import { attachedHpaOf, modeOf, type Tortoise } from '../tortoise.ts'
import { AnyTortoise, firstClaiming } from './owner.ts'

/** Keeps a deployment tool that applies its own copy of the HPA from undoing the tuning. */
export const mutateHpa = mutator(HorizontalPodAutoscaler, {
  path: '/mutate-autoscaling-v2-horizontalpodautoscaler',
  reads: [AnyTortoise, ...OVERRIDE_KINDS],
  settings: tortoiseSettings,
  async mutate(hpa, c) {
    try {
      // The reconciler's write has taken its step already.
      if (!hpa.spec || (await c.isOwnRequest())) return hpa
      const owner = await ownerOf(c, hpa.metadata.name)
      if (!owner || modeOf(owner.spec) === 'Off') return hpa
      const [state, config] = [stateOf(owner.status), configOf(c.settings)]
      if (['', 'Initializing'].includes(state.phase) || (await overrideOf(c, config, owner))) return hpa
      const tuned = tuneHpa(state, { spec: owner.spec, config, now: wholeSecond(c.now()), isApplying: true }, hpa.spec)
      // Only the reconciler winds down, or each edit would add a step.
      return { ...hpa, spec: state.phase === 'BackToNormal' ? { ...hpa.spec, metrics: tuned.hpa.metrics } : tuned.hpa }
    } catch (error) {
      c.log.warn({ error: messageOf(error) }, 'admitted the HPA as it is')
      return hpa
    }
  },
})

export const validateHpa = validator(HorizontalPodAutoscaler, {
  path: '/validate-autoscaling-v2-horizontalpodautoscaler',
  operations: ['DELETE'],
  reads: [AnyTortoise],
  async validate({ metadata: { name } }, c) {
    try {
      const owner = await ownerOf(c, name)
      if (!owner || !needsHpa(owner)) return undefined
      return c.deny(`metadata.name: the Tortoise ${owner.metadata.name} manages ${name}; delete the Tortoise first`)
    } catch (error) {
      return c.deny(`metadata.name: could not tell whether a Tortoise manages ${name}: ${messageOf(error)}`)
    }
  },
})

async function ownerOf(c: Pick<Context<typeof Tortoise>, 'list'>, name = ''): Promise<Tortoise | undefined> {
  if (name === '') return undefined
  return firstClaiming(await c.list(AnyTortoise), ({ status }) => status?.targets?.horizontalPodAutoscaler === name)
}

/** The spec comes first, because the reconciler deletes the HPA before it stores the policy that calls for that. */
function needsHpa({ metadata, spec, status }: Tortoise): boolean {
  if (metadata.deletionTimestamp) return false
  const policy = spec.autoscalingPolicy?.length ? spec.autoscalingPolicy : status?.autoscalingPolicy
  return attachedHpaOf(spec) !== undefined || hasHorizontal(policy)
}
