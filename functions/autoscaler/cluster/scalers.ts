import { controllerOf, groupBy, type ObjectOf } from 'ebbtide'
import { HorizontalPodAutoscaler } from 'ebbtide/kinds'
import { ScaledObject } from '../api/kinds.ts'
import { addressOf, targetAddress, type Variant } from '../model/variant.ts'

export const SCALER_KINDS = [HorizontalPodAutoscaler, ScaledObject] as const
export type Scaler = ObjectOf<(typeof SCALER_KINDS)[number]>

export function boundsOf({ spec = {} }: Scaler): { min: number; max: number } {
  if ('maxReplicas' in spec) return { min: spec.minReplicas ?? 1, max: spec.maxReplicas }
  return { min: spec.minReplicaCount ?? 0, max: spec.maxReplicaCount ?? 100 }
}

/** Finds the HPAs and ScaledObjects that scale a variant's workload. KEDA's own HPA is left out for its ScaledObject. */
export function driversAmong(scalers: readonly Scaler[]): (variant: Variant) => readonly Scaler[] {
  const byTarget = groupBy(scalers, ({ metadata, spec }) =>
    addressOf(metadata.namespace, spec?.scaleTargetRef?.kind || 'Deployment', spec?.scaleTargetRef?.name ?? ''),
  )
  return (variant) => {
    const all = byTarget.get(targetAddress(variant)) ?? []
    const hasKeda = all.some(({ kind }) => kind === 'ScaledObject')
    return all.filter(({ metadata }) => !hasKeda || controllerOf(metadata)?.kind !== 'ScaledObject')
  }
}
