import { messageOf } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import type { Config } from '../api/config.ts'
import { connectionOf, parseEtcdSecret, readEtcdSecret } from '../clients/etcd/secret.ts'
import { isCopy, rootFor } from '../etcd-secret/plan.ts'
import { homeOf } from '../settings.ts'
import type { Following } from './follow.ts'
import type { EventsContext } from './uses.ts'

/** Where in which etcd a mesh keeps its keys. */
export type Location = Pick<Following, 'connection' | 'base'>

export async function readLocations(
  c: EventsContext,
  namespaces: readonly string[],
  config: Config,
): Promise<Map<string, Location>> {
  const [secret, own] = await Promise.all([readEtcdSecret(c, config), readOwnSecrets(c, config)])
  const central = connectionOf(secret)
  const home = homeOf(c.settings)
  return new Map(
    namespaces.map((namespace) => {
      const { connection, root } = own.get(namespace) ?? {
        connection: central,
        root: namespace === home ? secret.members.root_prefix : rootFor(secret, namespace),
      }
      return [namespace, { connection, base: `${root}/mm/${config.inferenceServiceName}` }]
    }),
  )
}

/** The etcd locations of namespaces that bring their own Secret. Each is read with that Secret's login alone. */
async function readOwnSecrets(
  c: EventsContext,
  { etcdSecretName }: Config,
): Promise<Map<string, Pick<Location, 'connection'> & { root: string }>> {
  if (c.watchNamespace !== undefined) return new Map()
  const options = { namespace: '*', fields: { 'metadata.name': etcdSecretName }, allowStale: true }
  const entries = await c.collect(Secret, options, (stored) => {
    if (isCopy(stored)) return undefined
    const { namespace } = stored.metadata
    try {
      const secret = parseEtcdSecret(stored.data ?? {})
      return [namespace, { connection: connectionOf(secret), root: secret.members.root_prefix }] as const
    } catch (error) {
      c.log.debug({ namespace, error: messageOf(error) }, "could not use a namespace's own etcd Secret")
      return undefined
    }
  })
  return new Map(entries)
}
