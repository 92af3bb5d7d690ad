import { isDeepStrictEqual } from 'node:util'
import { type Context, despiteConflicts, state } from 'ebbtide'
import { z } from 'zod'
import type { Declaration } from './declaration.ts'
import type { Standing } from './variant.ts'
import { SHORT_OF_GPUS } from './variant.ts'

const Entry = z.object({
  /** Of the HPA or ScaledObject, so that a successor of the same name starts undecided. */
  uid: z.string(),
  decided: z.int().min(0).optional(),
  isMeasured: z.boolean(),
  why: z.string(),
})

export type StoredDecision = z.output<typeof Entry>

/** By variant id, the last decision of each variant that has no status of ours to keep it in. */
export const Decisions = state('decisions', { version: 1, entry: Entry })

export function storedFor(
  { id, object }: Declaration,
  decisions: ReadonlyMap<string, StoredDecision>,
): StoredDecision | undefined {
  const stored = decisions.get(id)
  return stored?.uid === object.metadata.uid ? stored : undefined
}

export function standingIn(stored: StoredDecision | undefined): Standing {
  return {
    decided: stored?.decided,
    isMeasured: stored?.isMeasured ?? false,
    isShortOfGpus: stored?.why.startsWith(SHORT_OF_GPUS) ?? false,
  }
}

export interface DecisionChange {
  readonly id: string
  /** `undefined` removes the entry. */
  readonly next: StoredDecision | undefined
  /** Whether the change still holds, given what is stored by now. */
  holdsOver(stored: StoredDecision | undefined): boolean
}

/** Returns the ids that were stored. A cycle and a wake-up both write here, so a conflict is tried again. */
export async function storeDecisions(
  c: Pick<Context, 'state'>,
  changes: readonly DecisionChange[],
): Promise<Set<string>> {
  if (changes.length === 0) return new Set()
  return despiteConflicts(async () => {
    const document = await c.state(Decisions)
    const valid = changes.filter(
      ({ id, next, holdsOver }) => holdsOver(document.get(id)) || isDeepStrictEqual(document.get(id), next),
    )
    for (const { id, next } of valid) {
      if (next) document.set(id, next)
      else document.delete(id)
    }
    await document.save()
    return new Set(valid.map(({ id }) => id))
  })
}
