import { type Context, messageOf, state } from 'ebbtide'
import { z } from 'zod'
import { type EntryOf, emptyMemory, MEMORY_SECTIONS, type Memory, type Notes, type Section } from '../decide/memory.ts'

/** The memory of cycles. Each key is `SECTION ID`. */
export const Learned = state('learned', { version: 1, entry: z.unknown() })

/** Always saved, so that a document that has learned nothing can be told from one that is gone. */
const MARKER = 'started'

export interface Recalled {
  readonly memory: Memory
  /** What could not be read. */
  readonly damage: string | undefined
  /** Nothing was stored, as before the first cycle. */
  readonly isNew: boolean
  /** A failure is only logged: it costs one cycle's learning, and must not cost its decisions. */
  save(memory: Memory): Promise<void>
}

export async function recall(c: Pick<Context, 'state' | 'log'>): Promise<Recalled> {
  const memory = emptyMemory()
  const document = await c.state(Learned).catch(messageOf)
  if (typeof document === 'string') return { memory, damage: document, isNew: false, save: async () => {} }

  const damage = [...document.damage]
  for (const [key, value] of document) {
    const [, section = '', id = ''] = /^(\S+) (.*)$/s.exec(key) ?? []
    if (key !== MARKER && !(isSection(section) && restore(memory, section, id, value)))
      damage.push(`the entry ${key} is unreadable`)
  }
  return {
    memory,
    damage: damage[0],
    isNew: !document.has(MARKER),
    async save(next) {
      document.clear()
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

function isSection(name: string): name is Section {
  return Object.hasOwn(MEMORY_SECTIONS, name)
}

function restore<S extends Section>(notes: Notes, section: S, id: string, value: unknown): boolean {
  const parsed = MEMORY_SECTIONS[section].safeParse(value)
  if (parsed.success) notes[section].set(id, parsed.data as EntryOf<S>)
  return parsed.success
}
