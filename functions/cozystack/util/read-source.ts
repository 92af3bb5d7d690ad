import type { Context } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import { Certificate } from '../api/cert-manager.ts'
import type { StoredSecret } from '../api/secret.ts'

const ISSUED_FOR = 'cert-manager.io/certificate-name'

/**
 * Reads a Secret that is to be copied. Secrets trigger nothing, but cert-manager updates a Certificate's status after it
 * renews the Secret, so that Certificate is read too.
 */
export async function readSource(
  c: Pick<Context<typeof Secret | typeof Certificate>, 'get'>,
  ref: { readonly namespace: string; readonly name: string },
): Promise<StoredSecret | undefined> {
  const secret = await c.get(Secret, ref)
  const name = secret?.metadata.annotations?.[ISSUED_FOR]
  if (!name) return secret
  await c.get(Certificate, { namespace: ref.namespace, name })
  // Again, since a renewal between those two reads would trigger nothing.
  return c.get(Secret, ref)
}
