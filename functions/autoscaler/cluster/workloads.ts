import { hash } from 'node:crypto'
import type { ObjectOf } from 'ebbtide'
import { Deployment, StatefulSet } from 'ebbtide/kinds'
import type { PodSpec, PodTemplateSpec } from 'ebbtide/types/core/v1'
import { LeaderWorkerSet } from '../api/kinds.ts'
import { sum } from '../model/sum.ts'
import type { Declaration, Resolution, Target } from '../model/variant.ts'
import type { ListedKind } from '../settings.ts'
import { gpusOf, productsWanted } from './gpus.ts'
import { quotaUseOf } from './quotas.ts'

export const BUILT_IN_KINDS = [Deployment, StatefulSet, LeaderWorkerSet] as const
export type BuiltInKind = (typeof BUILT_IN_KINDS)[number]
export type Workload = ObjectOf<BuiltInKind>

export type WorkloadKind = BuiltInKind | ListedKind
/** For a function's declaration. `index.ts` adds the kinds that `SCALE_TARGET_KINDS` lists. */
export const WORKLOAD_KINDS: readonly WorkloadKind[] = BUILT_IN_KINDS

export const GROUP_LABEL = 'leaderworkerset.sigs.k8s.io/name'
const SERVER_LABELS = ['llm-d.ai/engine-type', 'inference.networking.k8s.io/engine-type']
const ACCELERATOR_LABEL = 'inference.optimization/acceleratorName'

/** Labels on a declaring object that say something of its workloads. */
export const DECLARED_LABELS: readonly string[] = [...SERVER_LABELS, ACCELERATOR_LABEL]

export function kindNamed<K extends WorkloadKind>(
  kinds: readonly K[],
  { ref }: Pick<Declaration, 'ref'>,
): K | undefined {
  return kinds.find(
    ({ kind, apiVersion }) => kind === (ref.kind || 'Deployment') && apiVersion === (ref.apiVersion || apiVersion),
  )
}

/** What runs for a target, in whichever kind of object it was found. */
export interface Running
  extends Pick<
    Target,
    'generation' | 'isRollingOut' | 'olderPods' | 'isCreatingPods' | 'replicaFailure' | 'selector' | 'runsThrough'
  > {
  readonly specReplicas: number
  readonly statusReplicas: number
  readonly readyReplicas: number
  /** The template of a replica's Pod, which in a LeaderWorkerSet is the leader. */
  readonly template: PodTemplateSpec
  /** The other Pods of a replica. */
  readonly workers?: { readonly count: number; readonly template: PodTemplateSpec }
  /** Changes with the Pod templates. */
  readonly source: unknown
}

/** @param workload The object of a built-in kind that the variant names, if it exists. */
export function resolveTarget(declaration: Declaration, workload: Workload | undefined): Resolution {
  const kind = kindNamed(BUILT_IN_KINDS, declaration)?.kind
  if (!kind) {
    const named = [declaration.ref.apiVersion, declaration.ref.kind].filter(Boolean).join(' ')
    const builtIn = BUILT_IN_KINDS.map(({ id }) => id).join(', ')
    return { problem: `${named} cannot be scaled: name one of ${builtIn}, or list its kind in SCALE_TARGET_KINDS` }
  }
  if (!workload || workload.metadata.deletionTimestamp) return absent(declaration, kind, workload !== undefined)
  return { target: targetOf(declaration, kind, runningIn(workload)) }
}

export function absent({ ref, namespace }: Declaration, kind: string, isBeingDeleted: boolean): Resolution {
  return { problem: `${kind} ${ref.name} ${isBeingDeleted ? 'is being deleted' : `does not exist in ${namespace}`}` }
}

export function runningIn(workload: Workload): Running {
  const { spec = {}, status, metadata } = workload
  const conditionOf = (type: string): { status: string; message?: string } | undefined =>
    status?.conditions?.find((condition) => condition.type === type)
  const counts = {
    generation: metadata.generation,
    specReplicas: spec.replicas ?? 1,
    statusReplicas: status?.replicas ?? 0,
    readyReplicas: status?.readyReplicas ?? 0,
  }
  if (!('template' in spec)) {
    const group = spec.leaderWorkerTemplate ?? {}
    const { size = 1, workerTemplate = {}, leaderTemplate: template = workerTemplate } = group
    return {
      ...counts,
      template,
      workers: { count: size - 1, template: workerTemplate },
      source: group,
      selector: { [GROUP_LABEL]: metadata.name },
      isRollingOut: conditionOf('UpdateInProgress')?.status === 'True',
    }
  }
  const failure = conditionOf('ReplicaFailure')
  const deployed = workload.kind === 'Deployment' ? workload.status : undefined
  const { updatedReplicas = counts.statusReplicas, availableReplicas = 0, unavailableReplicas = 0 } = deployed ?? {}
  const isBehind =
    deployed?.observedGeneration !== metadata.generation ||
    availableReplicas + unavailableReplicas > counts.statusReplicas
  const olderPods = counts.statusReplicas - updatedReplicas
  // A rollout that is paused or past its deadline may last for days, and must not freeze the model for as long.
  const isMoving =
    workload.kind === 'Deployment' && !workload.spec?.paused && conditionOf('Progressing')?.status !== 'False'
  return {
    ...counts,
    template: spec.template,
    source: spec.template,
    selector: spec.selector?.matchLabels,
    isRollingOut: isMoving && olderPods > 0,
    olderPods,
    isCreatingPods: deployed && isBehind && failure?.status !== 'True',
    replicaFailure: failure?.status === 'True' ? failure.message : undefined,
  }
}

/** @param declaration All but `ref` and `namespace` only add to what the workload says of itself. */
export function targetOf(
  { ref, namespace, object, role: declaredRole }: Pick<Declaration, 'ref' | 'namespace' | 'object' | 'role'>,
  kind: string,
  running: Running,
): Target {
  const { template, workers, source, readyReplicas, ...counts } = running
  const pods = [{ count: 1, template }, ...(workers ? [workers] : [])]
  const gpus = pods.flatMap(({ count, template: { spec } }) =>
    [...gpusOf(spec)].map(([resource, each]) => ({ resource, total: count * each })),
  )
  const podLabels = template.metadata?.labels ?? {}
  const role = declaredRole ?? podLabels['llm-d.ai/role']
  return {
    kind,
    name: ref.name,
    namespace,
    ...counts,
    current: counts.specReplicas,
    pending: Math.max(0, counts.specReplicas - readyReplicas),
    role: role === 'prefill' || role === 'decode' ? role : 'both',
    ...productsWanted(template, object.metadata.labels?.[ACCELERATOR_LABEL]),
    resource: gpus[0]?.resource,
    claimsDevices: Boolean(template.spec?.resourceClaims?.length),
    gpus: sum(gpus, ({ total }) => total) || 1,
    quotaUse: quotaUseOf(pods),
    template: { metadata: { labels: podLabels }, spec: launchIn(template) },
    serverLabel: [podLabels, object.metadata.labels]
      .flatMap((labels) => SERVER_LABELS.map((key) => labels?.[key]))
      .find(Boolean),
    revision: hash('sha256', JSON.stringify(source), 'base64url').slice(0, 12),
  }
}

/** Keeps only how the containers start, as the whole fleet is held in memory for a cycle. */
function launchIn({ spec }: PodTemplateSpec): PodSpec {
  const volumes = spec?.volumes?.filter(({ configMap, projected }) => configMap ?? projected)
  // The model server is the container with the GPUs. A sidecar may have the name of a server in its image or command.
  const withGpus = spec?.containers?.filter((each) => each.resources?.claims || gpusOf({ containers: [each] }).size > 0)
  const containers = (withGpus?.length ? withGpus : (spec?.containers ?? [])).map(
    ({ name, image, command, args, env, envFrom, workingDir, volumeMounts }) => {
      return { name, image, command, args, env, envFrom, ...(volumes?.length ? { workingDir, volumeMounts } : {}) }
    },
  )
  return { containers, volumes }
}
