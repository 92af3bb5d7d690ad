import { randomBytes } from 'node:crypto'
import { type Context, isConflict, type KeyedFunction, messageOf, perNamespace } from 'ebbtide'
import { ConfigMap, Deployment, Namespace, Secret } from 'ebbtide/kinds'
import type { Config } from '../api/config.ts'
import { loadConfig } from '../config/read.ts'
import type { Features } from '../features.ts'
import { type ClusterServingRuntime, ServingRuntime } from '../api/kinds.ts'
import { MANAGED } from '../api/names.ts'
import { listRuntimes, needsSharedObjects } from '../runtimes/read.ts'
import { enablementOf } from '../scope.ts'
import { homeOf, type MeshSettings, meshSettings } from '../settings.ts'
import { ensure } from '../write/ensure.ts'
import {
  copyFor,
  hasCredentials,
  isCopy,
  loginIn,
  rootFor,
  type StoredSecret,
  userPrefixOf,
  WRITTEN_USER,
} from './plan.ts'
import { connectionOf, type EtcdSecret, KEY, type Login, parseEtcdSecret, readEtcdSecret } from '../clients/etcd/secret.ts'
import { grantPrefix, revoke, tryLogin } from '../clients/etcd/users.ts'

const WRITES = { create: [Secret], patch: [Secret], delete: [Secret] }
const RETRY_MS = 15_000
/** Polled, as an etcd that loses its data loses its users too, and no event shows that. */
const RECHECK_MS = 60_000

type Reads =
  | typeof Namespace
  | typeof ConfigMap
  | typeof Secret
  | typeof Deployment
  | typeof ServingRuntime
  | typeof ClusterServingRuntime
type Keeping = Context<Reads, typeof WRITES, MeshSettings>

/**
 * Reconciles the etcd Secret of each namespace but the controller's own. It is a separate function, so that an
 * unresponsive etcd delays no runtime.
 */
export function etcdSecretKeeper({ secret, clusterRuntimes }: Features): KeyedFunction {
  const reads: Reads[] = [Namespace, ConfigMap, secret, Deployment.wakes('spec'), ServingRuntime, ...clusterRuntimes]
  return perNamespace([], {
    reads,
    writes: WRITES,
    settings: meshSettings,
    timeout: '2m',
    async reconcile(namespace, c) {
      if (namespace === homeOf(c.settings)) return
      const { isEnabled, object } = await enablementOf(c, namespace)
      if (!object) return
      const labelled = await c.list(Secret, { labels: MANAGED })
      const copies = labelled.filter((each) => isCopy(each) && each.data?.[KEY] !== undefined)
      if (!isEnabled && copies.length === 0) return
      const config = await loadConfig(c)
      const listing = isEnabled ? await listRuntimes(c) : undefined
      const runtimes = listing?.items.filter(needsSharedObjects) ?? []
      if (runtimes.length === 0) return removeCopies(c, namespace, config, copies, { isEnabled, isLast: true })
      try {
        const after = await keepCopy(c, namespace, config, copies)
        const renamed = copies.filter(({ metadata }) => metadata.name !== config.etcdSecretName)
        await removeCopies(c, namespace, config, renamed, { isEnabled, isLast: false })
        return c.done({ after })
      } catch (error) {
        if (isConflict(error) || c.signal.aborted) throw error
        const message = `in ${namespace}, the Secret ${config.etcdSecretName} stays as it is: ${messageOf(error)}`
        c.log.warn(message)
        for (const runtime of runtimes) await c.event(runtime, { type: 'Warning', reason: 'EtcdSecretFailed', message })
        return c.done({ after: RETRY_MS })
      }
    },
  })
}

/** Returns when to look again, if the copy has a login of the namespace's own. */
async function keepCopy(
  c: Keeping,
  namespace: string,
  config: Config,
  copies: readonly StoredSecret[],
): Promise<number | undefined> {
  const name = config.etcdSecretName
  const live = await c.get(Secret, name)
  if (live && !isCopy(live)) return undefined
  const home = await readEtcdSecret(c, config)
  const needsLogin = hasCredentials(home) && !c.settings.sharesEtcdLogin
  const login = needsLogin
    ? await ensureLogin(c, namespace, home, live ? [live, ...copies] : copies).catch(async (error: unknown) => {
        if (live) await recordUser(c, live)
        throw error
      })
    : undefined
  const annotations = { ...live?.metadata.annotations, [WRITTEN_USER]: login?.name ?? home.members.userid }
  await ensure(c, Secret, live, {
    metadata: { name, labels: { ...live?.metadata.labels, ...MANAGED }, annotations },
    data: copyFor(home, namespace, login),
  })
  return login && RECHECK_MS
}

/** An earlier release's copy does not say whose login it holds, so one that the namespace put in would go unnoticed. */
async function recordUser(c: Keeping, copy: StoredSecret): Promise<void> {
  if (copy.metadata.annotations?.[WRITTEN_USER] !== undefined) return
  await c.patch(copy, { metadata: { annotations: { [WRITTEN_USER]: loginIn(copy).name } } })
}

/** Returns a login that has been verified. Its password is kept, because running Pods have read it. */
async function ensureLogin(
  c: Keeping,
  namespace: string,
  home: EtcdSecret,
  copies: readonly StoredSecret[],
): Promise<Login> {
  const name = userPrefixOf(home) + namespace
  const earlier = copies.map(loginIn).find((each) => each.name === name && each.password !== '')
  const login = earlier ?? { name, password: randomBytes(24).toString('base64url') }
  if (c.dryRun) return login
  const prefix = `${rootFor(home, namespace)}/`
  const check = (): Promise<void> =>
    tryLogin(connectionOf(parseEtcdSecret(copyFor(home, namespace, login))), prefix, c.signal)
  if (earlier && (await succeeds(check()))) return login
  try {
    await grantPrefix(connectionOf(home), login, prefix, c.signal)
    await check()
    return login
  } catch (cause) {
    const advice = "home's etcd user needs the role root, and etcd must take a password without a client certificate"
    throw new Error(`could not make an etcd login (${advice}; else make the Secret yourself)`, { cause })
  }
}

function succeeds(attempt: Promise<void>): Promise<boolean> {
  return attempt.then(
    () => true,
    () => false,
  )
}

/** @param isLast No other copy stays, so the namespace's login goes too. */
async function removeCopies(
  c: Keeping,
  namespace: string,
  config: Config,
  copies: readonly StoredSecret[],
  { isEnabled, isLast }: { readonly isEnabled: boolean; readonly isLast: boolean },
): Promise<void> {
  if (copies.length === 0) return
  // A Deployment outlasts a runtime that is invalid or cannot be read, and its new Pods need the Secret.
  const deployments = isEnabled ? await c.list(Deployment, { labels: MANAGED }) : []
  const mounted = deployments
    .flatMap(({ spec }) => spec?.template.spec?.volumes ?? [])
    .map(({ secret }) => secret?.secretName)
  const unused = copies.filter(({ metadata }) => !mounted.includes(metadata.name))
  if (isLast && unused.length === copies.length && !c.dryRun) {
    await revokeLogin(c, namespace, config, copies).catch((error: unknown) =>
      c.log.warn({ error: messageOf(error) }, "could not delete the namespace's etcd user"),
    )
  }
  for (const copy of unused) await c.delete(copy)
}

async function revokeLogin(
  c: Keeping,
  namespace: string,
  config: Config,
  copies: readonly StoredSecret[],
): Promise<void> {
  const home = await readEtcdSecret(c, config)
  // Derived, and not read from the Secret, into which a namespace can write any name.
  const name = userPrefixOf(home) + namespace
  if (copies.some((copy) => loginIn(copy).name === name)) await revoke(connectionOf(home), name, c.signal)
}
