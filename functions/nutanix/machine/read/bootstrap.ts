import { messageOf } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import type { NutanixMachineObject } from '../../api/index.ts'
import { type Place, type Reader, secretPlace } from '../../clients/connect.ts'
import { Failure, RetryableError } from '../../errors.ts'

const JINJA_LINE = /^## template: jinja\r?\n/
/** Shorter words are the format's, not the user's secrets. */
const SHORTEST_SECRET = 8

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
  if (!secret) throw new RetryableError('BootstrapDataNotReady', `${described} does not exist`)
  if (secret.data?.value === undefined) throw new Failure(`${described} has no key "value"`)
  return withoutTemplate(Buffer.from(secret.data.value, 'base64'), vmName)
}

/** AOS 7.3 wants `#cloud-config` on the first line, where kubeadm's data has a Jinja header for the host name's sake. */
export function withoutTemplate(data: Buffer, vmName: string): Buffer {
  // One character for each byte, so that nothing else is altered.
  const text = data.toString('latin1')
  if (!JINJA_LINE.test(text)) return data
  const plain = text.replace(JINJA_LINE, '').replaceAll('{{ ds.meta_data.hostname }}', vmName)
  return /\{[{%]/.test(plain) ? data : Buffer.from(plain, 'latin1')
}

/** The forms in which an error might quote the data: whole, by line or by word. */
export function secretsIn(data: Buffer | undefined): string[] {
  if (!data) return []
  const text = data.toString()
  const pieces = [...text.split('\n').map((line) => line.trim()), ...text.split(/[\s"',]+/)]
  return [data.toString('base64'), ...new Set(pieces.filter(({ length }) => length >= SHORTEST_SECRET))]
}
