import type { ObjectOf } from 'ebbtide'
import type { Deployment } from 'ebbtide/kinds'
import type { PodTemplateSpec } from 'kubernetes-types/core/v1.js'
import type { VA } from '../variant-autoscaling.ts'

export type Workload = ObjectOf<typeof Deployment>
export type Role = 'prefill' | 'decode' | 'both'

/** What the autoscaler needs to know of the workload behind a variant. */
export interface Target {
  readonly kind: string
  readonly name: string
  readonly specReplicas: number
  readonly statusReplicas: number
  readonly current: number
  /** Replicas that exist but are not ready, as while a model loads. */
  readonly pending: number
  readonly role: Role
  readonly accelerator: string
}

export type Resolution =
  { readonly target: Target; readonly problem?: undefined } | { readonly target?: undefined; readonly problem: string }

const ACCELERATOR_KEYS = ['nvidia.com/gpu.product', 'amd.com/gpu.product-name', 'cloud.google.com/gke-accelerator']
const ACCELERATOR_LABEL = 'inference.optimization/acceleratorName'

export function namesDeployment({ spec: { scaleTargetRef: ref } }: VA): boolean {
  return (ref.kind || 'Deployment') === 'Deployment' && (ref.apiVersion || 'apps/v1') === 'apps/v1'
}

/** @param workload The object that the variant names, if it exists. */
export function resolveTarget(va: VA, workload: Workload | undefined): Resolution {
  const { apiVersion, kind, name } = va.spec.scaleTargetRef
  if (!namesDeployment(va))
    return { problem: `${[apiVersion, kind].filter(Boolean).join(' ')} cannot be scaled: name an apps/v1 Deployment` }
  if (!workload) return { problem: `Deployment ${name} does not exist in ${va.metadata.namespace}` }
  if (workload.metadata.deletionTimestamp) return { problem: `Deployment ${name} is being deleted` }
  const template = workload.spec?.template ?? {}
  const specReplicas = workload.spec?.replicas ?? 1
  const statusReplicas = workload.status?.replicas ?? 0
  const current = statusReplicas || specReplicas
  const role = template.metadata?.labels?.['llm-d.ai/role']
  return {
    target: {
      kind: workload.kind,
      name,
      specReplicas,
      statusReplicas,
      current,
      pending: Math.max(0, current - (workload.status?.readyReplicas ?? 0)),
      role: role === 'prefill' || role === 'decode' ? role : 'both',
      accelerator: acceleratorOf(template) || va.metadata.labels?.[ACCELERATOR_LABEL] || 'unresolved',
    },
  }
}

export function isParked({ specReplicas }: Target): boolean {
  return specReplicas === 0
}

function acceleratorOf({ spec }: PodTemplateSpec): string | undefined {
  const affinity = spec?.affinity?.nodeAffinity
  const terms = [
    ...(affinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? []),
    ...(affinity?.preferredDuringSchedulingIgnoredDuringExecution?.map(({ preference }) => preference) ?? []),
  ]
  const fromAffinity = terms
    .flatMap(({ matchExpressions = [] }) => matchExpressions)
    .map(({ key, operator, values }) => (operator === 'In' && ACCELERATOR_KEYS.includes(key) ? values?.[0] : undefined))
  return [...ACCELERATOR_KEYS.map((key) => spec?.nodeSelector?.[key]), ...fromAffinity].find(Boolean)
}
