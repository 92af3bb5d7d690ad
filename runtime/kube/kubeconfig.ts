import { readFile } from 'node:fs/promises'
import type { RequestOptions } from 'node:https'
import { dirname, resolve } from 'node:path'
import { KubeConfig } from '@kubernetes/client-node'
import { z } from 'zod'
import type { Clock } from '../support/clock.ts'
import { parseYaml } from '../values/yaml.ts'
import type { Cluster } from './cluster.ts'
import { type Credentials, rotating } from './credentials.ts'

interface Loaded {
  readonly config: KubeConfig
  /** By user name. The library does not read `tokenFile`, which is how a kubeconfig names a token that rotates. */
  readonly tokenFiles: ReadonlyMap<string, string>
}

const TokenFiles = z.object({
  users: z
    .array(z.object({ name: z.string(), user: z.object({ tokenFile: z.string().optional() }).nullish() }))
    .nullish(),
})

export async function kubeconfigCluster(paths: readonly string[], clock: Clock): Promise<Cluster> {
  let loaded = await load(paths)
  const contextName = loaded.config.getCurrentContext()
  const cluster = loaded.config.getCurrentCluster()
  if (!cluster || !URL.canParse(cluster.server)) {
    throw new Error(`the kubeconfig ${paths.join(', ')} has no current context with a valid server address`)
  }
  return {
    server: new URL(cluster.server),
    proxy: cluster.proxyUrl,
    namespace: loaded.config.getContextObject(contextName)?.namespace ?? 'default',
    credentials: rotating(clock, async (wasRefused) => {
      if (wasRefused) {
        // Loading again also drops what an exec plug-in cached. The context is pinned: if someone switches it
        // meanwhile, another cluster's credentials must not be sent to this one.
        loaded = await load(paths)
        loaded.config.setCurrentContext(contextName)
      }
      return credentialsOf(loaded)
    }),
  }
}

/** As in kubectl, the first file to define a name or the current context wins. */
async function load(paths: readonly string[]): Promise<Loaded> {
  const config = new KubeConfig()
  const tokenFiles = new Map<string, string>()
  for (const path of paths) {
    const part = new KubeConfig()
    try {
      const text = await readFile(path, 'utf8')
      const { users } = TokenFiles.parse(parseYaml(text))
      part.loadFromString(text)
      part.makePathsAbsolute(dirname(path))
      for (const { name, user } of users ?? []) {
        if (user?.tokenFile && !config.getUser(name)) tokenFiles.set(name, resolve(dirname(path), user.tokenFile))
      }
    } catch (cause) {
      throw new Error(`could not read the kubeconfig ${path}`, { cause })
    }
    for (const cluster of part.clusters) if (!config.getCluster(cluster.name)) config.addCluster(cluster)
    for (const user of part.users) if (!config.getUser(user.name)) config.addUser(user)
    for (const context of part.contexts) if (!config.getContextObject(context.name)) config.addContext(context)
    config.currentContext ||= part.currentContext
  }
  return { config, tokenFiles }
}

async function credentialsOf({ config, tokenFiles }: Loaded): Promise<Credentials> {
  const options: RequestOptions = {}
  await config.applyToHTTPSOptions(options)
  const headers: Record<string, string> = {}
  for (const [name, value] of Object.entries(options.headers ?? {})) headers[name.toLowerCase()] = String(value)
  if (options.auth) headers.authorization = `Basic ${Buffer.from(options.auth).toString('base64')}`
  const tokenFile = tokenFiles.get(config.getCurrentUser()?.name ?? '')
  if (tokenFile) headers.authorization = `Bearer ${(await readFile(tokenFile, 'utf8')).trim()}`
  const { ca, cert, key, servername, rejectUnauthorized = true } = options
  return {
    headers,
    tls: { ca: ca?.toString(), cert: cert?.toString(), key: key?.toString(), servername, rejectUnauthorized },
  }
}
