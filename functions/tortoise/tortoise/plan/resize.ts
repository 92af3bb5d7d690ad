import { Quantity } from 'ebbtide'
import type { Container, EnvVar } from 'ebbtide/types/core/v1'
import type { Config } from '../../config/config.ts'
import { amountLike, milli, roundedDown, roundedUp } from './amounts.ts'
import { entryFor, RESOURCES } from './pairs.ts'
import type { Requests } from './state.ts'

/** The highest limit that a container with this request may have, in thousandths. */
export type LimitCeiling = (resource: string, request: number) => number

/**
 * Gives a container the stored requests, with its limits and Go's variables in proportion. Nothing is added, and doing
 * it twice changes nothing more.
 */
export function resize(
  given: Container,
  stored: Requests,
  config: Config,
  ceilingOf: LimitCeiling = () => Number.POSITIVE_INFINITY,
): Container {
  const container = structuredClone(given)
  const { requests = {}, limits = {} } = container.resources ?? {}
  const ratios = new Map<string, number>()
  for (const [resource, declared] of Object.entries(requests)) {
    const isScaled = RESOURCES.some((each) => each === resource)
    const wanted = isScaled ? entryFor(stored, container.name)?.resource[resource] : undefined
    const from = milli(declared)
    const to = wanted === undefined || milli(wanted) === from ? from : roundedUp(resource, milli(wanted))
    if (to !== from) requests[resource] = amountLike(wanted ?? declared, to)
    if (from === 0) continue
    if (wanted !== undefined) ratios.set(resource, to / from)
    const limit = limits[resource]
    if (limit === undefined) continue
    // Dividing and multiplying by the same request can lose a thousandth.
    const inProportion = to === from ? milli(limit) : roundedDown(resource, to * (milli(limit) / from))
    const floor = resource === 'cpu' ? config.MinimumCPULimit : 0
    const generous = Math.max(inProportion, to * (config.ResourceLimitMultiplier[resource] ?? 0), floor)
    const scaled = Math.max(to, Math.min(generous, ceilingOf(resource, to)))
    if (scaled !== milli(limit)) limits[resource] = amountLike(limit, scaled)
    // Go must not be told of room that the limit does not give.
    if (wanted !== undefined && scaled < inProportion) ratios.set(resource, scaled / milli(limit))
  }
  for (const variable of container.env ?? []) {
    const scaled = scaledVariable(variable, ratios, config)
    if (scaled !== undefined) variable.value = BigInt(scaled).toString()
  }
  return container
}

function scaledVariable({ name, value }: EnvVar, ratios: Map<string, number>, config: Config): number | undefined {
  if (!value) return undefined
  const [cpu, memory] = [ratios.get('cpu'), ratios.get('memory')]
  if (name === 'GOMAXPROCS' && cpu !== undefined && /^[+-]?\d{1,15}$/.test(value)) return Math.ceil(Number(value) * cpu)
  if (name !== 'GOMEMLIMIT' || !config.FeatureFlags.includes('GoMemLimitModificationEnabled')) return undefined
  const bytes = /[\dB]$/.test(value) ? Quantity.parse(value.replace(/B$/, ''))?.value : undefined
  if (bytes === undefined || memory === undefined) return undefined
  const scaled = Math.trunc(Number(bytes) * memory)
  // Go takes its largest integer for "no limit", and refuses to start with anything above it.
  return scaled < 2 ** 63 ? scaled : undefined
}
