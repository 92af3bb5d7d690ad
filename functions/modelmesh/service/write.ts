import { ApiError, type KubeObject, type ObjectOf } from 'ebbtide'
import { Service } from 'ebbtide/kinds'
import type { Config } from '../api/config.ts'
import { ServiceMonitor } from '../api/index.ts'
import { assertAsRead, COMMON_LABELS, notOurs, SERVICE_LABEL } from '../api/names.ts'
import { isOurs, monitorSpec, serviceSpec } from './plan.ts'
import type { ServiceContext } from './uses.ts'

const MONITOR = 'modelmesh-metrics-monitor'

/** Returns nothing when the name is another's. */
export async function writeService(
  c: ServiceContext,
  config: Config,
  controller: KubeObject | undefined,
): Promise<ObjectOf<typeof Service> | undefined> {
  const name = config.inferenceServiceName
  let stored = await c.get(Service, name)
  if (stored && !isOurs(stored, controller)) return reportTaken(c, stored)
  // A cluster IP can be neither added nor taken away.
  if (stored && (stored.spec?.clusterIP === 'None') !== config.headlessService) {
    await c.delete(stored)
    stored = undefined
  }
  return c.createOrPatch(Service, { name }, { controller, adopt: 'always', stored }, (service, found) => {
    assertAsRead(stored, found)
    service.metadata.labels = { ...COMMON_LABELS, [SERVICE_LABEL]: name }
    service.spec = serviceSpec(service.spec, config)
  })
}

export async function writeMonitor(c: ServiceContext, config: Config, service: KubeObject): Promise<void> {
  let isReadable = false
  try {
    const stored = await c.get(ServiceMonitor, MONITOR)
    isReadable = true
    const isWanted = config.metrics.enabled && !config.metrics.disablePrometheusOperatorSupport
    if (stored && !isOurs(stored, service)) return isWanted ? await reportTaken(c, stored) : undefined
    if (!isWanted) return stored && (await c.delete(stored))
    const options = { controller: service, adopt: 'always', stored } as const
    await c.createOrPatch(ServiceMonitor, { name: MONITOR }, options, (monitor, found) => {
      assertAsRead(stored, found)
      monitor.metadata.labels = service.metadata.labels
      monitor.spec = { ...monitor.spec, ...monitorSpec(service, config) }
    })
  } catch (error) {
    const isOff =
      error instanceof ApiError && (error.reason === 'KindNotServed' || (!isReadable && error.status === 403))
    if (!isOff) throw error
  }
}

async function reportTaken(c: ServiceContext, object: KubeObject): Promise<undefined> {
  const message = notOurs(object.kind, object.metadata.name)
  c.log.warn(message)
  await c.event(object, { type: 'Warning', reason: 'NameTaken', message })
}
