import type { HTTPGetAction } from 'kubernetes-types/core/v1.js'
import { platformTimeoutMs } from '../protocol/deadlines.ts'
import type { Manifest } from './manifest.ts'
import { addressOf, labelsOf, metadataOf, metricsSecretOf, namesIn, type Plan, PORTS } from './plan.ts'
import { deployment, disruptionBudget, LINGER, podSpec, probes, service } from './pod.ts'

/** Knative's default limit on the wait for an answer's first byte. */
const RESPONSE_START_SECONDS = 300
const BRIDGE_GRACE_SECONDS = 45

/**
 * Left alone, V8 keeps doubling its room for new objects as a process ages, though a bridge's runs need little of it.
 */
export const BRIDGE_NODE_OPTIONS = '--max-semi-space-size=4'

export function bridgeWorkload(plan: Plan): Manifest[] {
  const { set, description, senders, secureMetrics, trigger, namespace } = plan
  const hasAdmission = description.admission.length > 0
  const metricsSecret = metricsSecretOf(plan)
  const ports = [
    { name: 'events', port: 80, targetPort: PORTS.events },
    { name: secureMetrics ? 'https' : 'http', port: PORTS.metrics, targetPort: PORTS.metrics },
    ...(hasAdmission ? [{ name: 'webhook', port: 443, targetPort: PORTS.webhook }] : []),
  ]
  const pod = podSpec(plan, {
    account: 'bridge',
    args: ['bridge', set.name],
    calls: true,
    env: {
      ...plan.bridgeOnly,
      NODE_OPTIONS: BRIDGE_NODE_OPTIONS,
      K_SINK: addressOf(plan, 'functions'),
      ...(hasAdmission ? { ADMISSION_SINK: addressOf(plan, 'admission') } : {}),
      LEADER_ELECT: 'true',
      METRICS_BIND_ADDRESS: `:${PORTS.metrics}`,
      METRICS_SECURE: String(secureMetrics),
      ...(metricsSecret ? { METRICS_CERT_SECRET: metricsSecret } : {}),
      HEALTH_PROBE_BIND_ADDRESS: `:${PORTS.health}`,
      EVENTS_BIND_ADDRESS: `:${PORTS.events}`,
      ...(hasAdmission ? { WEBHOOK_BIND_ADDRESS: `:${PORTS.webhook}` } : {}),
      // The functions' ServiceAccount is the one that sources and CronJobs send as.
      ...(senders
        ? { ALLOW_SENDERS: [`${namespace}/${namesIn(plan).functions}`, ...senders].join(',') }
        : { ALLOW_UNAUTHENTICATED: 'true' }),
      ...(trigger === 'bridge' ? {} : { RUN_SCHEDULES: 'false' }),
    },
    moreEnv: [{ name: 'POD_IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } }],
    container: {
      ports: ports.map(({ name, targetPort }) => ({ name, containerPort: targetPort })),
      ...probes(PORTS.health),
      ...LINGER,
    },
  })
  return [
    service(plan, 'bridge', ports),
    deployment(plan, 'bridge', 2, { ...pod, terminationGracePeriodSeconds: BRIDGE_GRACE_SECONDS }),
    disruptionBudget(plan, 'bridge'),
  ]
}

/**
 * Admission webhooks get a server of their own that stays warm, so that reconcilers can scale to zero and their backlog
 * cannot delay a review.
 */
export function functionWorkloads(plan: Plan): Manifest[] {
  const { functions, admission } = plan.description
  return [
    ...(functions.length > 0 ? functionServer(plan, 'functions', platformTimeoutMs(functions)) : []),
    ...(admission.length > 0 ? functionServer(plan, 'admission', platformTimeoutMs(admission)) : []),
  ]
}

function functionServer(plan: Plan, component: 'functions' | 'admission', timeoutMs: number): Manifest[] {
  const timeoutSeconds = Math.ceil(timeoutMs / 1000)
  // Admission webhooks never scale to zero, so they gain nothing from Knative, and would block writes whenever it is
  // down.
  const isKnative = plan.mode === 'knative' && component === 'functions'
  const pod = podSpec(plan, {
    account: 'functions',
    args: ['serve', plan.set.name],
    runsFunctions: true,
    env: { BRIDGE_ACCOUNT: `${plan.namespace}/${namesIn(plan).bridge}` },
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
      deployment(plan, component, 2, { ...pod, terminationGracePeriodSeconds: timeoutSeconds }),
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
        labels: { ...labelsOf(plan, component), 'networking.knative.dev/visibility': 'cluster-local' },
      },
      spec: { template },
    },
  ]
}

export function sourceWorkload(plan: Plan): Manifest[] {
  if (plan.set.sources.size === 0) return []
  const env = { K_SINK: addressOf(plan, 'bridge') }
  return [
    deployment(
      plan,
      'sources',
      1,
      podSpec(plan, { account: 'functions', args: ['sources', plan.set.name], runsFunctions: true, calls: true, env }),
    ),
  ]
}
