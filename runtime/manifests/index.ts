import { crdsOf } from './crd.ts'
import { brokerTriggers, sinkBinding } from './eventing.ts'
import type { Manifest } from './manifest.ts'
import { networkPolicies } from './network.ts'
import { labelsOf, metadataOf, metricsSecretOf, namesIn, type Plan } from './plan.ts'
import { rbacOf } from './rbac.ts'
import { triggersOf } from './triggers.ts'
import { webhooksOf } from './webhooks.ts'
import { bridgeWorkload, functionWorkloads, sourceWorkload } from './workloads.ts'

/**
 * A whole installation, in an order that applies cleanly: nothing comes before what it needs, and webhooks come last.
 */
export function manifestsOf(plan: Plan): Manifest[] {
  const { set, namespace, secureMetrics, bridgeOnly } = plan
  const leaderLease = bridgeOnly.LEADER_ELECTION_ID ?? set.defaults?.LEADER_ELECTION_ID
  const own = [
    ...rbacOf(set, plan, {
      authentication: true,
      issuedCertificate: true,
      secureMetrics,
      leaderLease,
      metricsSecret: metricsSecretOf(plan),
    }),
    ...(secureMetrics ? [metricsReader(plan)] : []),
    ...networkPolicies(plan),
    // First, so that the functions' first Pods have their sink already.
    ...sinkBinding(plan),
    ...functionWorkloads(plan),
    ...bridgeWorkload(plan),
    ...sourceWorkload(plan),
    ...triggersOf(plan),
    ...brokerTriggers(plan),
    ...(plan.serviceMonitor ? [serviceMonitor(plan)] : []),
    ...webhooksOf(set, plan),
  ]
  // The namespace and the CRDs have no labels, so that deleting by label spares them and the data in them.
  const labelled = own.map((each) => ({
    ...each,
    metadata: { ...each.metadata, labels: { ...labelsOf(plan), ...each.metadata.labels } },
  }))
  return [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }, ...crdsOf(set), ...labelled]
}

/** Bound to no one. It is there for whoever scrapes. */
function metricsReader(plan: Plan): Manifest {
  const metadata = { name: `${namesIn(plan).clusterWide}-metrics-reader` }
  return {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata,
    rules: [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }],
  }
}

/** Without `honorLabels`, so a series' own `namespace` is stored as `exported_namespace`. */
function serviceMonitor(plan: Plan): Manifest {
  const secure = {
    port: 'https',
    scheme: 'https',
    bearerTokenFile: '/var/run/secrets/kubernetes.io/serviceaccount/token',
    tlsConfig: {
      ca: { secret: { name: metricsSecretOf(plan), key: 'ca.crt' } },
      serverName: `${namesIn(plan).bridge}.${plan.namespace}.svc`,
    },
  }
  const endpoint = { ...(plan.secureMetrics ? secure : { port: 'http' }), path: '/metrics', interval: '10s' }
  const spec = { selector: { matchLabels: labelsOf(plan, 'bridge') }, endpoints: [endpoint] }
  return { apiVersion: 'monitoring.coreos.com/v1', kind: 'ServiceMonitor', metadata: metadataOf(plan, 'bridge'), spec }
}
