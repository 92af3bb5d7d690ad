import { readFile } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { z } from 'zod'
import type { Clock } from '../util/clock.ts'
import { describeIssues } from '../util/errors.ts'
import type { JsonObject } from '../util/json.ts'
import { readToken } from '../util/token-file.ts'
import { parseLooseYaml } from '../util/yaml.ts'
import { yamlBoolean } from '../util/yaml-boolean.ts'
import type { Cluster } from './credentials.ts'
import { type Credentials, rotating } from './credentials.ts'
import type { PluginLogin } from './plugin-login.ts'

const text = z.string().nullish()
const section = z.record(z.string(), z.unknown()).nullish()

const ClusterEntry = z.object({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': yamlBoolean.nullish(),
  'tls-server-name': text,
  'proxy-url': text,
  extensions: z.array(z.object({ name: text, extension: z.unknown().optional() })).nullish(),
})
const UserEntry = z.object({
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  as: text,
  'as-uid': text,
  'as-groups': z.array(z.string()).nullish(),
  'as-user-extra': z.record(z.string(), z.array(z.string()).nullable()).nullish(),
  exec: section,
  'auth-provider': section,
})
const KubeconfigFile = z.object({
  'current-context': text,
  clusters: z.array(z.object({ name: z.string(), cluster: ClusterEntry })).nullish(),
  users: z.array(z.object({ name: z.string(), user: UserEntry.nullish() })).nullish(),
  contexts: z
    .array(z.object({ name: z.string(), context: z.object({ cluster: text, user: text, namespace: text }) }))
    .nullish(),
})

/** An entry, with the directory that its relative paths start from. */
type Located<T> = T & { readonly directory: string }

interface Selection {
  readonly context: string
  readonly namespace: string
  readonly cluster: Located<z.output<typeof ClusterEntry>>
  readonly user: Located<z.output<typeof UserEntry>>
}

export async function kubeconfigCluster(paths: readonly string[], clock: Clock): Promise<Cluster> {
  const first = await select(paths)
  const { context, namespace, cluster } = first
  const server = serverOf(first)
  if (!cluster.server || !URL.canParse(server)) {
    throw new Error(`the kubeconfig's context ${context} has no valid server address`)
  }
  let login: PluginLogin | undefined
  return {
    server: new URL(server),
    proxy: cluster['proxy-url'] ?? undefined,
    namespace,
    credentials: rotating(clock, async (wasRefused) => {
      // The context is pinned: if someone switches it meanwhile, another cluster's credentials must not be sent here.
      const selection = await select(paths, context)
      const { user } = selection
      const own = await credentialsIn(selection)
      if (!user.exec && !user['auth-provider']) return own
      // A plug-in keeps its answer until that expires, so a refusal needs a new one.
      if (!login || wasRefused) {
        const { pluginLogin } = await import('./plugin-login.ts')
        login = await pluginLogin(user, { directory: user.directory, cluster: clusterInfo(selection, own), clock })
      }
      const { headers, tls } = await login()
      return { headers: { ...own.headers, ...headers }, tls: { ...own.tls, ...tls } }
    }),
  }
}

/**
 * Without a scheme, it is plain HTTP only where there is no sign of TLS and no credential to send, as for `kubectl
 * proxy`.
 */
function serverOf({ cluster, user: { directory: _, ...user } }: Selection): string {
  const server = cluster.server ?? ''
  if (server.includes('://')) return server
  const signs = [
    cluster['certificate-authority'],
    cluster['certificate-authority-data'],
    cluster['insecure-skip-tls-verify'],
  ]
  return `${[...signs, ...Object.values(user)].some(Boolean) ? 'https' : 'http'}://${server}`
}

/** The cluster as an ExecCredential describes it. */
function clusterInfo({ cluster }: Selection, { tls }: Credentials): JsonObject {
  return {
    server: cluster.server,
    'tls-server-name': tls.servername,
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'] || undefined,
    'certificate-authority-data': tls.ca && Buffer.from(tls.ca).toString('base64'),
    'proxy-url': cluster['proxy-url'] || undefined,
    config: cluster.extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  }
}

/** As in kubectl, the first file to define a name or the current context wins. */
async function select(paths: readonly string[], pinned?: string): Promise<Selection> {
  const files = await Promise.all(paths.map(readKubeconfig))
  const context = pinned ?? files.map((file) => file['current-context']).find(Boolean)
  const named = <T extends { name: string }>(
    name: string | null | undefined,
    list: (file: (typeof files)[number]) => T[] | null | undefined,
  ): Located<T> | undefined =>
    files
      .flatMap((file) => (list(file) ?? []).map((entry) => ({ ...entry, directory: file.directory })))
      .find((entry) => entry.name === name)
  const chosen = named(context, (file) => file.contexts)?.context
  const cluster = named(chosen?.cluster, (file) => file.clusters)
  const user = named(chosen?.user, (file) => file.users)
  if (!context || !chosen || !cluster)
    throw new Error(`the kubeconfig ${paths.join(', ')} has no current context with a cluster`)
  return {
    context,
    namespace: chosen.namespace || 'default',
    cluster: { ...cluster.cluster, directory: cluster.directory },
    user: { ...user?.user, directory: user?.directory ?? '' },
  }
}

async function readKubeconfig(path: string): Promise<Located<z.output<typeof KubeconfigFile>>> {
  try {
    const parsed = KubeconfigFile.safeParse(parseLooseYaml(legacyHookDecode(await readFile(path))) ?? {})
    if (!parsed.success) throw new Error(describeIssues(parsed.error))
    return { ...parsed.data, directory: dirname(path) }
  } catch (cause) {
    throw new Error(`could not read the kubeconfig ${path}`, { cause })
  }
}

async function credentialsIn({ cluster, user }: Selection): Promise<Credentials> {
  const pem = async (
    data: string | null | undefined,
    file: string | null | undefined,
    directory: string,
  ): Promise<string | undefined> =>
    data ? Buffer.from(data, 'base64').toString() : file ? readFile(resolve(directory, file), 'utf8') : undefined
  const token = user.tokenFile ? await readToken(resolve(user.directory, user.tokenFile)) : user.token
  const basic = user.username && `Basic ${Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64')}`
  const headers = {
    authorization: token ? `Bearer ${token}` : basic,
    'impersonate-user': user.as,
    'impersonate-uid': user['as-uid'],
    'impersonate-group': user['as-groups'],
    ...Object.fromEntries(
      Object.entries(user['as-user-extra'] ?? {}).map(([key, values]) => [extraHeader(key), values]),
    ),
  }
  return {
    headers: Object.fromEntries(
      Object.entries(headers).flatMap(([name, value]) => (value?.length ? [[name, value]] : [])),
    ),
    tls: {
      ca: await pem(cluster['certificate-authority-data'], cluster['certificate-authority'], cluster.directory),
      cert: await pem(user['client-certificate-data'], user['client-certificate'], user.directory),
      key: await pem(user['client-key-data'], user['client-key'], user.directory),
      servername: cluster['tls-server-name'] ?? undefined,
      rejectUnauthorized: !cluster['insecure-skip-tls-verify'],
    },
  }
}

/** The API server folds a header's name to lower case, and then percent-decodes it. */
function extraHeader(key: string): string {
  const escaped = (char: string): string => Buffer.from(char).toString('hex').replace(/../g, '%$&')
  return `impersonate-extra-${key.replace(/[^-a-z0-9._]/gu, escaped)}`
}
