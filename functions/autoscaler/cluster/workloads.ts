import { hash } from 'node:crypto'
import type { ObjectOf } from 'ebbtide'
import { Deployment } from 'ebbtide/kinds'
import type { PodSpec, PodTemplateSpec } from 'kubernetes-types/core/v1.js'
import { LeaderWorkerSet } from '../api/kinds.ts'
import { type Declaration, type Resolution, UNRESOLVED } from '../model/variant.ts'
import { gpusOf } from './gpus.ts'

export const WORKLOAD_KINDS = [Deployment, LeaderWorkerSet] as const
export type WorkloadKind = (typeof WORKLOAD_KINDS)[number]
export type Workload = ObjectOf<WorkloadKind>

const ACCELERATOR_KEYS = ['nvidia.com/gpu.product', 'amd.com/gpu.product-name', 'cloud.google.com/gke-accelerator']
const SERVER_LABELS = ['llm-d.ai/engine-type', 'inference.networking.k8s.io/engine-type']
const ACCELERATOR_LABEL = 'inference.optimization/acceleratorName'

export function workloadKindOf({ ref }: Pick<Declaration, 'ref'>): WorkloadKind | undefined {
  return WORKLOAD_KINDS.find(
    ({ kind, apiVersion }) => kind === (ref.kind || 'Deployment') && apiVersion === (ref.apiVersion || apiVersion),
  )
}

/** @param workload The object that the variant names, if it exists. */
export function resolveTarget(declaration: Declaration, workload: Workload | undefined): Resolution {
  const { ref, namespace, object } = declaration
  const { name } = ref
  const kind = workloadKindOf(declaration)?.kind
  if (!kind) {
    const named = [ref.apiVersion, ref.kind].filter(Boolean).join(' ')
    return { problem: `${named} cannot be scaled: name an ${Deployment.id} or a ${LeaderWorkerSet.id}` }
  }
  if (!workload) return { problem: `${kind} ${name} does not exist in ${namespace}` }
  if (workload.metadata.deletionTimestamp) return { problem: `${kind} ${name} is being deleted` }
  const { template, gpus, source } = podsOf(workload)
  const specReplicas = workload.spec?.replicas ?? 1
  const statusReplicas = workload.status?.replicas ?? 0
  const current = statusReplicas || specReplicas
  const podLabels = template.metadata?.labels ?? {}
  const role = podLabels['llm-d.ai/role']
  return {
    target: {
      kind,
      name,
      specReplicas,
      statusReplicas,
      current,
      pending: Math.max(0, current - (workload.status?.readyReplicas ?? 0)),
      role: role === 'prefill' || role === 'decode' ? role : 'both',
      accelerator: acceleratorOf(template) || object.metadata.labels?.[ACCELERATOR_LABEL] || UNRESOLVED,
      gpus: gpus || 1,
      asksNoWholeGpu: gpus === 0,
      template: { metadata: { labels: podLabels }, spec: launchIn(template) },
      serverLabel: [podLabels, object.metadata.labels]
        .flatMap((labels) => SERVER_LABELS.map((key) => labels?.[key]))
        .find(Boolean),
      revision: hash('sha256', JSON.stringify(source), 'base64url').slice(0, 12),
    },
  }
}

function podsOf({ spec = {} }: Workload): { template: PodTemplateSpec; gpus: number; source: object } {
  if ('template' in spec) return { template: spec.template, gpus: gpusOf(spec.template.spec), source: spec.template }
  const group = spec.leaderWorkerTemplate ?? {}
  const { size = 1, workerTemplate = {}, leaderTemplate: template = workerTemplate } = group
  return { template, gpus: gpusOf(template.spec) + (size - 1) * gpusOf(workerTemplate.spec), source: group }
}

/** How the containers start. A fleet is held for a whole cycle, so the rest is let go. */
function launchIn({ spec }: PodTemplateSpec): PodSpec {
  const volumes = spec?.volumes?.filter(({ configMap, projected }) => configMap ?? projected)
  // The model server is the container with the GPUs. A sidecar may have the name of a server in its image or command.
  const withGpus = spec?.containers?.filter((container) => gpusOf({ containers: [container] }) > 0) ?? []
  const containers = (withGpus.length > 0 ? withGpus : (spec?.containers ?? [])).map(
    ({ name, image, command, args, env, envFrom, workingDir, volumeMounts }) => {
      return { name, image, command, args, env, envFrom, ...(volumes?.length ? { workingDir, volumeMounts } : {}) }
    },
  )
  return { containers, volumes }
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
