import { routesOf } from '../api/function-set.ts'
import type { Manifest } from './manifest.ts'
import { type Component, labelsOf, metadataOf, type Plan, PORTS, sourcePorts } from './plan.ts'

/** Where Knative's activator and autoscaler run, and the usual homes of its ingress gateways. */
const KNATIVE_SERVING = [
  'knative-serving',
  'kourier-system',
  'istio-system',
  'contour-internal',
  'knative-serving-ingress',
]
/** Lets in any other namespace, such as that of another gateway. */
const ADMITTED = { namespaceSelector: { matchLabels: { 'ebbtide.dev/ingress': 'allowed' } } }

function namespaces(values: readonly string[]): object {
  return {
    namespaceSelector: {
      matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: [...new Set(values)] }],
    },
  }
}

/** Limits who can connect to the set. Where it connects to is left open: only its operator knows that. */
export function networkPolicies(plan: Plan): Manifest[] {
  const policy = (component: Component, podSelector: object, ingress: readonly object[]): Manifest => ({
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: metadataOf(plan, component),
    spec: { podSelector, policyTypes: ['Ingress'], ingress },
  })
  const bridge = { matchLabels: labelsOf(plan, 'bridge') }
  const others = {
    matchLabels: labelsOf(plan),
    matchExpressions: [{ key: 'app.kubernetes.io/component', operator: 'NotIn', values: ['bridge'] }],
  }
  const senderNamespaces = plan.senders?.map((sender) => sender.replace(/^.*=|\/.*$/g, '')) ?? []
  // The API server, Prometheus and the kubelet can be anywhere.
  const open = [PORTS.health, PORTS.metrics, ...(plan.description.admission.length > 0 ? [PORTS.webhook] : [])]
  const senders = [namespaces([plan.namespace, ...senderNamespaces]), ADMITTED]
  const routed = plan.mode === 'knative' ? [namespaces(KNATIVE_SERVING), ADMITTED] : []
  const direct = plan.mode === 'deployment' && routesOf(plan.set, 'private').length > 0 ? senders : []
  const only = (component: Component): object => ({ matchLabels: labelsOf(plan, component) })
  const ports = sourcePorts(plan).map((port) => ({ port }))
  return [
    policy('bridge', bridge, [
      { ports: open.map((port) => ({ port })) },
      {
        ports: [{ port: PORTS.events }],
        from: [namespaces([plan.namespace, 'knative-eventing', ...senderNamespaces]), ADMITTED],
      },
    ]),
    policy('functions', others, [{ from: [{ podSelector: bridge }, ...routed, ...direct] }]),
    ...(routesOf(plan.set, 'public').length > 0 ? [policy('public', only('public'), [{}])] : []),
    ...(ports.length > 0 ? [policy('sources', only('sources'), [{ ports, from: senders }])] : []),
  ]
}
