import { groupBy, mapConcurrently } from 'ebbtide'
import { changeOf, failureReason } from '../model/decision.ts'
import { isInCharge, isInShadow } from '../model/variant.ts'
import type { DecisionStore, Failure, SaveResult, StoreContext } from '../store/decision-store.ts'
import { type Announcer, announceScaling, announceShortage } from './announce.ts'
import type { MemberResult } from './results.ts'

const CONCURRENT_EVENTS = 16

/** Stores the outcomes that change something, then announces them. One failure stops no other. */
export async function publishDecisions(
  c: Announcer & StoreContext,
  all: readonly MemberResult[],
  isComplete: boolean,
): Promise<Failure[]> {
  const results = await Promise.all(
    [...groupBy(all, ({ store }) => store)].map(async ([store, own]) => {
      const { saved, failures } = await store.save(c, own, isComplete)
      await mapConcurrently(saved, CONCURRENT_EVENTS, (each) => announce(c, store, each))
      return failures
    }),
  )
  return results.flat()
}

async function announce(
  c: Announcer,
  store: DecisionStore,
  { update: { declaration, variant, outcome }, earlierMessages }: SaveResult['saved'][number],
): Promise<void> {
  if (!variant || !outcome) return
  const { object } = declaration
  const message = outcome.reason.describe()
  const change = changeOf(variant, outcome)
  if (change && isInShadow(variant)) {
    const { from, to, reason } = change
    await c.event(object, {
      reason: 'WouldScale',
      message: `${variant.name} would go from ${from} to ${to}. ${reason.describe()}`,
    })
  }
  if (!isInCharge(variant)) return
  if (change) {
    const cause = outcome.replicas !== undefined && outcome.isIdle ? 'scale-to-zero' : change.policy
    await announceScaling(c, object, variant, { ...change, cause, message: change.reason.describe() })
  }
  const [limit, shortage, noWayBack] = [outcome.limit, outcome.shortage, outcome.noWayBack].map((each) =>
    each?.describe(),
  )
  const isNew = (text: string | undefined): text is string => text !== undefined && !earlierMessages.includes(text)
  if (isNew(limit)) await announceShortage(c, object, limit)
  if (store.showsReasons) return
  const failure = outcome.replicas === undefined ? { [failureReason(outcome)]: message } : {}
  for (const [reason, text] of Object.entries({
    ...failure,
    ShortOfCapacity: shortage,
    CannotScaleFromZero: noWayBack,
    ObjectiveOutOfReach: outcome.outOfReach?.describe(),
  }))
    if (isNew(text)) await c.event(object, { type: 'Warning', reason, message: text })
}
