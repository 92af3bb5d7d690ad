import type { Container, LimitRangeItem, PodSpec, ResourceQuota, ResourceRequirements } from 'ebbtide/types/core/v1'
import { milli, roundedDown, unitOf } from './amounts.ts'
import { perResource, RESOURCES, type Resource } from './pairs.ts'

/* What the API server checks of a Pod's resources after the webhooks have had their turn. Amounts are in thousandths. */

export interface Constraints {
  readonly ranges: readonly LimitRangeItem[]
  readonly quotas: readonly (Pick<ResourceQuota, 'spec' | 'status'> & { metadata: { name: string } })[]
}

/** With the resources of the Pod as a whole. */
export type SizedSpec = PodSpec & { resources?: ResourceRequirements }

type Side = 'requests' | 'limits'
const SIDES = ['requests', 'limits'] as const
/** The scopes that hold for every Pod of a Deployment that has requests. */
const GENERAL_SCOPES = ['NotTerminating', 'NotBestEffort']

export const isSidecar = ({ restartPolicy }: Container): boolean => restartPolicy === 'Always'

export function runningContainers({ containers, initContainers = [] }: SizedSpec): Container[] {
  return [...containers, ...initContainers.filter(isSidecar)]
}

function amountOf({ resources }: Pick<Container, 'resources'>, side: Side, resource: string): number {
  return milli(resources?.[side]?.[resource])
}

const upTo = (bound: string | undefined): number => (bound === undefined ? Number.POSITIVE_INFINITY : milli(bound))

function sumOf(spec: SizedSpec, side: Side, resource: Resource): number {
  const sum = (list: Container[]): number => list.reduce((total, each) => total + amountOf(each, side, resource), 0)
  const starting = (spec.initContainers ?? []).map((each, index, all) => [
    each,
    ...all.slice(0, index).filter(isSidecar),
  ])
  return Math.max(...[runningContainers(spec), ...starting].map(sum))
}

function totalOf(spec: SizedSpec, side: Side, resource: Resource): number {
  return amountOf(spec, side, resource) || sumOf(spec, side, resource)
}

/** Uses the API server's own floating-point steps, so that a ratio on the boundary gets the same result. */
function exceedsRatio(item: LimitRangeItem, resource: string, request: number, limit: number): boolean {
  return (limit / request) * 1000 > upTo(item.maxLimitRequestRatio?.[resource])
}

/** The highest limit that one container of the Pod may have with this request. */
export function limitCeiling(spec: SizedSpec, { ranges }: Constraints, resource: string, request: number): number {
  const ceilings = ranges
    .filter(({ type }) => type === 'Container')
    .flatMap((item) => {
      const byRatio = roundedDown(resource, (request * upTo(item.maxLimitRequestRatio?.[resource])) / 1000)
      return [
        upTo(item.max?.[resource]),
        byRatio - (exceedsRatio(item, resource, request, byRatio) ? unitOf(resource) : 0),
      ]
    })
  return Math.min(upTo(spec.resources?.limits?.[resource]), ...ceilings)
}

/** What would make the API server refuse the Pod for this resource, if anything. */
export function breachOf(spec: SizedSpec, resource: Resource, constraints: Constraints): string | undefined {
  const containers = runningContainers(spec)
  const { requests, limits } = spec.resources ?? {}
  const exceedsPod =
    sumOf(spec, 'requests', resource) > Math.min(upTo(requests?.[resource]), upTo(limits?.[resource])) ||
    containers.some((each) => amountOf(each, 'limits', resource) > upTo(limits?.[resource]))
  if (exceedsPod) return "the Pod's own resources"
  const sizes: Record<string, number[][]> = {
    Container: containers.map((each) => SIDES.map((side) => amountOf(each, side, resource))),
    Pod: [SIDES.map((side) => totalOf(spec, side, resource))],
  }
  const isOutside = (item: LimitRangeItem): boolean =>
    (sizes[item.type] ?? []).some(
      ([request = 0, limit = 0]) =>
        request > 0 &&
        (request < milli(item.min?.[resource]) ||
          Math.max(request, limit) > upTo(item.max?.[resource]) ||
          exceedsRatio(item, resource, request, limit)),
    )
  if (constraints.ranges.some(isOutside)) return 'a LimitRange'
  return quotaWithoutRoom(constraints, resource, (side) => totalOf(spec, side, resource))
}

/** The quota that has no room for every replica to grow, and for the one more Pod that a rollout makes. */
export function quotaAgainstGrowth(
  before: SizedSpec,
  after: SizedSpec,
  replicas: number,
  constraints: Constraints,
): string | undefined {
  const extra = (side: Side, resource: Resource): number => {
    const growth = totalOf(after, side, resource) - totalOf(before, side, resource)
    return growth > 0 ? growth * replicas + totalOf(after, side, resource) : 0
  }
  return RESOURCES.map((resource) => quotaWithoutRoom(constraints, resource, (side) => extra(side, resource))).find(
    Boolean,
  )
}

function quotaWithoutRoom(
  { quotas }: Constraints,
  resource: Resource,
  needed: (side: Side) => number,
): string | undefined {
  const keys = [
    [resource, 'requests'],
    [`requests.${resource}`, 'requests'],
    [`limits.${resource}`, 'limits'],
  ] as const
  const full = quotas
    .filter(({ spec }) => !spec?.scopeSelector && (spec?.scopes ?? []).every((scope) => GENERAL_SCOPES.includes(scope)))
    .find(({ spec, status }) =>
      keys.some(([key, side]) => needed(side) > Math.max(0, upTo(spec?.hard?.[key]) - milli(status?.used?.[key]))),
    )
  return full && `the ResourceQuota ${full.metadata.name}`
}

/** A template's spec with the resources that the API server fills in before it calls a webhook. */
export function withServerDefaults(spec: SizedSpec, { ranges }: Constraints): SizedSpec {
  const items = ranges.filter(({ type }) => type === 'Container')
  const defaults = (field: 'default' | 'defaultRequest'): Record<string, string> =>
    Object.assign({}, ...items.map((item) => item[field]).reverse())
  const filled = ({ resources, ...container }: Container): Container => ({
    ...container,
    resources: {
      ...resources,
      requests: { ...defaults('defaultRequest'), ...resources?.limits, ...resources?.requests },
      limits: { ...defaults('default'), ...resources?.limits },
    },
  })
  const result = { ...spec, containers: spec.containers.map(filled), initContainers: spec.initContainers?.map(filled) }
  if (!spec.resources?.limits) return result
  const summed = perResource((resource) => {
    const sum = sumOf(result, 'requests', resource)
    return sum > 0 ? `${sum}m` : undefined
  })
  return { ...result, resources: { ...spec.resources, requests: { ...summed, ...spec.resources.requests } } }
}
