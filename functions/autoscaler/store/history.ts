import { type Context, despiteConflicts, state } from 'ebbtide'
import { z } from 'zod'
import { DAY_MS } from '../model/memory.ts'
import { MODES } from '../model/variant.ts'

const Entry = z.object({
  at: z.number(),
  /** Of the ModelAutoscaler, so that a successor of the same name does not show its decisions. */
  uid: z.string(),
  variant: z.string(),
  mode: z.enum(MODES),
  from: z.int(),
  to: z.int(),
  reason: z.string(),
  message: z.string(),
  figures: z.record(z.string(), z.number()),
})
export type HistoryEntry = z.output<typeof Entry>

/** One document for each ModelAutoscaler, so that a decision costs the same whatever the size of the fleet. */
export const History = state('history', { version: 1, entry: Entry, keyed: true })

/** More than one for every cycle of a day, at the usual interval. */
const MOST_ENTRIES = 3000

type Reader = Pick<Context, 'state'>
type Named = { readonly namespace?: string | undefined; readonly name: string }

const keyOf = ({ namespace, name }: Named): string => `${namespace}/${name}`

/** Oldest first. Entries outlast their day until the next one is added. */
export async function readHistory(c: Reader, model: Named & { readonly uid: string }): Promise<HistoryEntry[]> {
  const document = await c.state(History, keyOf(model))
  return [...document.values()].filter(({ uid }) => uid === model.uid).sort((a, b) => a.at - b.at)
}

export async function addToHistory(c: Reader, model: Named, entries: readonly HistoryEntry[]): Promise<void> {
  const [latest] = entries
  if (!latest) return
  await despiteConflicts(async () => {
    const document = await c.state(History, keyOf(model))
    for (const entry of entries) document.set(`${entry.at} ${entry.variant}`, entry)
    const newestFirst = [...document].sort(([, a], [, b]) => b.at - a.at)
    for (const [index, [key, { at, uid }]] of newestFirst.entries())
      if (index >= MOST_ENTRIES || latest.at - at > DAY_MS || uid !== latest.uid) document.delete(key)
    await document.save()
  })
}

export async function forgetHistory(c: Reader, model: Named): Promise<void> {
  const document = await c.state(History, keyOf(model))
  document.clear()
  await document.save()
}
