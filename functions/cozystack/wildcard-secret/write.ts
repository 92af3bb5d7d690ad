import { matchesSelector } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import type { StoredSecret } from '../api/secret.ts'
import { Batch } from '../util/batch.ts'
import { REPLICAS, SOURCE_ANNOTATION } from './plan/replicas.ts'
import type { WildcardContext } from './uses.ts'

export const TLS = 'kubernetes.io/tls'

export async function replicate(
  c: WildcardContext,
  source: StoredSecret,
  targets: ReadonlySet<string>,
  replicas: readonly StoredSecret[],
): Promise<void> {
  const { namespace: home, name } = source.metadata
  const byNamespace = new Map(
    replicas.flatMap((each) => (each.metadata.name === name ? [[each.metadata.namespace, each]] : [])),
  )
  const annotations = { [SOURCE_ANNOTATION]: `${home}/${name}` }
  const batch = new Batch()
  await batch.each(targets, async (namespace) => {
    if (namespace === home) return
    const stored = byNamespace.get(namespace) ?? (await c.get(Secret, { namespace, name }))
    if (stored && !matchesSelector(REPLICAS, stored.metadata.labels)) {
      const message = `the Secret ${namespace}/${name} is not a replica of ${home}/${name}, and is left as it is`
      return c.event(stored, {
        type: 'Warning',
        reason: 'WildcardReplicaSkipped',
        message,
        component: 'wildcardsecret',
      })
    }
    const identity = { namespace, name, labels: REPLICAS, annotations }
    await c.createOrPatch(Secret, identity, { stored: stored ?? null, replace: true }, (replica) => {
      replica.type = TLS
      replica.data = source.data
    })
  })
  await batch.each(replicas, async (replica) => {
    const { metadata } = replica
    const belongs = metadata.name === name && (targets.has(metadata.namespace) || metadata.namespace === home)
    if (!belongs && !metadata.deletionTimestamp) await c.delete(replica)
  })
  batch.throwIfFailed()
}
