import { groupBy, mapConcurrently } from 'ebbtide'
import { failureReason } from '../api/status.ts'
import type { Fleet } from '../declarations/fleet.ts'
import { type Outcomes, replicasToStore } from '../model/decision.ts'
import type { DecisionStore, SaveResult, StoreContext } from '../store/decision-store.ts'
import { type Announcer, announceScaling, announceShortage } from './announce.ts'

const CONCURRENT_EVENTS = 16

/** Stores the outcomes that change something, then announces them. Throws at the end, so one failure stops no other. */
export async function publishDecisions(c: Announcer & StoreContext, fleet: Fleet, outcomes: Outcomes): Promise<void> {
  const results = await Promise.all(
    [...groupBy(fleet.members, ({ store }) => store)].map(async ([store, members]) => {
      const updates = members.map(({ declaration, resolution, variant }) => {
        return { declaration, resolution, variant, outcome: outcomes.get(declaration.id) }
      })
      const { saved, failures } = await store.save(c, updates, fleet.isComplete)
      await mapConcurrently(saved, CONCURRENT_EVENTS, (each) => announce(c, store, each))
      return failures
    }),
  )
  const failures = results.flat()
  if (failures.length > 0) throw new Error(`${failures.length} decisions were not stored`, { cause: failures[0] })
}

async function announce(
  c: Announcer,
  store: DecisionStore,
  { update: { declaration, variant, outcome }, earlierMessage }: SaveResult['saved'][number],
): Promise<void> {
  if (!variant || !outcome) return
  const { object } = declaration
  const message = outcome.reason.describe()
  const from = variant.decided ?? variant.target.specReplicas
  const to = replicasToStore(outcome) ?? from
  if (to !== from) {
    const cause = outcome.replicas === undefined ? 'safety-net' : outcome.isIdle ? 'scale-to-zero' : outcome.policy
    await announceScaling(c, object, variant, { from, to, cause, message })
  }
  if (message === earlierMessage) return
  if (outcome.replicas !== undefined) {
    if (outcome.isLimited) await announceShortage(c, object, message)
  } else if (!store.showsReasons) await c.event(object, { type: 'Warning', reason: failureReason(outcome), message })
}
