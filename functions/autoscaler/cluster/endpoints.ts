import { isIPv6 } from 'node:net'
import { type Context, groupBy, messageOf, type ObjectOf } from 'ebbtide'
import { Pod, Service } from 'ebbtide/kinds'
import { Flags } from '../metrics/launch/flags.ts'
import { invocationsOf } from '../metrics/launch/invocations.ts'
import { type Reason, reasons } from '../model/reason.ts'
import type { Variant } from '../model/variant.ts'
import { isReady } from './pod-health.ts'
import { isSubset, type Pool, type PoolReader, readPools } from './pools.ts'
import { onlyNamespace } from './scope.ts'

export const ENDPOINT_KINDS = [Service, Pod] as const

type Reader = Pick<Context<(typeof ENDPOINT_KINDS)[number]>, 'list' | 'log'>
type StoredService = ObjectOf<typeof Service>
type StoredPod = ObjectOf<typeof Pod>

/** The metrics of one Pod of an endpoint picker. */
export interface Endpoint {
  readonly url: string
  /** The name of its Service, which its certificate is expected to have. */
  readonly host: string
  /** Its Service, as `namespace/name`. */
  readonly picker: string
}

const because = reasons({
  NoInferencePool: () => 'No request could start it again from zero: no InferencePool selects its Pods',
  PickerUnreachable: ({ picker, why }: { picker: string; why: string }) =>
    `No request could start it again from zero: the endpoint picker ${picker} cannot be polled, as ${why}`,
})

/** By variant id, why no endpoint picker queues requests for it, so that it could not scale from zero. */
export async function whyNoWayBack(c: Reader & PoolReader, variants: readonly Variant[]): Promise<Map<string, Reason>> {
  if (variants.length === 0) return new Map()
  const found = await findEndpoints(c, variants, await readPools(c, variants)).catch((error: unknown) => {
    c.log.warn({ error: messageOf(error) }, 'could not look for the endpoint pickers')
  })
  if (!found) return new Map()
  const told = variants.map(({ id }) => [id, found.get(id) ?? because.NoInferencePool()] as const)
  return new Map(told.flatMap(([id, why]) => (Array.isArray(why) ? [] : [[id, why]])))
}

/** By variant id, the endpoints or why there are none. The requests do not grow with the number of endpoint pickers. */
export async function findEndpoints(
  c: Reader,
  variants: readonly Variant[],
  pools: ReadonlyMap<string, Pool>,
): Promise<Map<string, Endpoint[] | Reason>> {
  const namespace = onlyNamespace(variants)
  const wanted = variants.flatMap((variant) => {
    const pool = pools.get(variant.id)
    return pool ? { variant, id: `${variant.namespace}/${pool.picker}` } : []
  })
  if (wanted.length === 0) return new Map()

  const ids = new Set(wanted.map(({ id }) => id))
  const idOf = ({ metadata }: StoredService): string => `${metadata.namespace}/${metadata.name}`
  const services = (await c.list(Service, { namespace })).filter((service) => ids.has(idOf(service)))
  const pods = groupBy(await readPods(c, services, namespace), ({ metadata }) => metadata.namespace)
  const endpoints = new Map(
    services.map((service): [string, Endpoint[] | Reason] => {
      const { name, namespace: home } = service.metadata
      const [picker, urls] = [idOf(service), urlsOf(service, pods.get(home) ?? [])]
      if (typeof urls === 'string') return [picker, because.PickerUnreachable({ picker, why: urls })]
      return [picker, urls.map((url) => ({ url, host: `${name}.${home}.svc`, picker }))]
    }),
  )
  const missing = (picker: string): Reason => because.PickerUnreachable({ picker, why: 'its Service does not exist' })
  return new Map(wanted.map(({ variant, id }) => [variant.id, endpoints.get(id) ?? missing(id)]))
}

/** One list for all Services whose selectors share a label key. It may bring more Pods than they select. */
async function readPods(
  c: Reader,
  services: readonly StoredService[],
  namespace: string | undefined,
): Promise<StoredPod[]> {
  const labels = services.flatMap(({ spec }) => Object.entries(spec?.selector ?? {}).slice(0, 1))
  const lists = [...groupBy(labels, ([key]) => key)].map(([key, pairs]) => {
    const values = [...new Set(pairs.map(([, value]) => value))]
    return c.list(Pod, { namespace, labels: { matchExpressions: [{ key, operator: 'In', values }] } })
  })
  return (await Promise.all(lists)).flat()
}

/** The URL of each ready Pod behind the Service, or why there is none. */
export function urlsOf({ spec }: StoredService, pods: readonly StoredPod[]): string[] | string {
  const port = spec?.ports?.find(({ name }) => name?.includes('metric'))
  if (!port) return 'its Service has no port with "metric" in its name'
  if (Object.keys(spec?.selector ?? {}).length === 0) return 'its Service has no selector'
  const target = port.targetPort || port.port
  const urls = pods.filter(isReady).flatMap(({ metadata, spec: podSpec, status }) => {
    if (!status?.podIP || !isSubset(spec?.selector, metadata.labels)) return []
    const containers = podSpec?.containers ?? []
    const ports = containers.flatMap((container) => container.ports ?? [])
    const number = typeof target === 'number' ? target : ports.find(({ name }) => name === target)?.containerPort
    // Charts keep the port's name when they turn TLS on, so the picker's own flag is what tells.
    const hasCertificate = new Flags(containers.flatMap(invocationsOf)).isGiven('metrics-cert-dir')
    const isTls = hasCertificate || port.appProtocol?.toLowerCase() === 'https' || port.name?.includes('https')
    const address = isIPv6(status.podIP) ? `[${status.podIP}]` : status.podIP
    return number ? `${isTls ? 'https' : 'http'}://${address}:${number}/metrics` : []
  })
  return urls.length > 0 ? [...new Set(urls)] : `its Service has no ready pod with the port ${target}`
}
