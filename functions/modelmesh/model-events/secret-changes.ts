import { messageOf } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import type { Config } from '../api/config.ts'
import { homeOf } from '../settings.ts'
import type { EventsContext } from './uses.ts'

/** By namespace and then by function, the resourceVersions of the Secrets that the function reads there. */
export type SecretVersions = ReadonlyMap<string, Readonly<Record<string, string>>>

/**
 * Takes the place of a watch, for which the bridge would need the permission to list every Secret. It asks for the metadata
 * of three names, and queues each key whose Secrets differ from `known`. At first that is every key, as any may have
 * changed while this was not running.
 */
export async function sendSecretChanges(
  c: EventsContext,
  namespaces: readonly string[],
  config: Config,
  known: SecretVersions,
): Promise<SecretVersions> {
  const home = homeOf(c.settings)
  const [storage, tls, etcd] = await Promise.all([
    versionsOf(c, config.storageSecretName),
    versionsOf(c, config.tls.secretName),
    versionsOf(c, c.watchNamespace === undefined ? config.etcdSecretName : ''),
  ])
  const current: SecretVersions = new Map(
    namespaces.map((namespace) => [
      namespace,
      {
        runtimes: [storage.get(namespace), tls.get(namespace)].join(),
        readiness: tls.get(home) ?? '',
        ...(namespace !== home && { 'etcd-secret': [etcd.get(home), etcd.get(namespace)].join() }),
      },
    ]),
  )
  for (const [namespace, byFunction] of current) {
    for (const [name, versions] of Object.entries(byFunction)) {
      if (known.get(namespace)?.[name] === versions) continue
      // The bridge refuses the keys of a function that the settings leave out.
      await c.send(name, { namespace }).catch((error: unknown) => {
        c.signal.throwIfAborted()
        c.log.debug({ namespace, error: messageOf(error) }, `could not tell ${name} of a changed Secret`)
      })
    }
  }
  return current
}

async function versionsOf(c: EventsContext, name: string): Promise<Map<string, string>> {
  const found = name ? await c.listMetadata(Secret, { fields: { 'metadata.name': name }, allowStale: true }) : []
  return new Map(found.map(({ namespace, resourceVersion }) => [namespace, resourceVersion]))
}
