import { type Context, mapConcurrently, messageOf } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { recognise } from '../metrics/servers/recognise.ts'
import type { ModelServer } from '../metrics/servers/server.ts'
import { type ConfigFile, configPathOf, setupReader } from '../metrics/servers/setup.ts'
import type { ServedVariant } from '../model/server.ts'
import type { Variant } from '../model/variant.ts'
import { type ConfigMapKey, keysMountedAt } from './mounted-files.ts'

const CONCURRENT_READS = 16

/** Tells each variant's model server and reads its flags. That takes a request only for a file of flags in a ConfigMap. */
export function readServers(
  c: Pick<Context<typeof ConfigMap>, 'get'>,
  variants: readonly Variant[],
  servers: readonly ModelServer[],
): Promise<ServedVariant[]> {
  const setupOf = setupReader(servers)
  const reads = new Map<string, Promise<Readonly<Record<string, string>> | undefined>>()

  async function readFile(namespace: string, path: string, keys: readonly ConfigMapKey[]): Promise<ConfigFile> {
    if (keys.length === 0) return { path, failure: 'it is not mounted from a ConfigMap' }
    try {
      for (const { name, key } of keys) {
        const read = reads.get(`${namespace}/${name}`) ?? c.get(ConfigMap, { namespace, name }).then((map) => map?.data)
        reads.set(`${namespace}/${name}`, read)
        const text = new Map(Object.entries((await read) ?? {})).get(key)
        if (text !== undefined) return { path, text }
      }
      return { path, failure: `there is no ConfigMap ${keys[0]?.name} with the key ${keys[0]?.key}` }
    } catch (error) {
      return { path, failure: messageOf(error) }
    }
  }

  return mapConcurrently(variants, CONCURRENT_READS, async (variant) => {
    const { namespace, target } = variant
    const recognised = recognise(target, servers)
    const named = configPathOf(recognised)
    const volumes = target.template.spec?.volumes ?? []
    const file = named && (await readFile(namespace, named.path, keysMountedAt(named.path, named.container, volumes)))
    return { ...variant, server: setupOf(target, recognised, file) }
  })
}
