import type { KubeObject, ObjectOf } from 'ebbtide'
import { PersistentVolumeClaim, Pod, Service } from 'ebbtide/kinds'
import { z } from 'zod'
import { BucketClaim } from '../../api/cosi.ts'
import { type Amounts, parseAmounts, sumOf } from '../../util/amounts.ts'

/** The kinds that are billed, by the prefix of their Workloads' names. */
export const SOURCE_KINDS = { pod: Pod, pvc: PersistentVolumeClaim, svc: Service, bucket: BucketClaim.optional() }

export type SourceKind = (typeof SOURCE_KINDS)[keyof typeof SOURCE_KINDS]

/** What one object adds to its Workload. */
export interface Source {
  readonly object: KubeObject
  readonly workloadName: string
  readonly resources: Amounts
  readonly isOperational: boolean
  readonly extraLabels?: Readonly<Record<string, string>>
  /** Only for a BucketClaim, whose resources come from metrics. Empty while it has no bucket. */
  readonly bucket?: string
}

const OVERRIDES = 'workload.cozystack.io/resources'
const Overrides = z.record(z.string(), z.string())
const LABELS_FROM_ANNOTATIONS = {
  'kubevirt.io/cluster-instancetype-name': 'workloads.cozystack.io/kubevirt-vmi-instance-type',
  'kubevirt.io/cluster-instanceprofile-name': 'workloads.cozystack.io/kubevirt-vmi-instance-profile',
}

/** `undefined` for an object that is not billed. */
export function sourceOf(stored: ObjectOf<SourceKind>): Source | undefined {
  const { apiVersion, kind, metadata } = stored
  const named = (prefix: keyof typeof SOURCE_KINDS): Pick<Source, 'object' | 'workloadName'> => ({
    object: { apiVersion, kind, metadata: { ...metadata, managedFields: undefined } },
    workloadName: `${prefix}-${metadata.name}`,
  })
  switch (stored.kind) {
    case 'Pod':
      return { ...named('pod'), ...podUsage(stored) }
    case 'PersistentVolumeClaim': {
      const prefix = `${stored.spec?.storageClassName || 'default'}.storageclass.storage.k8s.io/requests.`
      const capacity = [...parseAmounts(stored.status?.capacity)]
      const resources = new Map(capacity.map(([name, amount]) => [`${prefix}${name}`, amount]))
      return { ...named('pvc'), resources, isOperational: stored.status?.phase === 'Bound' }
    }
    case 'Service': {
      if (stored.spec?.type !== 'LoadBalancer') return undefined
      const pool = metadata.annotations?.['metallb.universe.tf/ip-allocated-from-pool'] || 'default'
      const ingress = stored.status?.loadBalancer?.ingress ?? []
      const addresses = ingress.filter(({ ip }) => ip).length
      const resources = parseAmounts({ [`${pool}.ipaddresspool.metallb.io/requests.ipaddresses`]: addresses })
      return { ...named('svc'), resources, isOperational: ingress.length > 0 }
    }
    case 'BucketClaim': {
      const { bucketName = '', bucketReady = false } = stored.status ?? {}
      return { ...named('bucket'), resources: new Map(), isOperational: bucketReady, bucket: bucketName }
    }
  }
}

function podUsage({ metadata, spec, status }: ObjectOf<typeof Pod>): Omit<Source, 'object' | 'workloadName'> {
  const { annotations = {} } = metadata
  const requested = sumOf((spec?.containers ?? []).map(({ resources }) => parseAmounts(resources?.requests)))
  const labels = Object.entries(LABELS_FROM_ANNOTATIONS).flatMap(([annotation, label]) =>
    annotations[annotation] === undefined ? [] : [[label, annotations[annotation]]],
  )
  return {
    resources: new Map([...requested, ...overridesIn(annotations[OVERRIDES])]),
    isOperational: status?.conditions?.some((each) => each.type === 'Ready' && each.status === 'True') ?? false,
    extraLabels: Object.fromEntries(labels),
  }
}

function overridesIn(json = '{}'): Amounts {
  try {
    return parseAmounts(Overrides.parse(JSON.parse(json)))
  } catch {
    return new Map()
  }
}

/** Where the source of a Workload would be. `undefined` for a Workload of another sort, such as a GPU's. */
export function sourceRefOf(workloadName: string): { kind: SourceKind; name: string } | undefined {
  const found = Object.entries(SOURCE_KINDS).find(([prefix]) => workloadName.startsWith(`${prefix}-`))
  return found && { kind: found[1], name: workloadName.slice(found[0].length + 1) }
}
