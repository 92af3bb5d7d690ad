import { isIP } from 'node:net'
import type { Context, Metadata } from 'ebbtide'
import { CLUSTER_NAME_LABEL, ownerName } from '../api/capi.ts'
import { NutanixCluster, type NutanixClusterObject } from '../api/index.ts'
import { addressOf } from '../clients/connect.ts'
import type { NutanixSettings } from '../settings.ts'

type Reader = Pick<Context<typeof NutanixCluster, Record<never, never>, NutanixSettings>, 'list' | 'settings'>
type Address = Awaited<ReturnType<typeof addressOf>>

/** The name of a NutanixCluster's Cluster, which is also the value of its category. */
export function clusterNameOf(metadata: Metadata): string {
  return ownerName(metadata, 'Cluster') ?? metadata.labels?.[CLUSTER_NAME_LABEL] ?? metadata.name
}

/** A host name may be another name for any address, so only ports and IPv4 addresses tell two Prism Centrals apart. */
function mayBeSamePrism(a: Address, b: Address): boolean {
  if (!a || !b) return true
  return a.port === b.port && (a.address === b.address || isIP(a.address) !== 4 || isIP(b.address) !== 4)
}

/** Another namespace whose cluster may have the same category in the same Prism Central. */
export async function findNamesake(
  c: Reader,
  own: NutanixClusterObject,
  clusterName: string,
): Promise<string | undefined> {
  const isNamesake = (metadata: Metadata): boolean =>
    metadata.namespace !== own.metadata.namespace && clusterNameOf(metadata) === clusterName
  const unreadable: Metadata[] = []
  const clusters = await c.list(NutanixCluster, {
    namespace: '*',
    onInvalid: ({ metadata }) => unreadable.push(metadata),
  })
  const address = await addressOf(own, c.settings)
  for (const other of clusters.filter(({ metadata }) => isNamesake(metadata))) {
    if (mayBeSamePrism(address, await addressOf(other, c.settings))) return other.metadata.namespace
  }
  return unreadable.find(isNamesake)?.namespace
}
