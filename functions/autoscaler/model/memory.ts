import type { z } from 'zod'
import { idInKey, type Variant } from './variant.ts'

/** What cycles have learned: entries by section name and id. Times are milliseconds since the epoch. */
export type Memory = Readonly<Record<string, ReadonlyMap<string, unknown>>>
/** The memory that a cycle is writing. */
export type Notes = Readonly<Record<string, Map<string, unknown>>>

export interface Tick {
  readonly now: number
  /** The time between cycles, pauses of the schedule aside. Each entry learns at most once in it. */
  readonly periodMs: number
  /** The time over which peaks and rates are taken. */
  readonly windowMs: number
}

/** A cycle's view of the learned state. */
export interface Learning extends Tick {
  /** A section's entries as this cycle found them. */
  known<Entry>(section: Section<Entry>): ReadonlyMap<string, Entry>
  /** The entries that the next cycle will find. They start as a copy of those known. */
  notes<Entry>(section: Section<Entry>): Map<string, Entry>
}

/** What a section needs in order to tell which of its entries are still valid. */
export interface Present extends Pick<Tick, 'now' | 'periodMs'> {
  /** Every variant, also those scaled to zero. */
  readonly fleet: readonly Variant[]
  /** The active variants of the policy that owns the section. */
  readonly own: readonly Variant[]
}

/** One kind of learned state. Its name and schema are part of a stored format. */
export interface Section<Entry = unknown> {
  /** One word, which no other section has. */
  readonly name: string
  readonly schema: z.ZodType<Entry>
  /** The entries that a cycle starts from. The others are forgotten. */
  carryOver(entries: ReadonlyMap<string, Entry>, present: Present): Iterable<readonly [id: string, entry: Entry]>
}

export const DAY_MS = 86_400_000
export const WEEK_MS = 7 * DAY_MS
const MISSED_CYCLES = 3

/** Entries are checked against their section's schema when they are loaded, which is what makes the cast safe. */
export function entriesOf<Entry>({ name }: Section<Entry>, memory: Memory): ReadonlyMap<string, Entry> {
  return (memory[name] ?? new Map()) as ReadonlyMap<string, Entry>
}

export function notesOf<Entry>({ name }: Section<Entry>, notes: Notes): Map<string, Entry> {
  const entries = notes[name]
  if (!entries) throw new Error(`the section ${name} is not among those that a policy says it learns`)
  return entries as Map<string, Entry>
}

/**
 * Whether an entry was already updated in this period. Ticks carry no scheduled time, so the second test catches a
 * repeat just after a period's boundary.
 */
export function hasLearned({ at }: { readonly at: number }, { now, periodMs }: Tick): boolean {
  return Math.floor(at / periodMs) === Math.floor(now / periodMs) || Math.abs(now - at) < periodMs / 2
}

/** Whether cycles have run since an entry was updated. Nobody watched the load through an outage, or a pause for the night. */
export function isWatchedSince(at: number, { now, periodMs }: Pick<Tick, 'now' | 'periodMs'>): boolean {
  return now - at <= MISSED_CYCLES * periodMs
}

/** Identifies what a capacity was learned for. The capacity is discarded once this changes. */
export function subjectOf({ modelID, target }: Variant): string {
  return `${target.revision}/${idInKey(modelID)}`
}

/** Carries an entry over for as long as a variant has its key. */
export function keptWhileInUse<Entry>(keyOf: (variant: Variant) => string): Section<Entry>['carryOver'] {
  return (entries, { own }) => {
    const keys = new Set(entries.size > 0 ? own.map(keyOf) : [])
    return [...entries].filter(([key]) => keys.has(key))
  }
}

/** Carries an entry over until it has learned nothing for this long, and has had a few cycles in which to learn. */
export function keptFor<Entry extends { readonly at: number }>(ms: number): Section<Entry>['carryOver'] {
  return (entries, present) => [...entries].filter(([, { at }]) => present.now - at < ms || isWatchedSince(at, present))
}

/** As `keptFor`, for entries by variant id, which also end when their variant's Pod template or model changes. */
export function keptWhileUnchanged<Entry extends { readonly at: number; readonly subject: string }>(
  ms: number,
): Section<Entry>['carryOver'] {
  return (entries, present) => {
    const kept = new Map(keptFor<Entry>(ms)(entries, present))
    for (const variant of present.fleet) {
      const learned = kept.get(variant.id)
      if (learned && learned.subject !== subjectOf(variant)) kept.delete(variant.id)
    }
    return kept
  }
}
