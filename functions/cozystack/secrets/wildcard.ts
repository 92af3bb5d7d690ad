import { type KeyedFunction, type Metadata, singleton } from 'ebbtide'
import { Namespace, Secret } from 'ebbtide/kinds'
import { Batch, writeEach } from '../batch.ts'
import { GATEWAY_LABEL, VALUES_SECRET } from '../names.ts'
import { secretSettings } from '../settings.ts'
import { putSecret, SECRET_WRITES, valueIn } from './secret.ts'
import { wildcardSourceIn } from './wildcard-source.ts'

const REPLICA_LABEL = 'cozystack.io/wildcard-secret-copy'
const REPLICAS = { [REPLICA_LABEL]: 'true' }
const TLS = 'kubernetes.io/tls'

/** A namespace whose label names another only uses that one's ingress or gateway, and must not have the key. */
function endsTls({ name, labels, deletionTimestamp }: Metadata): boolean {
  return !deletionTimestamp && [labels?.['namespace.cozystack.io/ingress'], labels?.[GATEWAY_LABEL]].includes(name)
}

/** Copies the platform's wildcard certificate to each namespace that runs an ingress or a gateway. */
export const wildcardSecret: KeyedFunction = singleton({
  reads: [Secret, Namespace],
  writes: SECRET_WRITES,
  settings: secretSettings,
  timeout: '2m',
  async run(c) {
    const values = await c.get(Secret, VALUES_SECRET)
    const from = wildcardSourceIn(values && valueIn(values, 'values.yaml'))
    if (!from) return
    if (from.name === '') return writeEach(await c.list(Secret, { labels: REPLICAS }), (replica) => c.delete(replica))
    const again = c.done({ after: c.settings.resyncMs })
    const source = await c.get(Secret, from)
    if (source?.type !== TLS) return again

    const [namespaces, replicas] = await Promise.all([c.listMetadata(Namespace), c.list(Secret, { labels: REPLICAS })])
    const targets = new Set(namespaces.filter(endsTls).map(({ name }) => name))
    targets.delete(from.namespace)
    const { name } = from
    const copies = new Map(
      replicas.flatMap((each) => (each.metadata.name === name ? [[each.metadata.namespace, each]] : [])),
    )
    const annotations = { 'cozystack.io/wildcard-secret-source': `${from.namespace}/${name}` }

    const batch = new Batch()
    await batch.each(targets, async (namespace) => {
      const stored = copies.get(namespace) ?? (await c.get(Secret, { namespace, name }))
      if (stored && stored.metadata.labels?.[REPLICA_LABEL] !== 'true') {
        const message = `the Secret ${namespace}/${name} is not a replica of ${from.namespace}/${name}, and is left as it is`
        return c.event(stored, {
          type: 'Warning',
          reason: 'WildcardReplicaSkipped',
          message,
          component: 'wildcardsecret',
        })
      }
      const metadata = { namespace, name, labels: REPLICAS, annotations }
      await putSecret(c, { metadata, type: TLS, data: source.data }, stored)
    })
    await batch.each(replicas, async (replica) => {
      const { metadata } = replica
      const belongs =
        metadata.name === name && (targets.has(metadata.namespace) || metadata.namespace === from.namespace)
      if (!belongs && !metadata.deletionTimestamp) await c.delete(replica)
    })
    batch.throwIfFailed()
    return again
  },
})
