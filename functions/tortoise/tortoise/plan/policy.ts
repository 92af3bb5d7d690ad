import type { HpaSpec } from '../../api/kinds.ts'
import { milli } from './amounts.ts'
import { measuresPod, metricFor } from './hpa-spec.ts'
import {
  byContainer,
  entryFor,
  type Pair,
  pairsOf,
  perResource,
  requestOf,
  type Scaling,
  scalingOf,
  withPairPhase,
} from './pairs.ts'
import type { Facts, State } from './state.ts'

/** The policy in force: the spec's, or else one that is inferred from the requests and the attached HPA. */
export function derivePolicy(state: State, { spec, now }: Facts, attached: HpaSpec | undefined): State {
  if (spec.autoscalingPolicy?.length) return { ...state, policy: spec.autoscalingPolicy }
  const isNew = ({ container }: Pair): boolean => !entryFor(state.policy, container)
  const isUnrequested = (pair: Pair): boolean => milli(requestOf(state.requests, pair)) === 0
  const inferred = (pair: Pair): Scaling => {
    if (isUnrequested(pair)) return 'Off'
    if (metricFor(attached, pair)) return 'Horizontal'
    // Resizing a request would move the very utilization that the user's HPA scales by.
    if (attached) return measuresPod(attached, pair.resource) ? 'Off' : 'Vertical'
    if (isNew(pair)) return pair.resource === 'cpu' ? 'Horizontal' : 'Vertical'
    return scalingOf(state.policy, pair)
  }
  const policy = byContainer(state.requests).map(({ containerName }) => ({
    containerName,
    policy: perResource((resource) => inferred({ container: containerName, resource })),
  }))
  const pairs = pairsOf(policy)
  const changed = pairs.filter((pair) => isNew(pair) || inferred(pair) !== scalingOf(state.policy, pair))
  const pairPhases = state.pairPhases.filter(({ containerName }) => entryFor(policy, containerName))
  const restarted = withPairPhase({ ...state, policy, pairPhases }, changed, 'GatheringData', now)
  const next = withPairPhase(
    restarted,
    pairs.filter((pair) => inferred(pair) === 'Off'),
    'Off',
    now,
  )
  return { ...next, pairPhases: byContainer(next.pairPhases) }
}
