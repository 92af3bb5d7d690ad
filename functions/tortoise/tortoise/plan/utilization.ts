import type { EventReport } from 'ebbtide'
import type { HpaSpec } from '../../api/kinds.ts'
import { milli } from './amounts.ts'
import { targetOf } from './hpa-spec.ts'
import { peakOf } from './observe.ts'
import { entryFor, type Pair, perResource, requestOf, scalingOf } from './pairs.ts'
import { type Facts, type Requests, type State, withNotice } from './state.ts'

/** The workload as the recommendations see it. It has an HPA only if some pair is horizontal. */
export interface Workload {
  readonly replicas: number
  readonly hpa: HpaSpec | undefined
  readonly isFailing?: boolean
  /** What its Pods would request without Tortoise. */
  readonly declared?: Requests
}

/** Recommends targets that leave as much room below 100 % as the peak went above the present target. */
export function recommendUtilization(state: State, { config }: Facts, { replicas, hpa, isFailing }: Workload): State {
  // At the limit, load raises utilization instead of the replica count, and says nothing about the target.
  if (replicas >= config.MaximumMaxReplicas || isFailing) return state
  const notices: EventReport[] = []
  const recommend = (pair: Pair): number | undefined => {
    const request = milli(requestOf(state.requests, pair))
    const target = targetOf(hpa, pair)
    if (scalingOf(state.policy, pair) !== 'Horizontal' || request <= 0 || target === undefined) return undefined
    const peak = Math.ceil((peakOf(state, pair) / request) * 100)
    const roomy = target > peak ? target : 100 - (peak - target)
    const capped = Math.min(roomy <= 0 ? target : roomy, config.MaximumTargetResourceUtilization)
    const result = Math.max(capped, config.MinimumTargetResourceUtilization)
    if (result !== target) notices.push(recommendationNotice(pair, 'target utilization', `${target}%`, `${result}%`))
    return result
  }
  const utilizations = state.policy
    .filter(({ containerName }) => entryFor(state.requests, containerName))
    .map(({ containerName }) => ({
      containerName,
      targetUtilization: perResource((resource) => recommend({ container: containerName, resource })),
    }))
  return withNotice({ ...state, utilizations }, ...notices)
}

export function recommendationNotice(
  { container, resource }: Pair,
  what: string,
  from: string,
  to: string,
): EventReport {
  const series = `the ${resource} ${what} of ${container}`
  return { reason: 'RecommendationUpdated', series, message: `${series} is ${from}, and ${to} is recommended` }
}
