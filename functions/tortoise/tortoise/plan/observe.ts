import { timestamp } from 'ebbtide'
import type { Vpa } from '../../api/kinds.ts'
import { milli } from './amounts.ts'
import { byContainer, entryFor, type Pair, perResource, RESOURCES } from './pairs.ts'
import { type Facts, type State, withWarning } from './state.ts'

function isCovered({ status }: Vpa, container: string): boolean {
  const entry = status?.recommendation?.containerRecommendations?.find((each) => each.containerName === container)
  return RESOURCES.every((resource) => milli(entry?.target?.[resource]) !== 0)
}

/** One container is enough, because the VPA never covers some, such as a native sidecar. */
export function isVpaReady(vpa: Vpa, { policy }: State): boolean {
  return (
    (vpa.status?.conditions ?? []).some(({ type, status }) => type === 'RecommendationProvided' && status === 'True') &&
    policy.some(({ containerName }) => isCovered(vpa, containerName))
  )
}

export function noteOmissions(state: State, { now }: Facts, vpa: Vpa): State {
  const omitted = state.policy.map(({ containerName }) => containerName).filter((name) => !isCovered(vpa, name))
  const message = `the VPA has no recommendation for ${omitted.join(', ')}, whose requests stay as they are`
  const why = omitted.length > 0 ? { reason: 'OmittedByVPA', message } : undefined
  return withWarning(state, 'ContainersWithoutRecommendation', now, why)
}

/** Records what the VPA recommends. An earlier peak is kept for as long as the VPA's upper bound allows for it. */
export function observeVpa(state: State, { now }: Facts, { status }: Vpa): State {
  const kept = state.observed.filter(({ containerName }) => entryFor(state.policy, containerName))
  const added = byContainer(state.policy).filter(({ containerName }) => !entryFor(kept, containerName))
  const containers = new Set([...kept, ...added].map(({ containerName }) => containerName))
  const observed = [...containers].map((containerName) => {
    const { target, upperBound } =
      status?.recommendation?.containerRecommendations?.find((entry) => entry.containerName === containerName) ?? {}
    const recommendation = perResource((resource) => ({
      quantity: String(target?.[resource] ?? 0),
      updatedAt: timestamp(now),
    }))
    const maxRecommendation = perResource((resource) => {
      const peak = entryFor(kept, containerName)?.maxRecommendation[resource]
      const height = milli(peak?.quantity)
      return milli(target?.[resource]) < height && height < milli(upperBound?.[resource])
        ? peak
        : recommendation[resource]
    })
    return { containerName, recommendation, maxRecommendation }
  })
  return { ...state, observed }
}

/** In thousandths, and 0 where the VPA has said nothing. */
export function peakOf({ observed }: State, { container, resource }: Pair): number {
  return milli(entryFor(observed, container)?.maxRecommendation[resource]?.quantity)
}
