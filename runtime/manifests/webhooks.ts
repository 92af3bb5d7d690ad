import { type AdmissionFunction, hasEffects, operationsOf, reviewsScale } from '../api/admission.ts'
import { timeoutOf } from '../api/describe.ts'
import { type FunctionSet, isAdmission } from '../api/function-set.ts'
import { unreviewedNamespaces } from '../api/unreviewed.ts'
import { apiVersionsOf, groupOf } from '../kube/kind-ref.ts'
import { WEBHOOK_CONFIGURATIONS } from '../kube/webhook-configurations.ts'
import { namesOf } from '../protocol/names.ts'
import type { Manifest, Placement } from './manifest.ts'

/** A fail-closed webhook on one of these could keep us, or what we run on, from ever starting. */
const NEEDED_TO_START = new Set([
  ...['Pod', 'Service', 'Endpoints', 'ConfigMap', 'Secret', 'ServiceAccount'].map((kind) => `/${kind}`),
  ...['Deployment', 'ReplicaSet', 'DaemonSet', 'StatefulSet'].map((kind) => `apps/${kind}`),
  'autoscaling/HorizontalPodAutoscaler',
  'coordination.k8s.io/Lease',
  'discovery.k8s.io/EndpointSlice',
])
const NAMESPACE_LABEL = 'kubernetes.io/metadata.name'
/** AKS would add its own namespaces to each `namespaceSelector`, and the next apply would conflict with that edit. */
const LEFT_ALONE_BY_AKS = { 'admissions.enforcer/disabled': 'true' }

/** @param outside Where a bridge outside the cluster listens. By default its Service is called. */
export function webhooksOf(
  set: FunctionSet,
  placement: Placement,
  outside?: { readonly url: string; readonly caBundle: string; readonly secret?: string },
): (Manifest & { readonly webhooks: readonly object[] })[] {
  const names = namesOf(placement.installation, placement.namespace)
  // The bridge writes a Service's path, with its secret. One that was given here would conflict at the next apply.
  const clientConfig = (name: string): object =>
    outside
      ? { caBundle: outside.caBundle, url: [outside.url, name, outside.secret].filter(Boolean).join('/') }
      : { service: { namespace: placement.namespace, name: names.bridge, port: 443 } }
  return Object.entries(WEBHOOK_CONFIGURATIONS).flatMap(([form, { apiVersion, kind }]) => {
    const webhooks = [...set.functions].flatMap(([name, declared]) =>
      isAdmission(declared) && declared.form === form
        ? resourcesOf(declared).map((resources, index) => ({
            name: `${name}.${index > 0 ? 'scale.' : ''}${set.name}.ebbtide.dev`,
            clientConfig: clientConfig(name),
            ...webhook(name, index > 0 ? { ...declared, objectSelector: undefined } : declared, resources, placement),
          }))
        : [],
    )
    const metadata = { name: names.clusterWide, annotations: LEFT_ALONE_BY_AKS }
    return webhooks.length > 0 ? { apiVersion, kind, metadata, webhooks } : []
  })
}

/** For each webhook of a function. A Scale has no labels, so with an `objectSelector` it needs a second, without one. */
function resourcesOf(declared: AdmissionFunction): string[][] {
  const { target, subresource, objectSelector } = declared
  const [main, scale] = [[target.plural, subresource].filter(Boolean).join('/'), `${target.plural}/scale`]
  if (!reviewsScale(declared)) return [[main]]
  return objectSelector ? [[main], [scale]] : [[main, scale]]
}

function webhook(
  name: string,
  declared: AdmissionFunction,
  resources: readonly string[],
  { namespace, watchNamespace }: Placement,
): object {
  const { target, failurePolicy = 'Fail', objectSelector, namespaceSelector } = declared
  const group = groupOf(target.apiVersion)
  const isNeeded = NEEDED_TO_START.has(`${group}/${target.kind}`) || group.endsWith('knative.dev')
  const matchExpressions = [
    ...(namespaceSelector?.matchExpressions ?? []),
    ...(watchNamespace ? [{ key: NAMESPACE_LABEL, operator: 'In', values: [watchNamespace] }] : []),
    ...(isNeeded ? [{ key: NAMESPACE_LABEL, operator: 'NotIn', values: unreviewedNamespaces(namespace) }] : []),
  ]
  const selector = { ...namespaceSelector, ...(matchExpressions.length > 0 ? { matchExpressions } : {}) }
  return {
    admissionReviewVersions: ['v1'],
    sideEffects: hasEffects(declared) ? 'NoneOnDryRun' : 'None',
    ...(declared.reinvoke ? { reinvocationPolicy: 'IfNeeded' } : {}),
    failurePolicy,
    timeoutSeconds: Math.ceil(timeoutOf(name, declared) / 1000) + 2,
    rules: [
      {
        apiGroups: [group],
        apiVersions: apiVersionsOf(target).map((each) => each.split('/').at(-1)),
        resources,
        operations: operationsOf(declared),
        scope: target.namespaced ? 'Namespaced' : 'Cluster',
      },
    ],
    ...(Object.keys(selector).length > 0 ? { namespaceSelector: selector } : {}),
    ...(objectSelector ? { objectSelector } : {}),
  }
}
