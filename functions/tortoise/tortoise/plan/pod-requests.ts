import type { PodTemplateSpec } from 'ebbtide/types/core/v1'
import type { Tortoise } from '../../api/tortoise.ts'
import type { Config } from '../../config/config.ts'
import { milli } from './amounts.ts'
import { honourEdits, noteEdits } from './edits.ts'
import { peakOf } from './observe.ts'
import { perResource, requestOf, scalingOf } from './pairs.ts'
import { type Requests, stateOf } from './state.ts'
import { SIDECAR, templateRequests } from './template.ts'

/** The requests that a new Pod should get. It may come from an edited template that no pass has seen yet. */
export function requestsForPod(tortoise: Tortoise, pod: PodTemplateSpec, config: Config, now: number): Requests {
  const state = stateOf(tortoise.status)
  const declared = templateRequests(pod, config)
  const requests = honourEdits(state.requests, noteEdits(tortoise.metadata, declared, now), state.policy)
  // What is stored for Istio's sidecar starts as a guess, which must not replace what the injector gave it.
  const resource = perResource((resource) => {
    const pair = { container: SIDECAR, resource }
    const isJudged = peakOf(state, pair) > 0 && scalingOf(state.policy, pair) !== 'Off'
    const stored = requestOf(requests, pair)
    return isJudged || milli(stored) !== milli(requestOf(declared, pair)) ? stored : undefined
  })
  return requests.map((entry) => (entry.containerName === SIDECAR ? { ...entry, resource } : entry))
}
