import { isIPv6 } from 'node:net'
import { byteOrder, type Context, groupBy, type Metadata, messageOf, type ObjectOf } from 'ebbtide'
import { Pod, Service } from 'ebbtide/kinds'
import { AlphaInferencePool, InferencePool } from '../api/kinds.ts'
import { onlyNamespace } from '../cluster/scope.ts'
import type { Variant } from '../model/variant.ts'
import type { WakeSettings } from '../settings.ts'

export const PICKER_KINDS = [InferencePool, AlphaInferencePool, Service, Pod] as const

type Reader = Pick<
  Context<(typeof PICKER_KINDS)[number], Record<never, never>, WakeSettings>,
  'list' | 'settings' | 'log'
>
type Labels = Readonly<Record<string, string>>
type StoredService = ObjectOf<typeof Service>
type StoredPod = ObjectOf<typeof Pod>

interface Pool {
  readonly apiVersion: string
  readonly metadata: Metadata
  readonly selector: Labels | undefined
  readonly picker: string | undefined
}

function isSubset(selector: Labels | undefined, labels: Labels | undefined): boolean {
  return Object.entries(selector ?? {}).every(([key, value]) => labels?.[key] === value)
}

/** The metrics URLs of each variant's endpoint picker. The requests do not grow with the number of pickers. */
export async function findPickers(c: Reader, variants: readonly Variant[]): Promise<Map<Variant, string[]>> {
  const namespace = onlyNamespace(variants)
  const pools = groupBy(await readPools(c, namespace), ({ metadata }) => metadata.namespace)
  const wanted = variants.flatMap((variant) => {
    const pool = pools
      .get(variant.namespace)
      ?.find(({ selector }) => isSubset(selector, variant.target.template.metadata?.labels))
    return pool ? { variant, id: `${variant.namespace}/${pool.picker}` } : []
  })
  if (wanted.length === 0) return new Map()

  const ids = new Set(wanted.map(({ id }) => id))
  const idOf = ({ metadata }: StoredService): string => `${metadata.namespace}/${metadata.name}`
  const services = (await c.list(Service, { namespace })).filter((service) => ids.has(idOf(service)))
  const pods = groupBy(await readPods(c, services, namespace), ({ metadata }) => metadata.namespace)
  const found = new Map(services.map((each) => [idOf(each), urlsOf(each, pods.get(each.metadata.namespace) ?? [])]))
  const urls = new Map<string, string[]>()
  for (const id of ids) {
    const result = found.get(id) ?? 'its Service does not exist'
    if (typeof result === 'string') c.log.warn({ picker: id }, `cannot poll the endpoint picker: ${result}`)
    else urls.set(id, result)
  }
  return new Map(wanted.map(({ variant, id }) => [variant, urls.get(id) ?? []]))
}

/** In the order in which they are tried: the preferred API group first, then by name. */
async function readPools(c: Reader, namespace: string | undefined): Promise<Pool[]> {
  const skip = (error: unknown): never[] => {
    c.log.warn({ error: messageOf(error) }, 'could not read the InferencePools of one API group')
    return []
  }
  const [stable, alpha] = await Promise.all([
    c.list(InferencePool, { namespace }).catch(skip),
    c.list(AlphaInferencePool, { namespace }).catch(skip),
  ])
  const rank = ({ apiVersion }: Pool): number => (apiVersion.startsWith(`${c.settings.poolGroup}/`) ? 0 : 1)
  return [
    ...stable.map((pool) => ({
      ...pool,
      selector: pool.spec?.selector?.matchLabels,
      picker: pool.spec?.endpointPickerRef?.name,
    })),
    ...alpha.map((pool) => ({ ...pool, selector: pool.spec?.selector, picker: pool.spec?.extensionRef?.name })),
  ]
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .sort((a, b) => rank(a) - rank(b) || byteOrder(a.metadata.name, b.metadata.name))
}

/** One list for all Services whose selectors share a label key. It may bring more pods than they select. */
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

/** The URL of each ready pod behind the Service, or why there is none. */
export function urlsOf({ spec }: StoredService, pods: readonly StoredPod[]): string[] | string {
  const port = spec?.ports?.find(({ name }) => name?.includes('metric'))
  if (!port) return 'its Service has no port with "metric" in its name'
  if (Object.keys(spec?.selector ?? {}).length === 0) return 'its Service has no selector'
  const target = port.targetPort || port.port
  const urls = pods.flatMap(({ metadata, spec: podSpec, status }) => {
    const isReady = status?.conditions?.some(({ type, status: value }) => type === 'Ready' && value === 'True')
    if (!isReady || !status?.podIP || !isSubset(spec?.selector, metadata.labels)) return []
    const ports = podSpec?.containers.flatMap((container) => container.ports ?? [])
    const number = typeof target === 'number' ? target : ports?.find(({ name }) => name === target)?.containerPort
    return number ? `http://${isIPv6(status.podIP) ? `[${status.podIP}]` : status.podIP}:${number}/metrics` : []
  })
  return urls.length > 0 ? [...new Set(urls)] : `its Service has no ready pod with the port ${target}`
}
