import { ApiError, matchesSelector, type ObjectOf } from 'ebbtide'
import { type Pod, Service } from 'ebbtide/kinds'
import { promString } from 'ebbtide/prometheus'
import { isSubset } from '../../cluster/pools.ts'
import { ifForbidden } from '../../cluster/scope.ts'
import { runningIn } from '../../cluster/workloads.ts'
import { connect } from '../../metrics/connect.ts'
import { Flags } from '../../metrics/launch/flags.ts'
import { firstOf, latest, PerReplica } from '../../metrics/promql.ts'
import { recognise } from '../../metrics/servers/recognise.ts'
import type { ModelServer } from '../../metrics/servers/server.ts'
import { PodMonitor, Prometheus, ServiceMonitor, type Surveyor } from './context.ts'
import type { Draft } from './draft.ts'
import type { Found } from './survey.ts'

type Running = NonNullable<Found['running']>
type Monitor = ObjectOf<typeof PodMonitor | typeof ServiceMonitor>

/** What the Prometheus Operator has been told. */
export interface Monitoring {
  /** Absent when the cluster does not serve them. */
  readonly podMonitors: readonly Monitor[] | undefined
  readonly serviceMonitors: readonly Monitor[]
  /** The labels that a Prometheus asks of its PodMonitors. */
  readonly labels: Readonly<Record<string, string>> | undefined
}

const USUAL_SCRAPE = { port: 8000 }

export async function readMonitoring(c: Surveyor, namespace: string | undefined): Promise<Monitoring> {
  // A monitor may be in any namespace, but a tenant may list only their own.
  const everywhere = <T>(list: (namespace: string | undefined) => Promise<T[]>): Promise<T[]> =>
    list(undefined).catch((error: unknown) =>
      ifForbidden(namespace)(error) ? list(namespace).catch(ifForbidden([])) : [],
    )
  const [podMonitors, serviceMonitors, servers] = await Promise.all([
    everywhere((within) => c.list(PodMonitor, { namespace: within })).catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 404) return undefined
      throw error
    }),
    everywhere((within) => c.list(ServiceMonitor, { namespace: within })),
    everywhere((within) => c.list(Prometheus, { namespace: within })),
  ])
  const labels = servers.map(({ spec }) => spec?.podMonitorSelector?.matchLabels).find(Boolean)
  return { podMonitors, serviceMonitors, labels }
}

async function isMonitored(
  c: Surveyor,
  { workload }: Running,
  { podMonitors = [], serviceMonitors }: Monitoring,
): Promise<boolean> {
  const { namespace } = workload.metadata
  const { labels = {}, annotations } = runningIn(workload).template.metadata ?? {}
  const selects = ({ metadata, spec }: Monitor, given: Readonly<Record<string, string>> = {}): boolean => {
    const { any, matchNames = [metadata.namespace] } = spec?.namespaceSelector ?? {}
    return (any || matchNames.includes(namespace)) && matchesSelector(spec?.selector ?? {}, given)
  }
  if (annotations?.['prometheus.io/scrape'] === 'true' || podMonitors.some((each) => selects(each, labels))) return true
  const services = serviceMonitors.length > 0 ? await c.list(Service, { namespace }) : []
  const own = services.filter(({ spec }) => spec?.selector && isSubset(spec.selector, labels))
  return own.some(({ metadata }) => serviceMonitors.some((each) => selects(each, metadata.labels)))
}

/** By Prometheus where there is one to ask and a Pod to ask about, and else by what it has been told to scrape. */
export async function isScraped(
  c: Surveyor,
  running: Running,
  pods: readonly ObjectOf<typeof Pod>[],
  servers: readonly ModelServer[],
  monitoring: Monitoring,
): Promise<boolean> {
  const { url } = c.settings
  if (!url || pods.length === 0) return isMonitored(c, running, monitoring)
  const { namespace, target } = running.variant
  const { server } = recognise(target, servers)
  const up = server.startsLate === 'everything' && `up{namespace=${promString(namespace)}}==1`
  const query = `count by(pod,pod_name)(${firstOf(new PerReplica(server, namespace).raw(server.metrics.running, latest), up)})`
  const client = connect({ ...c.settings, url }, c.signal)
  const { series } = await client.query(query).finally(client.close)
  const scraped = new Set(series.map(({ labels }) => labels.pod || labels.pod_name))
  return pods.some(({ metadata }) => scraped.has(metadata.name))
}

export function draftPodMonitor(
  { workload, variant }: Running,
  servers: readonly ModelServer[],
  monitoring: Monitoring,
): Draft {
  const { namespace, name } = workload.metadata
  const { server, started } = recognise(variant.target, servers)
  const { port: usual, path, portFlag = 'port' }: NonNullable<ModelServer['scrape']> = server.scrape ?? USUAL_SCRAPE
  const port = new Flags(started.map(({ invocation }) => invocation)).count(portFlag) ?? usual
  if (!monitoring.podMonitors) {
    const what = `Have Prometheus scrape ${path ?? '/metrics'} on port ${port} of its Pods every 15s, with namespace and pod labels.`
    return { notes: [`Nothing was found that scrapes ${name}, and the cluster has no PodMonitors.`, what] }
  }
  const ports = runningIn(workload).template.spec?.containers.flatMap((container) => container.ports ?? [])
  const named = ports?.find(({ containerPort }) => containerPort === port)?.name
  // A PodMonitor finds a port by its name. Without one, the address is put together from the Pod's.
  const relabelings = [
    {
      sourceLabels: ['__meta_kubernetes_pod_ip'],
      regex: '([0-9.]+)',
      targetLabel: '__address__',
      replacement: `$1:${port}`,
    },
    {
      sourceLabels: ['__meta_kubernetes_pod_ip'],
      regex: '(.*:.*)',
      targetLabel: '__address__',
      replacement: `[$1]:${port}`,
    },
    { action: 'labeldrop', regex: 'container' },
  ]
  const endpoint = { ...(named ? { port: named } : { relabelings }), ...(path && { path }), interval: '15s' }
  const selector = (workload.kind !== 'LeaderWorkerSet' && workload.spec?.selector) || {
    matchLabels: variant.target.selector,
  }
  const { apiVersion, kind } = PodMonitor
  const metadata = { name, namespace, ...(monitoring.labels && { labels: monitoring.labels }) }
  return {
    object: { apiVersion, kind, metadata, spec: { selector, podMetricsEndpoints: [endpoint] } },
    notes: [`The Pods of ${name} are not scraped.`],
  }
}
