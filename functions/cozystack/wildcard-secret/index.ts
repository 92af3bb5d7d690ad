import { type KeyedFunction, PermanentError, singleton } from 'ebbtide'
import { Namespace, Secret } from 'ebbtide/kinds'
import { VALUES_SECRET } from '../api/names.ts'
import { type StoredSecret, valueIn } from '../api/secret.ts'
import { TenantGateway } from '../api/tenant-gateway.ts'
import { writeEach } from '../util/batch.ts'
import { readSource } from '../util/read-source.ts'
import { REPLICAS, targetsAmong, withdrawnAmong } from './plan/replicas.ts'
import { wildcardSourceIn } from './plan/source.ts'
import { uses, type WildcardContext } from './uses.ts'
import { replicate, TLS } from './write.ts'

/** While a wildcard certificate is in use, since an ingress that lacks its replica serves no TLS. */
const LONGEST_IN_USE_MS = 60_000

/** Copies the platform's wildcard certificate to each namespace that runs an ingress or a gateway. */
export const wildcardSecret: KeyedFunction = singleton({
  ...uses,
  timeout: '2m',
  async run(c) {
    const [values, targets, replicas] = await Promise.all([
      c.get(Secret, VALUES_SECRET),
      readTargets(c),
      c.list(Secret, { labels: REPLICAS }),
    ])
    const from = sourceIn(c, values)
    const source = from?.name ? await readSource(c, from) : undefined
    if (source?.type === TLS) await replicate(c, source, targets, replicas)
    else await writeEach(withdrawnAmong(replicas, targets, from), (replica) => c.delete(replica))
    const { resyncMs } = c.settings
    if (from?.name) return c.done({ after: Math.min(resyncMs, LONGEST_IN_USE_MS) })
    // A first wildcard would go nowhere, and the first namespace that needs one is watched for.
    return targets.size + replicas.length === 0 ? c.done() : c.done({ after: resyncMs })
  },
})

async function readTargets(c: WildcardContext): Promise<Set<string>> {
  // In this order, or a namespace could show the annotation of a gateway that was made after the list.
  const namespaces = await c.listMetadata(Namespace)
  return targetsAmong(namespaces, await c.listMetadata(TenantGateway))
}

/** Unreadable values are logged and not thrown, as only a later check can find that they were fixed. */
function sourceIn(c: WildcardContext, values: StoredSecret | undefined): ReturnType<typeof wildcardSourceIn> {
  try {
    return wildcardSourceIn(values && valueIn(values, 'values.yaml'))
  } catch (error) {
    if (!(error instanceof PermanentError)) throw error
    c.log.error({ reason: error.reason }, error.message)
    return undefined
  }
}
