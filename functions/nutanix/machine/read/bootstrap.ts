import { messageOf } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import type { NutanixMachineObject } from '../../api/index.ts'
import { type Place, type Reader, secretPlace } from '../../clients/connect.ts'
import { Failure, RetryableError, UnusableReference } from '../../errors.ts'
import { withoutTemplate } from '../plan/user-data.ts'

/** `undefined` unless the machine boots from a Secret. */
export async function readUserData(
  c: Reader,
  { metadata, spec: { bootstrapRef } }: NutanixMachineObject,
  vmName: string,
): Promise<Buffer | undefined> {
  if (!bootstrapRef || bootstrapRef.kind === 'Image') return undefined
  if (bootstrapRef.kind !== 'Secret') {
    // The VM would boot with no data, and never join its cluster.
    const kind = JSON.stringify(bootstrapRef.kind ?? '')
    throw new RetryableError(
      'Unsupported',
      `this provider does not support the kind ${kind} in bootstrapRef: use Secret or Image`,
    )
  }
  if (!bootstrapRef.name) throw new Failure('bootstrapRef has no name')
  let place: Place
  try {
    place = secretPlace(bootstrapRef, metadata.namespace, c.settings)
  } catch (error) {
    throw new RetryableError('BootstrapDataNotReady', messageOf(error))
  }
  const described = `the bootstrap Secret ${place.namespace}/${place.name}`
  const secret = await c.get(Secret, place)
  if (!secret) {
    const cause = new UnusableReference(`${described} does not exist`, { isAbsent: true })
    throw new RetryableError('BootstrapDataNotReady', cause.message, { cause })
  }
  if (secret.data?.value === undefined) throw new Failure(`${described} has no key "value"`)
  return withoutTemplate(Buffer.from(secret.data.value, 'base64'), vmName)
}
