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

export function driversAmong(scalers: readonly Scaler[]): (variant: Variant) => readonly Scaler[] {
  const driversOf = driversByAddress(scalers)
  return (variant) => driversOf(targetAddress(variant))
}

/** Finds the HPAs and ScaledObjects that scale a workload. KEDA's own HPA is left out for its ScaledObject. */
export function driversByAddress(scalers: readonly Scaler[]): (address: string) => readonly Scaler[] {
  const byTarget = groupBy(scalers, ({ metadata, spec }) =>
    addressOf(metadata.namespace, spec?.scaleTargetRef?.kind || 'Deployment', spec?.scaleTargetRef?.name ?? ''),
  )
  return (address) => {
    const all = byTarget.get(address) ?? []
    const hasKeda = all.some(({ kind }) => kind === 'ScaledObject')
    return all.filter(({ metadata }) => !hasKeda || controllerOf(metadata)?.kind !== 'ScaledObject')
  }
}
