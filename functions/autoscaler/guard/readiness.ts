import { z } from 'zod'
import { keptWhileInUse, type Learning, type Section } from '../model/memory.ts'
import type { Sample } from '../model/sample.ts'
import { sum } from '../model/sum.ts'
import { readyIn, roleKey, type Variant } from '../model/variant.ts'

const Entry = z.object({
  ready: z.number(),
  /** The ready count from before a loss of replicas, until they have been replaced. */
  had: z.number().optional(),
  isDisturbed: z.literal(true).optional(),
  calmSince: z.number().optional(),
  roseAt: z.number().optional(),
  isBlind: z.literal(true).optional(),
  undercountedSince: z.number().optional(),
})

/** How each role's ready replicas have come and gone, by `namespace/role/modelID`. */
export const readyCounts: Section<z.output<typeof Entry>> = {
  name: 'readyCounts',
  schema: Entry,
  carryOver: keptWhileInUse(roleKey),
}

export interface Readiness {
  readonly ready: number
  /** Pods are being replaced, or the metrics still show it. They then say little about the load. */
  readonly isDisturbed: boolean
  /** A replica became ready within the window. */
  readonly hasNewReplica: boolean
  /** Rates miss a part of the window: a replica has come or gone, or there was a time with no scrapes. */
  readonly isUndercounted: boolean
  /** A ready replica has no samples, or has had only one scrape since it had none. */
  readonly isBlind: boolean
}

/** One window to work off the backlog, and one for its peak to leave the metrics. */
const SETTLING_WINDOWS = 2

export function undisturbed(variants: readonly Variant[]): Readiness {
  const ready = sum(variants, ({ target }) => readyIn(target))
  return { ready, isDisturbed: false, hasNewReplica: false, isUndercounted: false, isBlind: false }
}

export function noteReadiness(
  key: string,
  variants: readonly Variant[],
  samples: readonly Sample[],
  { known, notes, now, windowMs }: Learning,
): Readiness {
  const before = known(readyCounts).get(key)
  const ready = sum(variants, ({ target }) => readyIn(target))
  const had = Math.min(
    before?.had ?? before?.ready ?? 0,
    sum(variants, ({ target }) => target.current),
  )
  const isDisturbed = ready < had || variants.some(({ target }) => target.isRollingOut)
  const within = (windows: number, at: number | undefined): number | undefined =>
    at !== undefined && now - at < windows * windowMs ? at : undefined
  const settling = isDisturbed ? undefined : within(SETTLING_WINDOWS, before?.isDisturbed ? now : before?.calmSince)
  // A backlog that takes longer to work off still needs a window after that, for its peak to leave the metrics.
  const isDraining = samples.some(({ waiting = 0 }) => waiting > 0) && sum(samples, ({ growth = 0 }) => growth) < 0
  const calmSince = settling !== undefined && isDraining ? Math.max(settling, now - windowMs) : settling
  const roseAt = within(1, before && ready > before.ready ? now : before?.roseAt)
  // One scrape gives no rate, and no peak either.
  const hasOneScrape = samples.some(({ growth }) => growth === undefined)
  const isBlind = samples.length < ready || (before?.isBlind && hasOneScrape) || undefined
  const hasMissed = before && (ready !== before.ready || (before.isBlind && !isBlind))
  const undercountedSince = within(1, hasMissed ? now : before?.undercountedSince)
  notes(readyCounts).set(key, {
    ready,
    had: ready < had ? had : undefined,
    isDisturbed: isDisturbed || undefined,
    calmSince,
    roseAt,
    isBlind,
    undercountedSince,
  })
  return {
    ready,
    isDisturbed: isDisturbed || calmSince !== undefined,
    hasNewReplica: roseAt !== undefined,
    isBlind: isBlind === true,
    isUndercounted: undercountedSince !== undefined,
  }
}
