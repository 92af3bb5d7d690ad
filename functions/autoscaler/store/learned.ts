import { type Context, messageOf, state } from 'ebbtide'
import { z } from 'zod'
import type { Memory, Section } from '../model/memory.ts'

/** What cycles have learned. Each key is `SECTION ID`. */
export const Learned = state('learned', { version: 1, entry: z.unknown() })

/** Always saved, so that a document that has learned nothing can be told from one that is gone. */
const MARKER = 'started'

export interface LearnedState {
  readonly memory: Memory
  /** What could not be read. */
  readonly damage: string | undefined
  /** Nothing was stored, as before the first cycle. */
  readonly isNew: boolean
  /** A failure is only logged: it costs one cycle's learning, and must not cost its decisions. */
  save(memory: Memory): Promise<void>
}

export async function loadLearned(
  c: Pick<Context, 'state' | 'log'>,
  sections: readonly Section[],
): Promise<LearnedState> {
  const document = await c.state(Learned).catch(messageOf)
  if (typeof document === 'string') return { memory: {}, damage: document, isNew: false, save: async () => {} }

  const loaded = new Map(sections.map(({ name, schema }) => [name, { schema, entries: new Map<string, unknown>() }]))
  const damage = [...document.damage]
  const ours: string[] = []
  for (const [key, value] of document) {
    const [, name = '', id = ''] = /^(\S+) (.*)$/s.exec(key) ?? []
    const section = loaded.get(name)
    // A section that this release does not know may be a later one's, and is left as it is.
    if (!section) continue
    ours.push(key)
    const parsed = section.schema.safeParse(value)
    if (parsed.success) section.entries.set(id, parsed.data)
    else damage.push(`the entry ${key} is unreadable`)
  }
  return {
    memory: Object.fromEntries([...loaded].map(([name, { entries }]) => [name, entries])),
    damage: damage[0],
    isNew: !document.has(MARKER),
    async save(next) {
      for (const key of ours) document.delete(key)
      document.set(MARKER, true)
      for (const [section, entries] of Object.entries(next)) {
        for (const [id, value] of entries) document.set(`${section} ${id}`, value)
      }
      await document
        .save()
        .catch((error: unknown) => c.log.warn({ error: messageOf(error) }, 'could not save what was learned'))
    },
  }
}
