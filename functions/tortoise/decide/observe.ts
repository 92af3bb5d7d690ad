import { timestamp } from 'ebbtide'
import type { Vpa } from '../kinds.ts'
import { milli } from './amounts.ts'
import { byContainer, entryFor, type Pair, perResource, RESOURCES } from './pairs.ts'
import type { Facts, State } from './state.ts'

export function isVpaReady({ status }: Vpa, { policy }: State): boolean {
  const entries = status?.recommendation?.containerRecommendations ?? []
  return (
    (status?.conditions ?? []).some(({ type, status }) => type === 'RecommendationProvided' && status === 'True') &&
    entries.every(({ target }) => RESOURCES.every((resource) => milli(target?.[resource]) !== 0)) &&
    policy.every(({ containerName }) => entries.some((entry) => entry.containerName === containerName))
  )
}

/** Records what the VPA recommends. An earlier peak stands for as long as the VPA's upper bound allows for it. */
export function observeVpa(state: State, { now }: Facts, { status }: Vpa): State {
  const kept = state.observed.filter(({ containerName }) => entryFor(state.policy, containerName))
  const added = byContainer(state.policy).filter(({ containerName }) => !entryFor(kept, containerName))
  const containers = new Set([...kept, ...added].map(({ containerName }) => containerName))
  const observed = [...containers].map((containerName) => {
    const { target, upperBound } =
      status?.recommendation?.containerRecommendations?.find((entry) => entry.containerName === containerName) ?? {}
    const recommendation = perResource((resource) => ({
      quantity: target?.[resource] ?? '0',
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

/** In thousandths. */
export function peakOf({ observed }: State, { container, resource }: Pair): number {
  return milli(entryFor(observed, container)?.maxRecommendation[resource]?.quantity)
}
