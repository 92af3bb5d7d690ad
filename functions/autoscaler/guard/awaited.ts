import { z } from 'zod'
import { keptWhileInUse, type Learning, type Section } from '../model/memory.ts'
import type { Variant } from '../model/variant.ts'

const Entry = z.object({ since: z.number(), from: z.number() })

/** Since when each variant's decision has been above a spec of `from` replicas, by variant id. */
export const unapplied: Section<z.output<typeof Entry>> = {
  name: 'unapplied',
  schema: Entry,
  carryOver: keptWhileInUse(({ id }) => id),
}

/** A scrape, the metrics adapter and an HPA's sync together take less. */
export const LONGEST_WAIT_MS = 120_000

/** The last decision, if it was to grow and may yet take effect. A decision to shrink is never waited for. */
export function noteAwaited({ id, decided = 0, target }: Variant, { known, notes, now }: Learning): number | undefined {
  if (decided <= target.current || target.specReplicas === 0) return void notes(unapplied).delete(id)
  const before = known(unapplied).get(id)
  const since = before?.from === target.specReplicas ? before.since : now
  notes(unapplied).set(id, { since, from: target.specReplicas })
  return now - since < LONGEST_WAIT_MS ? decided : undefined
}
