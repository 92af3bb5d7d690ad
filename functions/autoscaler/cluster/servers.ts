import { type Context, mapConcurrently, messageOf } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { type Option, optionsInFile } from '../metrics/launch/flags.ts'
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
  const files = new Map<string, Promise<Option[] | undefined>>()

  /** Read and parsed once, however many variants mount it. */
  function readKey(namespace: string, { name, key }: ConfigMapKey): Promise<Option[] | undefined> {
    const read = async (): Promise<Option[] | undefined> => {
      const { data = {} } = (await c.get(ConfigMap, { namespace, name })) ?? {}
      return Object.hasOwn(data, key) ? optionsInFile(data[key] ?? '') : undefined
    }
    const id = `${namespace}/${name}/${key}`
    if (!files.has(id)) files.set(id, read())
    return Promise.resolve(files.get(id))
  }

  async function readFile(namespace: string, keys: readonly ConfigMapKey[]): Promise<ConfigFile['options']> {
    for (const key of keys) {
      const options = await readKey(namespace, key).catch(messageOf)
      if (options !== undefined) return options
    }
    const [first] = keys
    return first
      ? `there is no ConfigMap ${first.name} with the key ${first.key}`
      : 'it is not mounted from a ConfigMap'
  }

  return mapConcurrently(variants, CONCURRENT_READS, async (variant) => {
    const { namespace, target } = variant
    const recognised = recognise(target, servers)
    const named = configPathOf(recognised)
    const volumes = target.template.spec?.volumes ?? []
    const file = named && {
      path: named.path,
      options: await readFile(namespace, keysMountedAt(named.path, named.container, volumes)),
    }
    return { ...variant, server: setupOf(target, recognised, file) }
  })
}
