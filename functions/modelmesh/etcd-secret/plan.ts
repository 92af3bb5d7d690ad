import { hash } from 'node:crypto'
import type { ObjectOf } from 'ebbtide'
import type { Secret } from 'ebbtide/kinds'
import { isManaged } from '../api/names.ts'
import { type EtcdSecret, KEY, type Login } from '../clients/etcd/secret.ts'
import { decodedEntries, type Json, parseRecord, toBase64 } from '../encoding.ts'

/* The copy of the etcd Secret in each namespace other than the controller's own ("home"). */

export type StoredSecret = ObjectOf<typeof Secret>

/** Records the user that we wrote into a copy. If the user differs, the namespace's owner has taken the Secret over. */
export const WRITTEN_USER = 'modelmesh.ebbtide.dev/v1-etcd-user'

/** With client certificates, etcd takes the certificate's name for the user, so a key is a login too. */
const CREDENTIALS = [
  'userid',
  'password',
  'client_key',
  'client_key_file',
  'client_certificate',
  'client_certificate_file',
] as const

export function hasCredentials({ members }: EtcdSecret): boolean {
  return CREDENTIALS.some((name) => members[name] !== '')
}

/** The root of a namespace's keys. */
export function rootFor({ members }: EtcdSecret, namespace: string): string {
  return `${members.root_prefix}/mm_ns/${namespace}`
}

/** Starts the name of each etcd user that this installation makes. Installations that share etcd differ in their root. */
export function userPrefixOf({ members }: EtcdSecret): string {
  return `ebbtide-modelmesh-${hash('sha256', members.root_prefix).slice(0, 12)}-`
}

/** The Secret's data, with home's own credentials unless a login is given. */
export function copyFor(home: EtcdSecret, namespace: string, login?: Login): Record<string, string> {
  const json: Json = { ...home.json, root_prefix: rootFor(home, namespace) }
  if (!login) return { ...home.files, [KEY]: toBase64(JSON.stringify(json)) }
  const harmless = Object.entries(json).filter(([name]) => !CREDENTIALS.some((each) => each === name.toLowerCase()))
  const certificate = home.members.certificate.replace(PRIVATE_KEY, '') || undefined
  const connection = { ...Object.fromEntries(harmless), certificate, userid: login.name, password: login.password }
  const { certificate_file: caKey } = home.members
  const ca = decodedEntries({ data: home.files }).get(caKey)
  const files = ca === undefined ? {} : { [caKey]: toBase64(ca.replace(PRIVATE_KEY, '')) }
  return { ...files, [KEY]: toBase64(JSON.stringify(connection)) }
}

/** One PEM text may hold the authority and the client's key together. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----/gs

export function loginIn(secret: Pick<StoredSecret, 'data'>): Login {
  const { userid, password } = parseRecord(decodedEntries(secret).get(KEY)) ?? {}
  return { name: typeof userid === 'string' ? userid : '', password: typeof password === 'string' ? password : '' }
}

/** Whether this set, or upstream's controller, wrote a Secret, and the namespace has not put in a login of its own. */
export function isCopy(secret: StoredSecret): boolean {
  const [written, { name }] = [secret.metadata.annotations?.[WRITTEN_USER], loginIn(secret)]
  return isManaged(secret.metadata) && (written === undefined || name === '' || name === written)
}
