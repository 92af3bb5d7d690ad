import { Secret } from 'ebbtide/kinds'
import { z } from 'zod'
import type { Config } from '../../api/config.ts'
import { decodedEntries, type Json, parseRecord } from '../../encoding.ts'
import type { Reader } from '../../scope.ts'
import { homeOf } from '../../settings.ts'
import type { Peer } from '../grpc.ts'

export const KEY = 'etcd_connection'
const PEMS = ['certificate', 'client_key', 'client_certificate'] as const

const member = z
  .string()
  .nullish()
  .transform((value) => value ?? '')
const Members = z.object({
  endpoints: member,
  userid: member,
  password: member,
  root_prefix: member,
  override_authority: member,
  certificate: member,
  client_key: member,
  client_certificate: member,
  certificate_file: member,
  client_key_file: member,
  client_certificate_file: member,
})

export interface EtcdSecret {
  /** As written, with the members that only the mesh knows. */
  readonly json: Json
  readonly members: z.output<typeof Members>
  /** The entries that `_file` members name, as they are stored. */
  readonly files: Readonly<Record<string, string>>
}

export interface Login {
  readonly name: string
  readonly password: string
}

export interface EtcdConnection {
  readonly peers: readonly Peer[]
  readonly login: Login | undefined
}

export async function readEtcdSecret(c: Reader<typeof Secret>, { etcdSecretName: name }: Config): Promise<EtcdSecret> {
  const namespace = homeOf(c.settings)
  const secret = await c.get(Secret, { namespace, name })
  try {
    if (!secret) throw new Error('it does not exist')
    return parseEtcdSecret(secret.data ?? {})
  } catch (cause) {
    throw new Error(`cannot use the etcd Secret ${namespace}/${name}`, { cause })
  }
}

export function parseEtcdSecret(data: Record<string, string>): EtcdSecret {
  const json = parseRecord(decodedEntries({ data }).get(KEY))
  if (!json) throw new Error(`its key ${KEY} must hold a JSON object`)
  const { data: members, error } = Members.safeParse(json)
  if (!members) throw new Error(`${error.issues[0]?.path.join('.')} in ${KEY} must be a string`)
  const files = PEMS.flatMap((pem) => {
    const key = members[`${pem}_file`]
    if (key && !Object.hasOwn(data, key)) throw new Error(`it has no key ${key}, which ${pem}_file names`)
    return key ? [[key, data[key]]] : []
  })
  return { json, members, files: Object.fromEntries(files) }
}

export function connectionOf({ members, files }: EtcdSecret): EtcdConnection {
  const entries = decodedEntries({ data: files })
  const [ca, key, cert] = PEMS.map((pem) => entries.get(members[`${pem}_file`]) || members[pem] || undefined)
  if (!key !== !cert) throw new Error(`${KEY} must give client_key and client_certificate together`)
  const endpoints = members.endpoints.split(',').flatMap((endpoint) => endpoint.trim() || [])
  if (endpoints.length === 0) throw new Error(`${KEY} has no endpoints`)
  const isSecure = endpoints[0]?.startsWith('https://') || ca || cert
  const tls = isSecure ? { trusted: ca ? [ca] : [], trustsSystemRoots: !ca, cert, key } : undefined
  const authority = members.override_authority || undefined
  return {
    peers: endpoints.map((endpoint) => ({ address: endpoint.replace(/^https?:\/\/|\/$/g, ''), authority, tls })),
    login: members.userid ? { name: members.userid, password: members.password } : undefined,
  }
}
