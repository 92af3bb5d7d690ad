import { type Context, type KeyedFunction, type Metadata, singleton } from 'ebbtide'
import { Namespace, Secret } from 'ebbtide/kinds'
import { Batch, writeEach } from '../batch.ts'
import { TenantGateway } from '../gateway/kinds.ts'
import { ATTACHED_BY, GATEWAY_LABEL, VALUES_SECRET } from '../names.ts'
import { secretSettings } from '../settings.ts'
import { putSecret, SECRET_WRITES, type StoredSecret, valueIn } from './secret.ts'
import { wildcardSourceIn } from './wildcard-source.ts'

const REPLICA_LABEL = 'cozystack.io/wildcard-secret-copy'
const REPLICAS = { [REPLICA_LABEL]: 'true' }
const SOURCE = 'cozystack.io/wildcard-secret-source'
const TLS = 'kubernetes.io/tls'

type Run = Context<typeof Secret | typeof Namespace | typeof TenantGateway, typeof SECRET_WRITES>

/**
 * Whether a namespace terminates TLS itself. One that only uses another's ingress or gateway must not have the key.
 *
 * @param withGateway The namespaces that have a TenantGateway. The label alone may be left from a deleted one.
 */
function endsTls(
  { name, labels, annotations, deletionTimestamp }: Metadata,
  withGateway: ReadonlySet<string>,
): boolean {
  const hasLostGateway = annotations?.[ATTACHED_BY] === name && !withGateway.has(name)
  const runsGateway = labels?.[GATEWAY_LABEL] === name && !hasLostGateway
  return !deletionTimestamp && (labels?.['namespace.cozystack.io/ingress'] === name || runsGateway)
}

/** Copies the platform's wildcard certificate to each namespace that runs an ingress or a gateway. */
export const wildcardSecret: KeyedFunction = singleton({
  reads: [Secret, Namespace, TenantGateway.optional().wakes('spec')],
  writes: SECRET_WRITES,
  settings: secretSettings,
  timeout: '2m',
  async run(c) {
    const [values, targets, replicas] = await Promise.all([
      c.get(Secret, VALUES_SECRET),
      readTargets(c),
      c.list(Secret, { labels: REPLICAS }),
    ])
    // With no source to compare with, only Secrets that name their origin are known to be copies.
    const copies = replicas.filter(({ metadata: { namespace, name, annotations } }) => {
      const origin = annotations?.[SOURCE]
      return origin !== undefined && origin !== `${namespace}/${name}`
    })
    const withdraw = (sourceNamespace?: string): Promise<void> =>
      writeEach(copies, async (copy) => {
        const { namespace, deletionTimestamp } = copy.metadata
        if (!targets.has(namespace) && namespace !== sourceNamespace && !deletionTimestamp) await c.delete(copy)
      })
    let from: ReturnType<typeof wildcardSourceIn>
    try {
      from = wildcardSourceIn(values && valueIn(values, 'values.yaml'))
    } finally {
      if (!from) await withdraw()
    }
    if (!from) return
    if (from.name === '') return writeEach(copies, (copy) => c.delete(copy))
    const source = await c.get(Secret, from)
    if (source?.type === TLS) await replicate(c, source, targets, replicas)
    else await withdraw(from.namespace)
    return c.done({ after: c.settings.resyncMs })
  },
})

async function readTargets(c: Run): Promise<Set<string>> {
  // In this order, or a namespace could show the annotation of a gateway that was made after the list.
  const namespaces = await c.listMetadata(Namespace)
  const gateways = await c.listMetadata(TenantGateway)
  const withGateway = new Set(gateways.flatMap((each) => (each.deletionTimestamp ? [] : each.namespace)))
  return new Set(namespaces.filter((each) => endsTls(each, withGateway)).map(({ name }) => name))
}

async function replicate(
  c: Run,
  source: StoredSecret,
  targets: ReadonlySet<string>,
  replicas: readonly StoredSecret[],
): Promise<void> {
  const { namespace: home, name } = source.metadata
  const byNamespace = new Map(
    replicas.flatMap((each) => (each.metadata.name === name ? [[each.metadata.namespace, each]] : [])),
  )
  const annotations = { [SOURCE]: `${home}/${name}` }
  const batch = new Batch()
  await batch.each(targets, async (namespace) => {
    if (namespace === home) return
    const stored = byNamespace.get(namespace) ?? (await c.get(Secret, { namespace, name }))
    if (stored && stored.metadata.labels?.[REPLICA_LABEL] !== 'true') {
      const message = `the Secret ${namespace}/${name} is not a replica of ${home}/${name}, and is left as it is`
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
    const belongs = metadata.name === name && (targets.has(metadata.namespace) || metadata.namespace === home)
    if (!belongs && !metadata.deletionTimestamp) await c.delete(replica)
  })
  batch.throwIfFailed()
}
