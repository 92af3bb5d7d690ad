import { activity } from '../allocate/scale-to-zero.ts'
import { GUARD_SECTIONS } from '../guard/index.ts'
import { entriesOf, type Notes, notesOf, type Section } from '../model/memory.ts'
import { isScaledToZero, type Variant } from '../model/variant.ts'
import { POLICIES } from '../policies/index.ts'
import type { Cycle } from '../policies/policy.ts'
import { gpuPools } from './gpu-pools.ts'
import { lastRequests } from './shadow.ts'
import type { Snapshot } from './snapshot.ts'

const SHARED_SECTIONS: readonly Section[] = [activity, lastRequests, gpuPools, ...GUARD_SECTIONS]

/** Every kind of learned state. */
export const SECTIONS: readonly Section[] = [...SHARED_SECTIONS, ...POLICIES.flatMap(({ learns = [] }) => learns)]

/** Builds the `Cycle` that policies get. What they note in it is the next cycle's learned state. */
export function beginCycle({ variants: fleet, config, memory, now, periodMs, windowMs }: Snapshot): {
  cycle: Cycle
  notes: Notes
} {
  const active = fleet.filter((variant) => !isScaledToZero(variant))
  const carry = (section: Section, own: readonly Variant[]): [string, Map<string, unknown>] => [
    section.name,
    new Map(section.carryOver(entriesOf(section, memory), { now, periodMs, fleet, own })),
  ]
  const carried = [
    ...SHARED_SECTIONS.map((section) => carry(section, active)),
    ...POLICIES.flatMap(({ name, learns = [] }) => {
      const own = active.filter((variant) => config.policyOf(variant) === name)
      return learns.map((section) => carry(section, own))
    }),
  ]
  const known = Object.fromEntries(carried)
  const notes = Object.fromEntries(carried.map(([name, entries]) => [name, new Map(entries)]))
  const instances = new Map<unknown, object>()
  const cycle: Cycle = {
    now,
    periodMs,
    windowMs,
    fleet,
    known: (section) => entriesOf(section, known),
    notes: (section) => notesOf(section, notes),
    shared(type) {
      const found = instances.get(type)
      const instance = found instanceof type ? found : new type(cycle)
      instances.set(type, instance)
      return instance
    },
  }
  return { cycle, notes }
}
