import { type Context, messageOf, state } from 'ebbtide'
import { z } from 'zod'
import type { Memory, Section } from '../model/memory.ts'
import { nextTickBy, type Timing } from '../model/timing.ts'

/** What cycles have learned. Each key is `SECTION ID`. */
export const Learned = state('learned', { version: 1, entry: z.unknown() })

/** Always saved, so that a document that has learned nothing can be told from one that is gone. */
const MARKER = 'started'

/** When a cycle last ran, to within `CLOCK_STEP_MS`. */
const CLOCK = 'clock'
const CLOCK_STEP_MS = 3_600_000
/** A stored number above this is a timestamp: it is 1973 in milliseconds, and larger than any other learned value. */
const LEAST_TIME = 1e11
/** Two nodes' clocks may differ by this much, and a repeated tick must still be recognised. */
const SKEW_MS = 5000

/** Timestamps from a clock that was ahead would freeze a model until that time came. */
function withoutFuture(value: unknown, now: number): unknown {
  if (typeof value === 'number') return value > Math.max(now + SKEW_MS, LEAST_TIME) ? now : value
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map((each) => withoutFuture(each, now))
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, withoutFuture(each, now)]))
}

export interface LearnedState {
  readonly memory: Memory
  /** What could not be read. */
  readonly damage: string | undefined
  /** Nothing was stored, as before the first cycle. */
  readonly isNew: boolean
  /**
   * Says whether the document now holds this memory and no more. A failure is only logged: it costs one cycle's
   * learning, and must not cost its decisions.
   */
  save(memory: Memory): Promise<boolean>
}

export async function loadLearned(
  c: Pick<Context, 'state' | 'log' | 'now'>,
  sections: readonly Section[],
  timing: Timing,
): Promise<LearnedState> {
  const document = await c.state(Learned).catch(messageOf)
  if (typeof document === 'string') return { memory: {}, damage: document, isNew: false, save: async () => false }

  const loaded = new Map(sections.map(({ name, schema }) => [name, { schema, entries: new Map<string, unknown>() }]))
  const damage = [...document.damage]
  const ours: string[] = []
  const now = c.now().getTime()
  const clock = Number(document.get(CLOCK))
  const sinceClock = now - clock
  // A long period, or a pause for the night, is no jump: the schedule had no tick in it.
  const hasJumped = sinceClock > 2 * CLOCK_STEP_MS && now - nextTickBy(timing, clock + CLOCK_STEP_MS) > CLOCK_STEP_MS
  for (const [key, value] of document) {
    const [, name = '', id = ''] = /^(\S+) (.*)$/s.exec(key) ?? []
    const section = loaded.get(name)
    // A section that this release does not know may be a later one's, and is left as it is.
    if (!section) continue
    ours.push(key)
    const parsed = section.schema.safeParse(withoutFuture(value, now))
    if (parsed.success) section.entries.set(id, parsed.data)
    else damage.push(`the entry ${key} is unreadable`)
  }
  return {
    memory: Object.fromEntries([...loaded].map(([name, { entries }]) => [name, entries])),
    damage: damage[0],
    isNew: !document.has(MARKER),
    async save(next) {
      document.set(MARKER, true)
      if (!(sinceClock >= -SKEW_MS && sinceClock < CLOCK_STEP_MS)) document.set(CLOCK, now)
      // After a jump of the clock everything seems to have expired. Only the next cycle can tell that from a long stop.
      if (!hasJumped) for (const key of ours) document.delete(key)
      for (const [section, entries] of Object.entries(next)) {
        for (const [id, value] of entries)
          if (!document.has(`${section} ${id}`)) document.set(`${section} ${id}`, value)
      }
      try {
        await document.save()
        return !hasJumped || ours.length === 0
      } catch (error) {
        c.log.warn({ error: messageOf(error) }, 'could not save what was learned')
        return false
      }
    },
  }
}
