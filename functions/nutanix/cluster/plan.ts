import type { StatusOf } from 'ebbtide'
import { z } from 'zod'
import type { ClusterFacts } from '../api/capi.ts'
import type { Reason } from '../api/conditions.ts'
import { initializationOf, meetsV1beta2 } from '../api/contract.ts'
import type { NutanixCluster, NutanixClusterObject } from '../api/index.ts'

type Status = StatusOf<typeof NutanixCluster>

const Properties = z.looseObject({ controlPlane: z.boolean().optional() })
const Domain = Properties.extend({ name: z.string() })
export type Domain = z.output<typeof Domain>

/** `status.failureDomains` in either contract's form. */
const Published = z
  .union([
    z.array(Domain),
    z.record(z.string(), Properties).transform((map) => Object.entries(map).map(([name, rest]) => ({ ...rest, name }))),
  ])
  .catch([])

/** What was found out about one of `spec.controlPlaneFailureDomains`. */
export interface DomainCheck {
  readonly name: string
  readonly problem?: {
    readonly reason: Extract<Reason, 'FailureDomainsMisconfigured' | 'PrismRequestFailed' | 'Unsupported'>
    readonly message: string
  }
}

/** The domains to publish. Cluster API stops using one that leaves, so one that could not be checked stays as it was. */
export function planDomains({ spec, status }: NutanixClusterObject, checks: readonly DomainCheck[]): Domain[] {
  const published = new Map(Published.parse(status?.failureDomains).map((domain) => [domain.name, domain]))
  const named = checks.flatMap(({ name, problem }): Domain | Domain[] => {
    if (!problem) return { name, controlPlane: true }
    return problem.reason === 'FailureDomainsMisconfigured' ? [] : (published.get(name) ?? [])
  })
  const inline = (spec.failureDomains ?? []).map(({ name, controlPlane = false }) => ({ name, controlPlane }))
  return [...new Map([...named, ...inline].map((domain) => [domain.name, domain])).values()]
}

/** The status in the form that this Cluster API reads. */
export function inContractForm(status: Status, cluster: ClusterFacts | undefined): Status {
  const domains = Published.parse(status.failureDomains)
  const isList = cluster ? cluster.isV1beta2 && meetsV1beta2(status) : Array.isArray(status.failureDomains)
  const shaped = isList ? domains : Object.fromEntries(domains.map(({ name, ...rest }) => [name, rest]))
  return {
    ...status,
    initialization: initializationOf(status),
    failureDomains: domains.length > 0 ? shaped : undefined,
  }
}
