import { groupOf, type KindRef } from '../kube/kind-ref.ts'
import { WEBHOOK_CONFIGURATIONS } from '../kube/webhook-configurations.ts'
import { namesOf } from '../protocol/names.ts'
import type { Manifest, Placement } from './manifest.ts'
import { labelsOf, metadataOf, type Plan } from './plan.ts'
import { podSpec } from './pod.ts'
import { account } from './rbac.ts'

export const POD: KindRef = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true }
const DEPLOYMENT: KindRef = { apiVersion: 'apps/v1', kind: 'Deployment', plural: 'deployments', namespaced: true }
const KNATIVE: KindRef = { apiVersion: 'serving.knative.dev/v1', kind: 'Service', plural: 'services', namespaced: true }

/** Under Helm's own limit of five minutes, so that a Pod that cannot start is reported as such. */
const DEADLINE_SECONDS = 240

export interface Stage {
  readonly objects: readonly { readonly kind: KindRef; readonly name: string }[]
  /** The Pods that must have ended before the next stage. */
  readonly components: readonly string[]
}

/** What `undeploy` deletes, in order: each caller goes before what it calls. */
export function stagesOf({ installation, namespace }: Placement): Stage[] {
  const workloads = (components: readonly string[], ...kinds: KindRef[]): Stage => ({
    components,
    objects: kinds.flatMap((kind) => components.map((component) => ({ kind, name: `${installation}-${component}` }))),
  })
  const name = namesOf(installation, namespace).clusterWide
  return [
    { objects: Object.values(WEBHOOK_CONFIGURATIONS).map((kind) => ({ kind, name })), components: [] },
    workloads(['sources', 'bridge'], DEPLOYMENT),
    workloads(['functions', 'public', 'admission', 'webhooks'], DEPLOYMENT, KNATIVE),
  ]
}

/** Helm deletes everything at once. This runs first, so that the Pods end while they still have their permissions. */
export function undeployHook(plan: Plan): Manifest[] {
  const metadata = metadataOf(plan, 'undeploy')
  const objects = stagesOf(plan).flatMap((stage) => stage.objects)
  const deletes = objects
    .filter(({ kind }) => kind.namespaced || plan.description.admission.some(({ converts }) => !converts))
    .map(({ kind, name }) => ({
      ...{ where: kind.namespaced ? ('own' as const) : ('cluster' as const), name },
      ...{ group: groupOf(kind.apiVersion), resource: kind.plural, verbs: ['delete'] },
    }))
  const placement = { installation: plan.installation, namespace: plan.namespace }
  const access = account(
    metadata.name,
    [...deletes, { where: 'own', group: '', resource: 'pods', verbs: ['list'] }],
    placement,
  )
  const pod = podSpec(plan, { account: 'functions', args: ['undeploy', plan.set.name] })
  const template = {
    metadata: { labels: { ...labelsOf(plan, 'undeploy'), 'sidecar.istio.io/inject': 'false' } },
    spec: { ...pod, serviceAccountName: metadata.name, restartPolicy: 'Never' },
  }
  const spec = { backoffLimit: 2, activeDeadlineSeconds: DEADLINE_SECONDS, template }
  return [...access, { apiVersion: 'batch/v1', kind: 'Job', metadata, spec }].map((each) => {
    const annotations = {
      'helm.sh/hook': 'pre-delete',
      'helm.sh/hook-weight': each.kind === 'Job' ? '1' : '0',
      'helm.sh/hook-delete-policy': 'before-hook-creation,hook-succeeded',
    }
    return { ...each, metadata: { ...each.metadata, annotations } }
  })
}
