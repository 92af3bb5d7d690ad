import { type Context, messageOf, type ObjectOf } from 'ebbtide'
import { ConfigMap, Node, Pod, ResourceQuota } from 'ebbtide/kinds'
import { type ConfigSettings, configMapNames } from '../config/config.ts'
import { SERVERS_MAP_NAME } from '../config/model-servers.ts'
import type { Declaration, Variant } from '../model/variant.ts'
import { gpusHeldBy, type Inventory, inventoryOf } from './inventory.ts'
import type { PodOwners } from './owners.ts'
import type { Quota } from './quotas.ts'
import { onlyNamespace } from './scope.ts'

export const CLUSTER_KINDS = [ConfigMap, Node, Pod, ResourceQuota] as const

type Reader<Read extends (typeof CLUSTER_KINDS)[number], Values = unknown> = Pick<
  Context<Read, Record<never, never>, Values>,
  'get' | 'list' | 'collect' | 'listMetadata' | 'settings' | 'log'
>

/** Unreadable quotas are no error: a quota is still noticed once it has refused a Deployment's Pod. */
export async function readQuotas(c: Reader<typeof ResourceQuota>, variants: readonly Variant[]): Promise<Quota[]> {
  if (variants.length === 0) return []
  return c.list(ResourceQuota, { namespace: onlyNamespace(variants) }).catch((error: unknown) => {
    c.log.warn({ error: messageOf(error) }, 'could not read the ResourceQuotas')
    return []
  })
}

/** The global ConfigMaps, and those of the namespaces that have variants. */
export async function readConfigMaps(
  c: Reader<typeof ConfigMap, ConfigSettings>,
  declarations: readonly Declaration[],
): Promise<ObjectOf<typeof ConfigMap>[]> {
  const { systemNamespace } = c.settings
  const namespace = onlyNamespace(declarations)
  const inUse = new Set(declarations.filter(({ model }) => !model).map((declaration) => declaration.namespace))
  inUse.delete(systemNamespace)
  const maps = Promise.all(
    [...new Set(configMapNames(c.settings))].map(async (name) => {
      const [global, locals] = await Promise.all([
        c.get(ConfigMap, { namespace: systemNamespace, name }),
        inUse.size > 0 ? c.list(ConfigMap, { namespace, fields: { 'metadata.name': name } }) : [],
      ])
      return [...(global ? [global] : []), ...locals.filter(({ metadata }) => inUse.has(metadata.namespace))]
    }),
  )
  // The model servers' ConfigMap goes into PromQL queries, so only the global one is read.
  const [found, servers] = await Promise.all([
    maps,
    c.get(ConfigMap, { namespace: systemNamespace, name: SERVERS_MAP_NAME }),
  ])
  return [...found.flat(), ...(servers ? [servers] : [])]
}

/** `undefined` when it cannot be read. Nothing is limited then, as refusing all growth would be worse. */
export async function readInventory(
  c: Reader<typeof Node | typeof Pod, { readonly nodeSelector: string | undefined }>,
  owners?: PodOwners,
): Promise<Inventory | undefined> {
  try {
    const nodes = await c.list(Node, { labels: c.settings.nodeSelector ?? '' })
    const hasGpus = inventoryOf(nodes, []).pools.length > 0
    return inventoryOf(nodes, hasGpus ? await c.collect(Pod, { namespace: '*' }, gpusHeldBy) : [], owners)
  } catch (error) {
    c.log.warn({ error: messageOf(error) }, 'could not read the GPU inventory, so GPUs limit nothing')
    return undefined
  }
}
