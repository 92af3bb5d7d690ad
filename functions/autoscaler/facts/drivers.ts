import { controllerOf, groupBy } from 'ebbtide'
import type { Scaler } from './declaration.ts'
import { addressOf, targetAddress } from './owners.ts'
import type { Variant } from './variant.ts'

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
