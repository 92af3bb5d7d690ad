import type { Socket } from 'node:net'
import type { Duplex } from 'node:stream'
import { z } from 'zod'
import { type Environment, openEnvironment } from '../host/environment.ts'
import { tokenSettings } from '../host/settings/sending.ts'
import { ServiceAccount } from '../kinds.ts'
import { hasStatus } from '../kube/errors.ts'
import { LEASE } from '../kube/lease.ts'
import { objectPath } from '../kube/paths.ts'
import { forwardPort, type PodPort } from '../kube/port-forward.ts'
import { PORTS } from '../manifests/plan.ts'
import { audienceOf, namesOf } from '../protocol/names.ts'
import { messageOf } from '../util/errors.ts'
import { readToken } from '../util/token-file.ts'
import { type BridgeAddress, UnavailableError } from './bridge-client.ts'
import { leaderLeaseSettings } from './bridge-flags.ts'
import type { SetCall } from './command.ts'
import { NotInstalledError, requireInstallation } from './find-installation.ts'
import { needing } from './permission.ts'

/** The least that the API server issues. */
const TOKEN_SECONDS = 600
const TokenRequest = z.object({ status: z.object({ token: z.string() }) })

/** Reaches the leading bridge by port-forward, as the functions' ServiceAccount, which every bridge lets in. */
export async function deployedBridge({ set, values }: SetCall): Promise<BridgeAddress> {
  const environment = await openEnvironment(set, values, { env: process.env })
  const { installation, clock } = environment
  const { leaseName = namesOf(installation, environment.namespace).leaderLease } = values.of(leaderLeaseSettings)
  const namespace = await requireInstallation(environment, [[LEASE, leaseName]])
  const { tokenFile } = values.of(tokenSettings)
  let issued: { readonly token: string | undefined; readonly at: number } | undefined
  return {
    url: new URL(`http://${namesOf(installation, namespace).bridge}.${namespace}.svc`),
    async token() {
      if (tokenFile) return readToken(tokenFile)
      if (!issued || clock.elapsed() - issued.at > (TOKEN_SECONDS * 1000) / 2) {
        const token = await issueToken(environment, namespace).catch((error: unknown) => {
          throw classified(error)
        })
        issued = { at: clock.elapsed(), token }
      }
      return issued.token
    },
    // For each connection afresh, so that the one after a failover goes to the new leader.
    connect: (_, done) =>
      void connectToLeader(environment, namespace, leaseName).then(
        (connection) => done(null, connection as Socket),
        (error: Error) => done(error, null),
      ),
    unanswered: classified,
    close: environment.close,
  }
}

/** Even a 404 may pass: until another replica takes over, the Lease names a Pod that was deleted. */
function classified(error: unknown): unknown {
  const isLasting = error instanceof NotInstalledError || hasStatus(error, 401, 403)
  return isLasting ? error : new UnavailableError(messageOf(error))
}

/** `undefined` for a set that runs in one process under an account of its own, whose listener may need no token. */
async function issueToken({ kube, set, installation }: Environment, namespace: string): Promise<string | undefined> {
  const name = namesOf(installation, namespace).functions
  const request = {
    method: 'POST',
    path: objectPath(ServiceAccount, { namespace, name }, 'token'),
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ spec: { audiences: [audienceOf(set.name)], expirationSeconds: TOKEN_SECONDS } }),
  } as const
  try {
    return TokenRequest.parse(await kube.request(`get a token for ${name}`, request)).status.token
  } catch (error) {
    if (hasStatus(error, 404)) return undefined
    return needing(`create on serviceaccounts/token for ${name}`, namespace)(error)
  }
}

async function connectToLeader(environment: Environment, namespace: string, leaseName: string): Promise<Duplex> {
  const { kube, cluster, installation, signal } = environment
  const lease = await kube
    .get(LEASE, { namespace, name: leaseName })
    .catch(needing(`get on leases for ${leaseName}`, namespace))
  if (!lease) {
    throw new NotInstalledError(
      `no bridge of ${installation} has led in ${namespace}, which has no Lease ${leaseName}: check its Pods, --namespace and --leader-election-id`,
    )
  }
  const leader = leaderIn(lease.spec?.holderIdentity ?? '')
  if (!leader) throw new UnavailableError(`no bridge of ${installation} leads in ${namespace} at the moment`)
  return forwardPort(cluster, { namespace, ...leader }, signal).catch(
    needing('get and create on pods/portforward', namespace),
  )
}

/** A holder is `HOSTNAME_ID`, then `@` and its events address if it knows that. A Pod's hostname is its name. */
export function leaderIn(holder: string): Omit<PodPort, 'namespace'> | undefined {
  const [, name, port] = /^([a-z0-9][-a-z0-9.]*)_[^@]*(?:@http:\/\/\S+:(\d+))?$/.exec(holder) ?? []
  return name ? { name, port: port ? Number(port) : PORTS.events } : undefined
}

/** For `build`, which leaves this file out of a bundle wherever it is moved. */
export const DEPLOYED_BRIDGE_MODULE: string = import.meta.url
