import { routesOf } from '../api/function-set.ts'
import { COMPONENT_LABEL } from '../protocol/names.ts'
import type { Manifest } from './manifest.ts'
import { type Component, metadataOf, type Plan, PORTS, selectorOf, sourcePorts } from './plan.ts'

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
/** In Istio's ambient mode, calls from the mesh arrive at this port, and the kubelet's probes from these addresses. */
const AMBIENT_PORT = 15008
const AMBIENT_PROBES = ['169.254.7.127/32', 'fd16:9254:7127:1337:ffff:ffff:ffff:ffff/128'].map((cidr) => ({
  ipBlock: { cidr },
}))

const tcp = (ports: readonly number[]): object[] => ports.map((port) => ({ port, protocol: 'TCP' }))

function namespaces(values: readonly string[]): object {
  return {
    namespaceSelector: {
      matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values }],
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
  const bridge = { matchLabels: selectorOf(plan, 'bridge') }
  const others = {
    matchLabels: selectorOf(plan),
    matchExpressions: [{ key: COMPONENT_LABEL, operator: 'NotIn', values: ['bridge'] }],
  }
  const senderNamespaces = plan.senders.namespaces
  // The API server, Prometheus and the kubelet can be anywhere.
  const open = [PORTS.health, PORTS.metrics, ...(plan.description.admission.length > 0 ? [plan.webhookPort] : [])]
  const senders = [namespaces([plan.namespace, ...senderNamespaces]), ADMITTED]
  const routed = plan.mode === 'knative' ? [namespaces(KNATIVE_SERVING), ADMITTED] : []
  const direct = plan.mode === 'deployment' && routesOf(plan.set, 'private').length > 0 ? senders : []
  const only = (component: Component): object => ({ matchLabels: selectorOf(plan, component) })
  const ports = sourcePorts(plan)
  return [
    policy('bridge', bridge, [
      { ports: tcp([...open, AMBIENT_PORT]) },
      {
        ports: tcp([PORTS.events]),
        from: [namespaces([plan.namespace, 'knative-eventing', ...senderNamespaces]), ADMITTED],
      },
    ]),
    policy('functions', others, [{ from: [{ podSelector: bridge }, ...routed, ...direct, ...AMBIENT_PROBES] }]),
    ...(routesOf(plan.set, 'public').length > 0 ? [policy('public', only('public'), [{}])] : []),
    ...(ports.length > 0
      ? [policy('sources', only('sources'), [{ ports: tcp([...ports, AMBIENT_PORT]), from: senders }])]
      : []),
  ]
}
