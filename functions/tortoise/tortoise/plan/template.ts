import { Quantity } from 'ebbtide'
import type { PodTemplateSpec } from 'ebbtide/types/core/v1'
import { modeOf } from '../../api/tortoise.ts'
import type { Config } from '../../config/config.ts'
import { amountLike } from './amounts.ts'
import { entryFor } from './pairs.ts'
import { type Facts, isFrozen, type Requests, type State } from './state.ts'

export const SIDECAR = 'istio-proxy'
const INJECT = 'sidecar.istio.io/inject'

/** As in Istio, the label outranks the annotation, and a Pod on the host's network gets no sidecar. */
function hasSidecar({ metadata, spec }: PodTemplateSpec): boolean {
  return !spec?.hostNetwork && (metadata?.labels?.[INJECT] ?? metadata?.annotations?.[INJECT]) === 'true'
}

/** The regular containers that Pods of this template get, Istio's included. */
export function containersOf(template: PodTemplateSpec): string[] {
  const declared = template.spec?.containers.map(({ name }) => name) ?? []
  return [...new Set([...declared, ...(hasSidecar(template) ? [SIDECAR] : [])])]
}

export function templateRequests(template: PodTemplateSpec, config: Config): Requests {
  return containersOf(template).map((containerName) => {
    const declared = template.spec?.containers.find(({ name }) => name === containerName)?.resources?.requests
    const injected = containerName === SIDECAR && hasSidecar(template) ? sidecarRequests(template, config) : {}
    return { containerName, resource: { ...declared, ...injected } }
  })
}

function sidecarRequests({ metadata }: PodTemplateSpec, config: Config): Record<string, string> {
  const annotated = (key: string): string | undefined => {
    const text = metadata?.annotations?.[key]
    if (text === undefined) return undefined
    const quantity = Quantity.parse(text)
    if (!quantity) throw new RangeError(`the Pod template's annotation ${key} is "${text}": expected a quantity`)
    return quantity.toString()
  }
  return {
    cpu: annotated('sidecar.istio.io/proxyCPU') ?? amountLike('1', config.IstioSidecarProxyDefaultCPU),
    memory: annotated('sidecar.istio.io/proxyMemory') ?? amountLike('1Mi', config.IstioSidecarProxyDefaultMemory),
  }
}

/** Follows the template's list of containers. Stored values stay. */
export function refreshRequests(state: State, { spec, config }: Facts, template: PodTemplateSpec): State {
  const declared = templateRequests(template, config)
  if (modeOf(spec) === 'Off' || state.requests.length === 0) return { ...state, requests: declared }
  if (isFrozen(state)) return state
  const isCovered = (container: string): boolean =>
    !spec.autoscalingPolicy?.length || entryFor(spec.autoscalingPolicy, container) !== undefined
  const kept = state.requests.filter(({ containerName }) => entryFor(declared, containerName))
  const added = declared.filter(({ containerName }) => !entryFor(kept, containerName) && isCovered(containerName))
  return { ...state, requests: [...kept, ...added] }
}
