import { z } from 'zod'
import { PermanentError } from '../../api/outcome.ts'

const Place = z.object({
  kind: z.string(),
  /** Set by an installation that may list only in single namespaces. */
  namespace: z.string().optional(),
})
/** Where to list for children. */
export type Place = z.output<typeof Place>

const ChildRecord = z.discriminatedUnion('version', [
  z.object({ version: z.literal(1), children: z.array(Place.extend({ name: z.string() })) }),
  z.object({ version: z.literal(2), kinds: z.array(Place) }),
])
/** What a parent knows of its children in other namespaces. Version 1 names each, and version 2 finds them by a label. */
export type ChildRecord = z.output<typeof ChildRecord>

export function parseChildRecord(annotation: string, text: string | undefined): ChildRecord {
  try {
    return text === undefined ? { version: 2, kinds: [] } : ChildRecord.parse(JSON.parse(text))
  } catch {
    const message = `the annotation ${annotation} is unreadable: restore it, or remove it to forget those children`
    throw new PermanentError('InvalidChildRecord', message)
  }
}

/** `null` removes the annotation. */
export function formatChildRecord(kinds: readonly Place[]): string | null {
  return kinds.length > 0 ? JSON.stringify({ version: 2, kinds }) : null
}
