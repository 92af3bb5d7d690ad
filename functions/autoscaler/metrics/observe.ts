import { groupBy } from 'ebbtide'
import { reasons } from '../model/reason.ts'
import type { ObservedModel, ObservedVariant, Readings } from '../model/sample.ts'
import type { ServedVariant } from '../model/server.ts'
import { claimOf, isScaledToZero, modelKey } from '../model/variant.ts'
import { type Owners, sampler } from './samples.ts'

const because = reasons({
  SharedWorkload: ({ rival, kind, name }: { rival: string; kind: string; name: string }) =>
    `${rival} also names ${kind} ${name}: delete one of the two`,
  QueryFailed: ({ error }: { error: string }) => error,
  PartialAnswer: ({ warning }: { warning: string }) => warning,
})

interface Observable extends Owners {
  /** By model and name. */
  readonly variants: readonly ServedVariant[]
  readonly readings: Readings
}

/** Groups the active variants by model, and gives each what Prometheus says of it. */
export function observeModels({ variants, readings, ...owners }: Observable): ObservedModel[] {
  const measured = readings.failure === undefined ? readings : undefined
  const claimants = groupBy(variants, claimOf)
  const sample = sampler(measured?.pods ?? [], owners)
  const warned = measured?.warnings.length
    ? because.PartialAnswer({ warning: measured.warnings.join('; ') })
    : undefined

  function observe(variant: ServedVariant): ObservedVariant {
    const rival = claimants.get(claimOf(variant))?.find((other) => other !== variant)
    const { kind, name } = variant.target
    if (rival)
      return {
        variant,
        samples: [],
        readings: [],
        refusal: 'config',
        gap: because.SharedWorkload({ rival: rival.name, kind, name }),
      }
    if (readings.failure !== undefined)
      return {
        variant,
        samples: [],
        readings: [],
        refusal: 'prometheus',
        gap: because.QueryFailed({ error: readings.failure }),
      }
    const observed = sample(variant)
    return warned && observed.samples.length > 0 ? { ...observed, gap: warned } : observed
  }

  const active = variants.filter((variant) => !isScaledToZero(variant))
  return [...groupBy(active, modelKey)].flatMap(([key, group]) => {
    const [first] = group
    if (!first) return []
    const { namespace, modelID } = first
    return { namespace, modelID, members: group.map(observe), reading: measured?.models.get(key) ?? {} }
  })
}
