import { milli } from './amounts.ts'
import { entryFor, type Pair, pairsOf, perResource, requestOf, scalingOf } from './pairs.ts'
import { conditionOf, type Facts, HOUR, type Requests, type State, timeOf, withCondition, withNotice } from './state.ts'

const UPDATED = 'VerticalRecommendationUpdated'

/** In thousandths. */
export interface RequestChange extends Pair {
  readonly from: number
  readonly to: number
}

/** The requests that Pods would get if the recommendations were applied. */
export function candidateRequests({ recommended, requests, policy }: State): Requests {
  return recommended.map(({ containerName, RecommendedResource: amounts }) => ({
    containerName,
    resource: perResource((resource) => {
      const pair = { container: containerName, resource }
      const isKept = scalingOf(policy, pair) === 'Off' || milli(amounts[resource]) === 0
      return isKept ? requestOf(requests, pair) : amounts[resource]
    }),
  }))
}

export function changesBetween(before: Requests, after: Requests): RequestChange[] {
  return pairsOf([...before, ...after])
    .map((pair) => ({ ...pair, from: milli(requestOf(before, pair)), to: milli(requestOf(after, pair)) }))
    .filter(({ from, to }) => from !== to)
}

/** Replaces the stored requests. Each replacement restarts the Pods, so one that only lowers them waits for an hour. */
export function applyRequests(state: State, { now, isApplying }: Facts, requests = candidateRequests(state)): State {
  if (!isApplying) return withCondition(state, UPDATED, false, now, { message: 'recommendations are not applied' })
  const changes = changesBetween(state.requests, requests)
  if (changes.length === 0 || requests.length === 0) return state
  const isGrowing =
    changes.some(({ from, to }) => to > from) ||
    requests.some(({ containerName }) => !entryFor(state.requests, containerName))
  if (!isGrowing && recentReplacement(state, now) !== undefined) return state
  const described = changes.map(
    (pair) => `${pair.container} ${pair.resource} ${requestOf(requests, pair) ?? 'as declared'}`,
  )
  const message = `new Pods get other requests: ${described.join(', ')}`
  return withNotice(withCondition({ ...state, requests }, UPDATED, true, now, { message }), {
    reason: UPDATED,
    message,
  })
}

/** Judged from what is stored, so that a restart which failed is made up for by a later pass. */
export function owesRestart(state: State, { now }: Facts, restartedAt: string | undefined): boolean {
  const replacedAt = recentReplacement(state, now)
  return replacedAt !== undefined && timeOf(restartedAt) < replacedAt
}

function recentReplacement(state: State, now: number): number | undefined {
  const condition = conditionOf(state, UPDATED)
  const at = timeOf(condition?.lastTransitionTime)
  return condition?.status === 'True' && at + HOUR > now ? at : undefined
}
