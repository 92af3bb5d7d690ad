import { z } from 'zod'
import type { Variant } from '../facts/variant.ts'

const time = z.number()
const tokens = z.number().min(0)
const vector = z.tuple([z.number(), z.number(), z.number()])
const parameter = z.number().positive()

/**
 * What cycles learn, by section. Times are milliseconds since the epoch. `at` is when an entry last learned, and
 * `before` is what it held until then, so that a repeated tick can start from the same place as the first.
 */
export const MEMORY_SECTIONS = {
  /** When each hold began, by `namespace/role/modelID`. */
  holds: time,
  /** Since when each model has been active, by `namespace/modelID`. `isZeroed`: the last decision sent it to zero. */
  activity: z.object({ since: time, isZeroed: z.boolean() }),
  /** The tokens in use on replicas that had a queue, by hardware, output length and model. */
  histories: z.object({ at: time, values: z.array(tokens), before: z.array(tokens) }),
  /** The tokens that one replica can hold, by variant id. */
  capacities: z.object({ at: time, subject: z.string(), tokens, before: tokens }),
  /** The queueing parameters and their covariance, by variant id. */
  filters: z.object({ at: time, x: z.tuple([parameter, parameter, parameter]), p: z.tuple([vector, vector, vector]) }),
  /** How fast a variant serves and starts, by variant id. */
  paces: z.object({
    at: time,
    subject: z.string(),
    /** Requests a second that one full replica serves, and how much evidence is behind that. */
    capacity: z.number().min(0),
    weight: z.number().min(0),
    ready: z.number(),
    pending: z.number(),
    /** Since when `ready` has been the same. */
    steadySince: time,
    loadingSince: time.optional(),
    /** Since when replicas have been loading with none becoming ready. */
    waitingSince: time.optional(),
    startupMs: z.number().min(0).optional(),
  }),
  /** Recent arrival rates and the capacity that each called for, by `namespace/role/modelID`. Unbroken from `since`. */
  demands: z.object({
    at: time,
    since: time,
    points: z.array(z.tuple([time, z.number(), z.number()])),
    /** When the rate last changed at a stroke. */
    jumpedAt: time.optional(),
    /** The variance of arrivals from one interval to the next, over that of a Poisson stream. */
    burstiness: z.number().min(0).optional(),
  }),
} as const

export type Section = keyof typeof MEMORY_SECTIONS
export type EntryOf<S extends Section> = z.output<(typeof MEMORY_SECTIONS)[S]>
export type Memory = { readonly [S in Section]: ReadonlyMap<string, EntryOf<S>> }
/** The memory that a cycle is writing. */
export type Notes = { readonly [S in Section]: Map<string, EntryOf<S>> }

export interface Moment {
  readonly now: number
  /** The time between cycles. Each entry learns at most once in it. */
  readonly periodMs: number
}

export const DAY_MS = 86_400_000
const WEEK_MS = 7 * DAY_MS

export function emptyMemory(): Notes {
  return {
    holds: new Map(),
    activity: new Map(),
    histories: new Map(),
    capacities: new Map(),
    filters: new Map(),
    paces: new Map(),
    demands: new Map(),
  }
}

/** Ticks carry no scheduled time. The second test catches a repeat that arrives just after a period's boundary. */
export function hasLearned({ at }: { readonly at: number }, { now, periodMs }: Moment): boolean {
  return Math.floor(at / periodMs) === Math.floor(now / periodMs) || Math.abs(now - at) < periodMs / 2
}

/** What a learned capacity is about. It is void once this changes. */
export function subjectOf({ modelID, target }: Variant): string {
  return `${target.revision}/${modelID}`
}

/** What still holds. Holds and activity are left out: each cycle renews those that go on. */
export function carryOver(memory: Memory, variants: readonly Variant[], now: number): Notes {
  const younger = <Entry extends { at: number }>(entries: ReadonlyMap<string, Entry>, ms: number): Map<string, Entry> =>
    new Map([...entries].filter(([, { at }]) => now - at < ms))
  const capacities = younger(memory.capacities, WEEK_MS)
  const paces = younger(memory.paces, WEEK_MS)
  for (const variant of variants) {
    for (const section of [capacities, paces]) {
      const learned = section.get(variant.id)
      if (learned && learned.subject !== subjectOf(variant)) section.delete(variant.id)
    }
  }
  const [histories, filters] = [younger(memory.histories, DAY_MS), younger(memory.filters, WEEK_MS)]
  return { ...emptyMemory(), capacities, histories, filters, paces, demands: younger(memory.demands, DAY_MS) }
}
