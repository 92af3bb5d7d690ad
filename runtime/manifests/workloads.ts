import { timeoutOf } from '../api/describe.ts'
import { routesOf } from '../api/function-set.ts'
import type { HTTPGetAction } from '../openapi/types/core/v1.ts'
import { platformTimeoutMs } from '../protocol/deadlines.ts'
import type { Manifest } from './manifest.ts'
import {
  addressOf,
  labelsOf,
  metadataOf,
  metricsSecretOf,
  namesIn,
  type Plan,
  PORTS,
  selectorOf,
  sourcePorts,
  type Variables,
} from './plan.ts'
import { deployment, disruptionBudget, LINGER, podSpec, probes, service } from './pod.ts'

/** Knative's default limit on the wait for an answer's first byte. */
const RESPONSE_START_SECONDS = 300
const BRIDGE_GRACE_SECONDS = 45
const SERVERS = ['functions', 'admission', 'public'] as const
type Server = (typeof SERVERS)[number]

/**
 * Left alone, V8 keeps doubling its room for new objects as a process ages, though a bridge's runs need little of it.
 */
export const BRIDGE_NODE_OPTIONS = '--max-semi-space-size=4'

export function bridgeWorkload(plan: Plan): Manifest[] {
  const { set, description, secureMetrics, trigger, namespace, webhookPort } = plan
  const hasAdmission = description.admission.length > 0
  const metricsSecret = metricsSecretOf(plan)
  const exposed = routesOf(set, 'public').length > 0 ? [`${namespace}/${namesIn(plan).public}`] : []
  const ports = [
    { name: 'events', port: 80, targetPort: PORTS.events },
    { name: secureMetrics ? 'https' : 'http', port: PORTS.metrics, targetPort: PORTS.metrics },
    ...(hasAdmission ? [{ name: 'webhook', port: 443, targetPort: webhookPort }] : []),
  ]
  const pod = podSpec(plan, {
    account: 'bridge',
    args: ['bridge', set.name],
    calls: true,
    nodeOptions: [BRIDGE_NODE_OPTIONS],
    env: {
      BRIDGE_ACCOUNT: `${namespace}/${namesIn(plan).bridge}`,
      K_SINK: addressOf(plan, 'functions'),
      ...(hasAdmission ? { ADMISSION_SINK: addressOf(plan, 'admission') } : {}),
      LEADER_ELECT: 'true',
      LEADER_ELECTION_ID: plan.leaderLease,
      METRICS_BIND_ADDRESS: `:${PORTS.metrics}`,
      METRICS_SECURE: String(secureMetrics),
      ...(metricsSecret ? { METRICS_CERT_SECRET: metricsSecret } : {}),
      HEALTH_PROBE_BIND_ADDRESS: `:${PORTS.health}`,
      EVENTS_BIND_ADDRESS: `:${PORTS.events}`,
      ...(hasAdmission ? { WEBHOOK_BIND_ADDRESS: `:${webhookPort}` } : {}),
      // The functions' ServiceAccount is the one that sources and CronJobs send as.
      ...(plan.allowsAnyone
        ? { ALLOW_UNAUTHENTICATED: 'true' }
        : { ALLOW_SENDERS: [`${namespace}/${namesIn(plan).functions}`, ...exposed, ...plan.senders.all].join(',') }),
      ...(trigger === 'bridge' ? {} : { RUN_SCHEDULES: 'false' }),
      // A CronJob's Pod waits for the next leader. A PingSource gives up within seconds.
      ...(trigger === 'pingsource' ? { MAKE_UP_TICKS: 'true' } : {}),
    },
    moreEnv: [{ name: 'POD_IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } }],
    container: {
      ports: ports.map(({ name, targetPort }) => ({ name, containerPort: targetPort })),
      ...probes(PORTS.health),
      ...LINGER,
    },
  })
  // The API server and Prometheus are in no mesh, and a sidecar in strict mode would turn them away.
  const unmeshed = [PORTS.metrics, ...(hasAdmission ? [webhookPort] : [])]
  return [
    service(plan, 'bridge', ports),
    peerService(plan),
    deployment(
      plan,
      'bridge',
      { ...pod, terminationGracePeriodSeconds: BRIDGE_GRACE_SECONDS },
      { 'traffic.sidecar.istio.io/excludeInboundPorts': unmeshed.join(',') },
    ),
    disruptionBudget(plan, 'bridge'),
  ]
}

/** A standby calls the leader at its Pod's IP. Istio's sidecars secure such a call only if a headless Service lists it. */
function peerService(plan: Plan): Manifest {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: `${plan.installation}-peers`, namespace: plan.namespace },
    spec: {
      clusterIP: 'None',
      publishNotReadyAddresses: true,
      selector: selectorOf(plan, 'bridge'),
      ports: [{ name: 'tcp-events', port: PORTS.events, targetPort: PORTS.events }],
    },
  }
}

/**
 * Admission webhooks get a server of their own that stays warm, so that reconcilers can scale to zero and their backlog
 * cannot delay a review.
 */
export function functionWorkloads(plan: Plan): Manifest[] {
  const { functions, handlers, admission } = plan.description
  const timed = (which: 'public' | 'private'): { timeoutMs: number }[] =>
    routesOf(plan.set, which).map(([name, routes]) => ({ timeoutMs: timeoutOf(name, routes) }))
  const served = { functions: [...functions, ...handlers, ...timed('private')], admission, public: timed('public') }
  return SERVERS.flatMap((component) =>
    served[component].length > 0 ? functionServer(plan, component, platformTimeoutMs(served[component])) : [],
  )
}

/** A sender may call routes here. It may not run functions, which would bypass the bridge's queue. */
function routeVariables(plan: Plan, which: 'public' | 'private'): Variables {
  const names = routesOf(plan.set, which).map(([name]) => name)
  if (names.length === 0) return {}
  const senders = plan.senders.ofRoutes(names)
  return { BRIDGE_URL: addressOf(plan, 'bridge'), ...(senders.length > 0 ? { ALLOW_SENDERS: senders.join(',') } : {}) }
}

function serverVariables(plan: Plan, component: Server): Variables {
  if (component === 'public') return { PUBLIC_ROUTES: 'true', ...routeVariables(plan, 'public') }
  const bridge = { BRIDGE_ACCOUNT: `${plan.namespace}/${namesIn(plan).bridge}` }
  if (component === 'admission') return bridge
  return {
    ...bridge,
    ...routeVariables(plan, 'private'),
    ...(plan.eventSink?.uri ? { K_SINK: plan.eventSink.uri } : {}),
  }
}

function functionServer(plan: Plan, component: Server, timeoutMs: number): Manifest[] {
  const env = serverVariables(plan, component)
  const timeoutSeconds = Math.ceil(timeoutMs / 1000)
  // Admission webhooks never scale to zero, so they gain nothing from Knative, and would block writes whenever it is
  // down.
  const isKnative = plan.mode === 'knative' && component !== 'admission'
  const pod = podSpec(plan, {
    account: component === 'public' ? 'public' : 'functions',
    args: ['serve', plan.set.name],
    runsFunctions: true,
    calls: 'BRIDGE_URL' in env,
    env,
    container: {
      ports: [{ containerPort: PORTS.functions }],
      // With no period, Knative's sidecar probes every 50 ms, which is its fastest cold start. It fills in the port.
      ...(isKnative
        ? { readinessProbe: { httpGet: { path: '/readyz' } as HTTPGetAction } }
        : { ...probes(PORTS.functions), ...LINGER }),
    },
  })
  if (!isKnative) {
    return [
      service(plan, component, [{ name: 'http', port: 80, targetPort: PORTS.functions }]),
      deployment(plan, component, { ...pod, terminationGracePeriodSeconds: timeoutSeconds }),
      disruptionBudget(plan, component),
    ]
  }
  const { labels, ...metadata } = metadataOf(plan, component)
  const template = {
    metadata: { labels },
    spec: {
      timeoutSeconds,
      ...(timeoutSeconds > RESPONSE_START_SECONDS ? { responseStartTimeoutSeconds: timeoutSeconds } : {}),
      ...pod,
    },
  }
  return [
    {
      apiVersion: 'serving.knative.dev/v1',
      kind: 'Service',
      metadata: {
        ...metadata,
        labels: {
          ...labelsOf(plan, component),
          ...(component === 'public' ? {} : { 'networking.knative.dev/visibility': 'cluster-local' }),
        },
      },
      spec: { template },
    },
  ]
}

export function sourceWorkload(plan: Plan): Manifest[] {
  if (plan.set.sources.size === 0) return []
  const env = { K_SINK: addressOf(plan, 'bridge') }
  const ports = sourcePorts(plan)
  const container = ports.length > 0 ? { ports: ports.map((containerPort) => ({ containerPort })) } : {}
  const shape = { args: ['sources', plan.set.name], runsFunctions: true, calls: true, env, container }
  return [
    ...(ports.length > 0
      ? [
          service(
            plan,
            'sources',
            ports.map((port) => ({ name: `port-${port}`, port })),
          ),
        ]
      : []),
    deployment(plan, 'sources', podSpec(plan, { account: 'functions', ...shape })),
  ]
}
