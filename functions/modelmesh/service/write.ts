import {
  ApiError,
  type Context,
  controllerOf,
  type KeyedFunction,
  type KubeObject,
  type ObjectOf,
  perNamespace,
} from 'ebbtide'
import { ConfigMap, Deployment, Namespace, Service } from 'ebbtide/kinds'
import type { ServicePort } from 'ebbtide/types/core/v1'
import type { Config } from '../api/config.ts'
import { loadConfig } from '../config/read.ts'
import { ServiceMonitor } from '../api/kinds.ts'
import { COMMON_LABELS, isManaged, MANAGED, notOurs, SERVICE_LABEL } from '../api/names.ts'
import { enablementOf } from '../scope.ts'
import { anchorOf, type MeshSettings, meshSettings } from '../settings.ts'
import { ensure } from '../write/ensure.ts'

const MONITOR = 'modelmesh-metrics-monitor'
const WRITTEN = [Service, ServiceMonitor.optional()]
const READS = [...WRITTEN, Namespace, ConfigMap, Deployment.wakes('spec')]
const WRITES = { create: WRITTEN, patch: WRITTEN, delete: WRITTEN }

type ServiceContext = Context<(typeof READS)[number], typeof WRITES, MeshSettings>
type StoredService = ObjectOf<typeof Service>

/** Keeps the Service in front of a namespace's mesh, and its ServiceMonitor. */
export const service: KeyedFunction = perNamespace([], {
  reads: READS,
  writes: WRITES,
  settings: meshSettings,
  async reconcile(namespace, c) {
    const { isEnabled, object } = await enablementOf(c, namespace)
    if (!isEnabled && !object) return
    const labelled = (await c.list(Service, { labels: MANAGED })).filter(
      (each) => each.metadata.labels?.[SERVICE_LABEL],
    )
    if (!isEnabled) {
      for (const each of labelled) if (controllerOf(each.metadata)?.uid === object?.metadata.uid) await c.delete(each)
      return
    }
    const config = await loadConfig(c)
    const owner = object ?? (await c.get(Deployment, anchorOf(c.settings)))
    const current = await keepService(c, config, owner?.metadata.deletionTimestamp ? undefined : owner)
    if (!current) return
    // The monitor first, or it would be collected with the Service that owned it before a rename.
    await keepMonitor(c, config, current)
    for (const each of labelled) {
      const isLeftOver = [undefined, owner?.metadata.uid].includes(controllerOf(each.metadata)?.uid)
      if (isLeftOver && each.metadata.name !== current.metadata.name) await c.delete(each)
    }
  },
})

async function keepService(
  c: ServiceContext,
  config: Config,
  owner: KubeObject | undefined,
): Promise<StoredService | undefined> {
  const name = config.inferenceServiceName
  let live = await c.get(Service, name)
  if (live && !isOurs(live, owner)) return reportTaken(c, live)
  // A cluster IP can be neither added nor taken away.
  if (live && (live.spec?.clusterIP === 'None') !== config.headlessService) {
    await c.delete(live)
    live = undefined
  }
  const selector = { [SERVICE_LABEL]: name }
  const ports = servicePorts(config).map((port) => ({
    ...live?.spec?.ports?.find((stored) => stored.name === port.name),
    ...port,
  }))
  const spec = { ...live?.spec, selector, ports, ...(config.headlessService ? { clusterIP: 'None' } : {}) }
  return ensure(c, Service, live, { metadata: { name, labels: { ...COMMON_LABELS, ...selector } }, spec }, owner)
}

function isOurs({ metadata }: KubeObject, owner: KubeObject | undefined): boolean {
  return isManaged(metadata) || (owner !== undefined && controllerOf(metadata)?.uid === owner.metadata.uid)
}

async function reportTaken(c: ServiceContext, object: KubeObject): Promise<undefined> {
  const message = notOurs(object.kind, object.metadata.name)
  c.log.warn(message)
  await c.event(object, { type: 'Warning', reason: 'NameTaken', message })
}

function servicePorts({ inferenceServicePort, restProxy, metrics }: Config): ServicePort[] {
  const port = (name: string, number: number): ServicePort => ({
    name,
    port: number,
    targetPort: name,
    protocol: 'TCP',
  })
  return [
    port('grpc', inferenceServicePort),
    ...(restProxy.enabled && restProxy.port ? [port('http', restProxy.port)] : []),
    ...(metrics.enabled && metrics.port ? [port('prometheus', metrics.port)] : []),
  ]
}

async function keepMonitor(c: ServiceContext, { metrics }: Config, owner: StoredService): Promise<void> {
  const { name, namespace, labels } = owner.metadata
  let isReadable = false
  try {
    const live = await c.get(ServiceMonitor, MONITOR)
    isReadable = true
    const isWanted = metrics.enabled && !metrics.disablePrometheusOperatorSupport
    if (live && !isOurs(live, owner)) return isWanted ? await reportTaken(c, live) : undefined
    if (!isWanted) return live && (await c.delete(live))
    const spec = {
      ...live?.spec,
      selector: { matchLabels: { [SERVICE_LABEL]: name } },
      namespaceSelector: { matchNames: [namespace] },
      endpoints: [
        { interval: '30s', port: 'prometheus', scheme: metrics.scheme, tlsConfig: { insecureSkipVerify: true } },
      ],
    }
    await ensure(c, ServiceMonitor, live, { metadata: { name: MONITOR, labels }, spec }, owner)
  } catch (error) {
    const isOff =
      error instanceof ApiError && (error.reason === 'KindNotServed' || (!isReadable && error.status === 403))
    if (!isOff) throw error
  }
}
