import { ownerReferenceTo } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import { PLATFORM_LABEL } from '../api/names.ts'
import { CA_KEY, type Projection } from '../api/tenant-projection.ts'
import { isNamespaceGoing } from '../util/batch.ts'
import { type Secrets, TENANT_CA_LABEL } from './plan/check.ts'
import type { CaContext } from './uses.ts'

const DIGEST = 'internal.cozystack.io/ca-cert-selectors'

/** The target must be absent, or known to be the projection's. */
export async function publish(
  c: CaContext,
  projection: Projection,
  { source, target, targetName }: Secrets,
  bundle: string,
  digest: string,
): Promise<void> {
  // Removing that label makes the platform's lineage webhook check again whether the tenant may read the Secret.
  const hasNewSelectors = (target?.metadata.annotations?.[DIGEST] ?? '') !== digest
  const labels = {
    [TENANT_CA_LABEL]: 'true',
    'internal.cozystack.io/ca-cert-copy': 'true',
    ...(hasNewSelectors && { [PLATFORM_LABEL]: undefined }),
  }
  const { namespace, name } = source.metadata
  const annotations = { 'internal.cozystack.io/ca-cert-source': `${namespace}/${name}`, [DIGEST]: digest }
  const options = { stored: target ?? null, replace: true }
  try {
    await c.createOrPatch(Secret, { name: targetName, labels, annotations }, options, (secret) => {
      // The only owner, or another would keep the Secret after the projection has gone.
      secret.metadata.ownerReferences = [ownerReferenceTo(projection, { controller: true, blockOwnerDeletion: false })]
      secret.type = 'Opaque'
      secret.data = { [CA_KEY]: Buffer.from(bundle).toString('base64') }
    })
  } catch (error) {
    if (!isNamespaceGoing(error)) throw error
  }
}
