import { attachedHpaOf, modeOf, type Spec, type Tortoise } from '../../api/tortoise.ts'
import { entryFor, hasHorizontal } from './pairs.ts'

/** @param containers Those of the target, if it could be read. */
export function withDefaults(spec: Spec, containers: readonly string[] | undefined): Spec {
  const defaulted: Spec = { ...spec, updateMode: modeOf(spec), deletionPolicy: spec.deletionPolicy ?? 'NoDelete' }
  const given = spec.autoscalingPolicy
  if (!given?.length || !containers) return defaulted
  const missing = containers
    .filter((name) => !entryFor(given, name))
    .map((name) => ({ containerName: name, policy: {} }))
  const autoscalingPolicy = [...given, ...missing].map(({ containerName, policy }) => ({
    containerName,
    policy: { cpu: 'Off' as const, memory: 'Off' as const, ...policy },
  }))
  return { ...defaulted, autoscalingPolicy }
}

/* Each of these gives the reason to refuse a spec, starting with the field at fault. */

export function faultInTarget({ targetRefs: { scaleTargetRef } }: Spec): string | undefined {
  if (scaleTargetRef.kind !== 'Deployment') return 'spec.targetRefs.scaleTargetRef.kind: only Deployment is supported'
  return scaleTargetRef.name === '' ? 'spec.targetRefs.scaleTargetRef.name: must not be empty' : undefined
}

export function faultInNew(spec: Spec, containers: readonly string[]): string | undefined {
  const stranger = spec.autoscalingPolicy?.find(({ containerName }) => !containers.includes(containerName))
  if (!stranger) return faultInMode(spec, '')
  return `spec.autoscalingPolicy: the Deployment has no container "${stranger.containerName}", only ${containers.join(', ')}`
}

export function faultInUpdate(spec: Spec, old: Tortoise): string | undefined {
  const fault = faultInTarget(spec) ?? faultInMode(spec, old.status?.tortoisePhase ?? '')
  // An object that was stored without a spec has no immutable fields to compare.
  if (fault || !old.spec) return fault
  for (const field of ['name', 'kind'] as const) {
    if (spec.targetRefs.scaleTargetRef[field] !== old.spec.targetRefs.scaleTargetRef[field]) {
      return `spec.targetRefs.scaleTargetRef.${field}: cannot be changed; make another Tortoise`
    }
  }
  const [attached, recorded] = [attachedHpaOf(spec), old.status?.targets?.horizontalPodAutoscaler]
  if (attached && recorded && attached !== attachedHpaOf(old.spec) && attached !== recorded) {
    return `spec.targetRefs.horizontalPodAutoscalerName: can only be removed, or set to ${recorded}, which this Tortoise manages`
  }
  const hasNoHpa = !recorded && !attached && modeOf(old.spec) === 'Off'
  if (hasNoHpa || !hasHorizontal(old.spec.autoscalingPolicy) || hasHorizontal(spec.autoscalingPolicy)) return undefined
  const problem = 'spec.autoscalingPolicy: without a Horizontal resource the HPA would be left running'
  if (spec.deletionPolicy !== 'DeleteAll') return `${problem}; set spec.deletionPolicy to DeleteAll`
  return attached && `${problem}; remove spec.targetRefs.horizontalPodAutoscalerName`
}

function faultInMode(spec: Spec, phase: string): string | undefined {
  if (modeOf(spec) !== 'Emergency' || ['Working', 'Emergency', 'BackToNormal'].includes(phase)) return undefined
  return `spec.updateMode: Emergency needs a Tortoise that has reached the phase Working, and this one is ${phase || 'new'}`
}
