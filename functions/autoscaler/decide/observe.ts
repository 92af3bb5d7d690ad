import { groupBy } from 'ebbtide'
import { modelKey } from '../config/entries.ts'
import { targetAddress } from '../facts/owners.ts'
import type { ModelReading, Readings } from '../facts/readings.ts'
import { type Evidence, gatherEvidence } from '../facts/samples.ts'
import { isParked } from '../facts/target.ts'
import type { Variant } from '../facts/variant.ts'
import type { NoDecision } from './verdict.ts'

export interface Observed extends Evidence {
  readonly variant: Variant
  /** Set when the variant can have no decision, whatever the analyzer. */
  readonly refusal?: NoDecision
}

/** The active variants that share a namespace and a model id, by name, and what is known of their load. */
export interface Model {
  readonly key: string
  readonly namespace: string
  readonly modelID: string
  readonly members: readonly Observed[]
  readonly reading: ModelReading
}

/** @param variants By model and name. */
export function observeModels(
  variants: readonly Variant[],
  readings: Readings,
  workloads: ReadonlyMap<string, string>,
): Model[] {
  const measured = readings.failure === undefined ? readings : undefined
  const claimants = groupBy(variants, targetAddress)
  const evidenceFor = gatherEvidence(measured?.pods ?? [], workloads)

  function observe(variant: Variant): Observed {
    const refuse = (refusal: NoDecision): Observed => ({ variant, samples: [], gap: refusal.why, refusal })
    const rival = claimants.get(targetAddress(variant))?.find((other) => other !== variant)
    const { kind, name } = variant.target
    if (rival)
      return refuse({ cause: 'config', why: `${rival.name} also names ${kind} ${name}: delete one of the two` })
    if (readings.failure !== undefined) return refuse({ cause: 'prometheus', why: readings.failure })
    const { samples, gap } = evidenceFor(variant)
    return { variant, samples, gap: samples.length > 0 ? (readings.warnings[0] ?? gap) : gap }
  }

  const active = variants.filter(({ target }) => !isParked(target))
  return [...groupBy(active, modelKey)].flatMap(([key, group]) => {
    const [first] = group
    if (!first) return []
    const { namespace, modelID } = first
    return { key, namespace, modelID, members: group.map(observe), reading: measured?.models.get(key) ?? {} }
  })
}

/** Why none of these may shrink. A variant that has no ready replica yet is not missing any data. */
export function gapAmong(members: readonly Observed[]): string | undefined {
  const isLoading = ({ samples, variant: { target } }: Observed): boolean =>
    samples.length === 0 && target.pending === target.current
  return members.find((member) => member.gap !== undefined && !isLoading(member))?.gap
}

export function noSamples({ refusal, gap }: Observed): NoDecision {
  return refusal ?? { cause: 'samples', why: gap ?? 'there are no samples' }
}
