import { isDeepStrictEqual } from 'node:util'
import { despiteConflicts, isConflict, mapConcurrently } from 'ebbtide'
import { emitDecided } from '../api/decided.ts'
import { lastDecisionIn, withOutcome, withResolution, withScaleFromZero } from '../api/status.ts'
import { type VA, type VAStatus, VariantAutoscaling } from '../api/variant-autoscaling.ts'
import { changeOf } from '../model/decision.ts'
import type { DecisionStore, Failure, StoreContext } from './decision-store.ts'

const CONCURRENT_WRITES = 16

/** Keeps each decision in the status of its VariantAutoscaling. */
export const statusStore: DecisionStore<VA> = {
  showsReasons: true,
  publishesAtOnce: true,
  lastOf: ({ object }) => lastDecisionIn(object),

  async save(c, updates) {
    const now = c.now()
    const pending = updates.flatMap((update) => {
      const { declaration, resolution, variant, outcome } = update
      const va = declaration.object
      const statusFor = (current: VA): VAStatus =>
        variant && outcome ? withOutcome(current, variant, outcome, now) : withResolution(current, resolution, now)
      const status = statusFor(va)
      const moves = status.desiredOptimizedAlloc?.numReplicas !== lastDecisionIn(va).decided
      return isDeepStrictEqual(status, va.status) ? [] : { update, va, status, statusFor, moves }
    })
    // New decisions first, in case a large fleet runs out of time.
    pending.sort((a, b) => Number(b.moves) - Number(a.moves))
    const failures: Failure[] = []
    const written = await mapConcurrently(pending, CONCURRENT_WRITES, async ({ update, va, status, statusFor }) => {
      const change = update.variant && update.outcome && changeOf(update.variant, update.outcome)
      if (update.variant && change) emitDecided(c, update.variant, change, { recordedIn: va })
      const saved = await c
        .saveStatus(va, status)
        .catch((error: unknown) => (isConflict(error) ? saveOnLatest(c, va, statusFor) : Promise.reject(error)))
        .catch((error: unknown) => void failures.push({ declaration: update.declaration, error }))
      return saved ? [{ update, earlierMessages: va.status?.conditions?.map(({ message }) => message) ?? [] }] : []
    })
    return { saved: written.flat(), failures }
  },

  saveScaleFromZero: (c, { object }, variant, start) =>
    despiteConflicts(async () => {
      const va = await c.get(VariantAutoscaling, object.metadata)
      if (!va) return
      const { decided = 0 } = lastDecisionIn(va)
      // A cycle may have decided on more by now.
      const hasGrown = decided !== variant.decided && decided > start.replicas
      if (hasGrown) return
      emitDecided(c, variant, { ...start, from: 0, to: start.replicas }, { recordedIn: va })
      await c.saveStatus(va, withScaleFromZero(va, variant.target.accelerator, start, c.now()))
    }),
}

/** The `variant` function writes the status too. Its writes leave a decision valid; a new spec or decision does not. */
async function saveOnLatest(c: StoreContext, read: VA, statusFor: (va: VA) => VAStatus): Promise<VA | undefined> {
  const latest = await c.get(VariantAutoscaling, read.metadata)
  const basis = (va: VA): unknown[] => [va.metadata.uid, va.metadata.generation, lastDecisionIn(va)]
  return latest && isDeepStrictEqual(basis(latest), basis(read)) ? c.saveStatus(latest, statusFor(latest)) : undefined
}
