import { isDeepStrictEqual } from 'node:util'
import { type Context, despiteConflicts, state } from 'ebbtide'
import { z } from 'zod'
import { emitDecided } from '../api/decided.ts'
import { type Change, changeOf, replicasToStore } from '../model/decision.ts'
import type { Result } from '../model/result.ts'
import type { Declaration, Variant } from '../model/variant.ts'
import type { DecisionStore, Failure, StoreContext } from './decision-store.ts'

const Entry = z.object({
  /** Of the declaring object, so that a successor of the same name starts undecided. */
  uid: z.string(),
  decided: z.int().min(0).optional(),
  isMeasured: z.boolean(),
  isShortOfGpus: z.literal(true).optional(),
  isShortOfCapacity: z.literal(true).optional(),
  /** The warnings' messages, so that an Event is recorded only when they change. */
  warnings: z.string().optional(),
  /** The reason in words, so that an Event is recorded only when it changes. */
  why: z.string(),
})
type Entry = z.output<typeof Entry>

/** By variant id, the last decision of each variant that has no status of ours to keep it in. */
export const Decisions = state('decisions', { version: 1, entry: Entry })

interface Edit {
  readonly id: string
  /** `undefined` removes the entry. */
  readonly next: Entry | undefined
  /** The new count that it stores, if it stores one. */
  readonly move?: { readonly variant: Variant; readonly change: Change } | undefined
  /** Whether the change still holds, given what is stored by now. */
  holdsOver(stored: Entry | undefined): boolean
}

/**
 * Keeps decisions in a state document.
 * @param publish Has a namespace's gauges reported. A change to the document triggers nothing by itself.
 */
export async function openDocumentStore(
  reader: Pick<Context, 'state'>,
  publish: (c: StoreContext, namespace: string) => void,
): Promise<DecisionStore> {
  const read = await reader.state(Decisions)
  const entryFor = ({ id, object }: Declaration): Entry | undefined => {
    const entry = read.get(id)
    return entry?.uid === object.metadata.uid ? entry : undefined
  }
  // A scale from zero that was stored since the document was read is newer than this cycle's outcome.
  const changeTo = (id: string, next: Entry | undefined): Edit => ({
    id,
    next,
    holdsOver: (stored) => isDeepStrictEqual(stored, read.get(id)),
  })

  return {
    showsReasons: false,
    publishesAtOnce: false,

    lastOf(declaration) {
      const { decided, isMeasured = false, isShortOfGpus = false, isShortOfCapacity } = entryFor(declaration) ?? {}
      return { decided, isMeasured, isShortOfGpus, isShortOfCapacity }
    },

    async save(c, updates, areAll) {
      const changes = updates.flatMap((update) => {
        const [id, next] = [update.declaration.id, entryOf(update)]
        if (!next || isDeepStrictEqual(next, read.get(id))) return []
        const { variant, outcome } = update
        const change = variant && outcome && changeOf(variant, outcome)
        return { ...changeTo(id, next), move: variant && change && { variant, change } }
      })
      const present = new Set(updates.map(({ declaration }) => declaration.id))
      const gone = areAll ? [...read.keys()].filter((id) => !present.has(id)) : []
      const failures: Failure[] = []
      const ids = await applyChanges(c, [...changes, ...gone.map((id) => changeTo(id, undefined))]).catch(
        (error: unknown) => void failures.push({ error }),
      )
      const stored = updates.filter(({ declaration }) => ids?.has(declaration.id))
      for (const namespace of new Set(stored.map(({ declaration }) => declaration.namespace))) publish(c, namespace)
      return {
        saved: stored.map((update) => {
          const { why, warnings = '' } = entryFor(update.declaration) ?? {}
          return { update, earlierMessages: [why, ...warnings.split('\n')] }
        }),
        failures,
      }
    },

    async saveScaleFromZero(c, { id, namespace, object }, variant, { replicas, reason, policy }) {
      const next = { uid: object.metadata.uid, decided: replicas, isMeasured: false, why: reason.describe() }
      const move = { variant, change: { from: 0, to: replicas, reason, policy } }
      await applyChanges(c, [{ id, next, move, holdsOver: () => true }])
      publish(c, namespace)
    },
  }
}

/** For when nothing is declared. An HPA that is annotated again later must not start from a decision of long ago. */
export async function forgetDecisions(c: Pick<Context, 'state'>): Promise<void> {
  const document = await c.state(Decisions)
  if (document.size === 0) return
  document.clear()
  await document.save()
}

function entryOf({ declaration, outcome }: Result): Entry | undefined {
  if (!outcome) return undefined
  const decided = replicasToStore(outcome)
  const isMeasured = outcome.replicas !== undefined
  const warnings = [outcome.limit, outcome.shortage, outcome.noWayBack, outcome.outOfReach].flatMap(
    (each) => each?.describe() ?? [],
  )
  return {
    uid: declaration.object.metadata.uid,
    ...(decided !== undefined && { decided }),
    isMeasured,
    ...(isMeasured && outcome.isLimited && { isShortOfGpus: true }),
    ...(outcome.shortage && { isShortOfCapacity: true }),
    ...(warnings.length > 0 && { warnings: warnings.join('\n') }),
    why: outcome.reason.describe(),
  }
}

/** Returns the ids that were stored. A cycle and a scale from zero both write here, so a conflict is tried again. */
async function applyChanges(c: StoreContext, changes: readonly Edit[]): Promise<Set<string>> {
  if (changes.length === 0) return new Set()
  return despiteConflicts(async () => {
    const document = await c.state(Decisions)
    const valid = changes.filter(
      ({ id, next, holdsOver }) => holdsOver(document.get(id)) || isDeepStrictEqual(document.get(id), next),
    )
    for (const { id, next, move } of valid) {
      if (move) emitDecided(c, move.variant, move.change, { recordedIn: Decisions })
      if (next) document.set(id, next)
      else document.delete(id)
    }
    await document.save()
    return new Set(valid.map(({ id }) => id))
  })
}
