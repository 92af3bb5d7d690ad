import { groupBy, messageOf } from 'ebbtide'
import type { Config } from '../config/config.ts'
import type { Readings } from '../facts/readings.ts'
import { gatherEvidence, targetAddress } from '../facts/samples.ts'
import { isParked } from '../facts/target.ts'
import type { Variant } from '../facts/variant.ts'
import { type Observed, stepRole } from './step-role.ts'
import type { NoDecision, Verdict } from './verdict.ts'

/** Everything that one cycle decides from. */
export interface Snapshot {
  readonly variants: readonly Variant[]
  readonly config: Config
  readonly readings: Readings
  /** Each pod's workload, by `namespace/pod`. */
  readonly workloads: ReadonlyMap<string, string>
  /** When each hold began, by `namespace/role/modelID`. */
  readonly holds: ReadonlyMap<string, number>
  readonly now: number
}

export interface Cycle {
  /** By variant id, for each active variant. */
  readonly verdicts: Map<string, Verdict>
  readonly holds: Map<string, number>
}

const holdId = ({ namespace, target, modelID }: Variant): string => `${namespace}/${target.role}/${modelID}`

export function decideCycle({ variants, config, readings, workloads, holds, now }: Snapshot): Cycle {
  const cycle: Cycle = { verdicts: new Map(), holds: new Map() }
  const claimants = groupBy(variants, targetAddress)
  const evidenceFor = gatherEvidence(readings.failure === undefined ? readings.pods : [], workloads)

  function observe(variant: Variant): Observed | NoDecision {
    const rival = claimants.get(targetAddress(variant))?.find((other) => other !== variant)
    if (rival)
      return {
        cause: 'config',
        why: `${rival.name} also names ${variant.target.kind} ${variant.target.name}: delete one of the two`,
      }
    if (readings.failure !== undefined) return { cause: 'prometheus', why: readings.failure }
    const { samples, gap } = evidenceFor(variant)
    if (samples.length === 0) return { cause: 'samples', why: gap ?? 'there are no samples' }
    const [warning] = readings.warnings
    return { variant, samples, gap: warning === undefined ? gap : `Prometheus warned: ${warning}` }
  }

  for (const [id, group] of groupBy(
    variants.filter(({ target }) => !isParked(target)),
    holdId,
  )) {
    const observed: Observed[] = []
    for (const variant of group) {
      const result = observe(variant)
      if ('variant' in result) observed.push(result)
      else cycle.verdicts.set(variant.id, result)
    }
    const [first] = observed
    if (!first) {
      // An outage neither ends a hold nor starts one.
      const since = holds.get(id)
      if (since !== undefined) cycle.holds.set(id, since)
      continue
    }
    const giveAll = (verdictOf: (variant: Variant) => Verdict | undefined): void => {
      for (const { variant } of observed)
        cycle.verdicts.set(variant.id, verdictOf(variant) ?? { cause: 'analyzer', why: 'no target' })
    }
    const thresholds = config.saturation(first.variant)
    if (typeof thresholds === 'string') {
      giveAll(() => ({ cause: 'config', why: thresholds }))
      continue
    }
    try {
      const { decisions, heldSince } = stepRole(thresholds, observed, holds.get(id), now)
      giveAll(({ name }) => decisions.get(name))
      if (heldSince !== undefined) cycle.holds.set(id, heldSince)
    } catch (error) {
      giveAll(() => ({ cause: 'analyzer', why: messageOf(error) }))
    }
  }
  return cycle
}
