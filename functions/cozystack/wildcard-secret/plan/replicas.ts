import type { Metadata } from 'ebbtide'
import { ATTACHED_BY, GATEWAY_LABEL } from '../../api/names.ts'
import type { StoredSecret } from '../../api/secret.ts'

export const REPLICAS = { 'cozystack.io/wildcard-secret-copy': 'true' }
export const SOURCE_ANNOTATION = 'cozystack.io/wildcard-secret-source'

/** The namespaces that terminate TLS themselves. One that only uses another's ingress or gateway must not have the key. */
export function targetsAmong(namespaces: readonly Metadata[], gateways: readonly Metadata[]): Set<string> {
  const withGateway = new Set(gateways.flatMap((each) => (each.deletionTimestamp ? [] : each.namespace)))
  const targets = namespaces.filter(({ name, labels, annotations, deletionTimestamp }) => {
    // The label alone may be left from a deleted TenantGateway.
    const hasLostGateway = annotations?.[ATTACHED_BY] === name && !withGateway.has(name)
    const runsGateway = labels?.[GATEWAY_LABEL] === name && !hasLostGateway
    return !deletionTimestamp && (labels?.['namespace.cozystack.io/ingress'] === name || runsGateway)
  })
  return new Set(targets.map(({ name }) => name))
}

/**
 * The replicas to delete while there is no source to compare with. Only Secrets that name their origin are then known to
 * be copies.
 *
 * @param from Where the source should be, if that is known. An empty name turns replication off.
 */
export function withdrawnAmong(
  replicas: readonly StoredSecret[],
  targets: ReadonlySet<string>,
  from: { readonly namespace: string; readonly name: string } | undefined,
): StoredSecret[] {
  return replicas.filter(({ metadata: { namespace, name, annotations, deletionTimestamp } }) => {
    const origin = annotations?.[SOURCE_ANNOTATION]
    if (origin === undefined || origin === `${namespace}/${name}` || deletionTimestamp) return false
    return from?.name === '' || !(targets.has(namespace) || namespace === from?.namespace)
  })
}
