import { z } from 'zod'
import { keptWhileInUse, type Learning, type Section } from '../model/memory.ts'
import type { Variant } from '../model/variant.ts'
import type { Decided } from './rule.ts'

const Entry = z.object({ since: z.number(), from: z.number() })

/** Since when each variant's decision has been above a spec of `from` replicas, by variant id. */
export const unapplied: Section<z.output<typeof Entry>> = {
  name: 'unapplied',
  schema: Entry,
  carryOver: keptWhileInUse(({ id }) => id),
}

/**
 * How long a decision may take to reach the spec. A scrape, the metrics adapter and an HPA's sync together take less.
 */
export const LONGEST_WAIT_MS = 120_000

/** The last decision, if it was to grow and may yet take effect. A decision to shrink is never waited for. */
export function awaitedBy({ id, decided = 0, target }: Variant, { known, now }: Learning): number | undefined {
  if (decided <= target.current || target.specReplicas === 0) return undefined
  const entry = known(unapplied).get(id)
  return entry?.from === target.specReplicas && now - entry.since >= LONGEST_WAIT_MS ? undefined : decided
}

export function noteUnapplied({ declared, variant }: Decided, replicas: number, { known, notes, now }: Learning): void {
  const { id, target } = declared
  const from = target.specReplicas
  // A step within the HPA's tolerance is ignored by design, so it does not count as unapplied.
  const isTolerated =
    replicas - from < (variant.leastStep ?? 1) && replicas - from < variant.max - variant.target.current
  if (replicas <= from || from === 0 || isTolerated) notes(unapplied).delete(id)
  else if (known(unapplied).get(id)?.from !== from) notes(unapplied).set(id, { since: now, from })
}
