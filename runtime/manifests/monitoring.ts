import { GAUGES_PATH } from '../protocol/names.ts'
import { isJsonObject } from '../util/json.ts'
import { parseYaml } from '../util/yaml.ts'
import type { Manifest } from './manifest.ts'
import { labelsOf, metadataOf, metricsSecretOf, namesIn, type Plan, PORTS, selectorOf } from './plan.ts'

const RBAC = 'rbac.authorization.k8s.io'
const OPERATOR = 'monitoring.coreos.com/v1'

/** The role is there even with no reader, for whoever scrapes to bind. */
export function metricsAccess(plan: Plan): Manifest[] {
  if (!plan.secureMetrics) return []
  const metadata = { name: `${namesIn(plan).clusterWide}-metrics-reader` }
  const rules = [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }]
  const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name: metadata.name }
  const subjects = plan.metricsReaders
  return [
    { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata, rules },
    ...(subjects.length > 0
      ? [{ apiVersion: `${RBAC}/v1`, kind: 'ClusterRoleBinding', metadata, roleRef, subjects }]
      : []),
  ]
}

export function monitoringOf(plan: Plan): Manifest[] {
  const { alerts, dashboard } = plan.monitoring
  const { installation, namespace, set } = plan
  const metadata = (suffix: string, own: Record<string, string> = {}): Manifest['metadata'] => ({
    name: `${installation}-${suffix}`,
    namespace,
    labels: { ...labelsOf(plan), ...own, ...plan.monitoringLabels },
  })
  const all: Manifest[] = []
  if (plan.serviceMonitor) {
    const own = metadata('bridge', metadataOf(plan, 'bridge').labels)
    all.push({ apiVersion: OPERATOR, kind: 'ServiceMonitor', metadata: own, spec: scrapes(plan) })
  }
  if (alerts)
    all.push({ apiVersion: OPERATOR, kind: 'PrometheusRule', metadata: metadata('alerts'), spec: rulesIn(alerts) })
  if (dashboard) {
    const own = metadata('dashboard', { grafana_dashboard: '1' })
    all.push({ apiVersion: 'v1', kind: 'ConfigMap', metadata: own, data: { [`${set.name}.json`]: dashboard } })
  }
  return all
}

function rulesIn(file: string): object {
  const rules = parseYaml(file)
  if (!isJsonObject(rules) || !Array.isArray(rules.groups))
    throw new TypeError("the set's alerts are not a Prometheus rule file: expected a list under groups")
  return { groups: rules.groups }
}

/**
 * Each replica is scraped for its own metrics. The set's gauges are scraped at the Service, as one target that outlives
 * any Pod: so when the leader changes, a gauge is neither missing nor there twice, and an HPA or KEDA sees nothing.
 *
 * Without `honorLabels`, so a series' own `namespace` is stored as `exported_namespace`.
 */
function scrapes(plan: Plan): object {
  const host = `${namesIn(plan).bridge}.${plan.namespace}.svc`
  const secure = {
    port: 'https',
    scheme: 'https',
    bearerTokenFile: '/var/run/secrets/kubernetes.io/serviceaccount/token',
    tlsConfig: { ca: { secret: { name: metricsSecretOf(plan), key: 'ca.crt' } }, serverName: host },
  }
  const endpoint = { ...(plan.secureMetrics ? secure : { port: 'http' }), interval: '10s' }
  // Prometheus takes targets that are left with the same labels for one.
  const relabelings = [
    { action: 'replace', targetLabel: '__address__', replacement: `${host}:${PORTS.metrics}` },
    { action: 'labeldrop', regex: 'pod|container|node' },
  ]
  const endpoints = plan.description.metrics.some(({ type }) => type === 'gauge')
    ? [
        { ...endpoint, path: '/metrics', params: { gauges: ['false'] } },
        { ...endpoint, path: GAUGES_PATH, relabelings },
      ]
    : [{ ...endpoint, path: '/metrics' }]
  return { selector: { matchLabels: selectorOf(plan, 'bridge') }, endpoints }
}
