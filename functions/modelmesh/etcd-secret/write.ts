import { randomBytes } from 'node:crypto'
import { messageOf } from 'ebbtide'
import { Deployment, Secret } from 'ebbtide/kinds'
import type { Config } from '../api/config.ts'
import { assertAsRead, MANAGED } from '../api/names.ts'
import { connectionOf, type EtcdSecret, type Login, parseEtcdSecret, readEtcdSecret } from '../clients/etcd/secret.ts'
import { grantPrefix, revoke, tryLogin } from '../clients/etcd/users.ts'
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
import type { EtcdSecretContext } from './uses.ts'

/** Polled, as an etcd that loses its data loses its users too, and no event shows that. */
const RECHECK_MS = 60_000

/** Returns when to look again, if the copy has a login of the namespace's own. */
export async function writeCopy(
  c: EtcdSecretContext,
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
  const annotations = { [WRITTEN_USER]: login?.name ?? home.members.userid }
  await c.createOrPatch(Secret, { name, labels: MANAGED, annotations }, { stored: live }, (secret, stored) => {
    assertAsRead(live, stored)
    secret.data = copyFor(home, namespace, login)
  })
  return login && RECHECK_MS
}

/** An earlier release's copy does not say whose login it holds, so one that the namespace put in would go unnoticed. */
async function recordUser(c: EtcdSecretContext, copy: StoredSecret): Promise<void> {
  if (copy.metadata.annotations?.[WRITTEN_USER] !== undefined) return
  await c.patch(copy, { metadata: { annotations: { [WRITTEN_USER]: loginIn(copy).name } } })
}

/** Returns a login that has been verified. Its password is kept, because running Pods have read it. */
async function ensureLogin(
  c: EtcdSecretContext,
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
export async function removeCopies(
  c: EtcdSecretContext,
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
  c: EtcdSecretContext,
  namespace: string,
  config: Config,
  copies: readonly StoredSecret[],
): Promise<void> {
  const home = await readEtcdSecret(c, config)
  // Derived, and not read from the Secret, into which a namespace can write any name.
  const name = userPrefixOf(home) + namespace
  if (copies.some((copy) => loginIn(copy).name === name)) await revoke(connectionOf(home), name, c.signal)
}
