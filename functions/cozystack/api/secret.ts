import type { ObjectOf } from 'ebbtide'
import { Secret } from 'ebbtide/kinds'
import { Certificate } from './cert-manager.ts'

/**
 * To watch the Secrets that these functions read, the bridge would need the permission to list every Secret. So they
 * are read again by the clock, and when cert-manager renews one.
 */
export const SECRET_READS = [Secret.wakes('never'), Certificate.optional()]
export const SECRET_WRITES = { create: [Secret], patch: [Secret], delete: [Secret] }

export type StoredSecret = ObjectOf<typeof Secret>

export function valueIn({ data = {} }: StoredSecret, key: string): string | undefined {
  return Object.hasOwn(data, key) ? Buffer.from(data[key] ?? '', 'base64').toString() : undefined
}
