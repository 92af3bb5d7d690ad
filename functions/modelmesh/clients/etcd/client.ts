import { z } from 'zod'
import { toBase64 } from '../../encoding.ts'
import type { CallOptions, Method, Peer } from '../grpc.ts'
import type { EtcdConnection } from './secret.ts'

/** The part of etcd's v3 API that reading and watching need. Only the numbers and types reach the wire. */
const PROTO = `
syntax = "proto3";
message Header { int64 revision = 3; }
message Pair { bytes key = 1; bytes value = 5; }
message Login { string name = 1; string password = 2; }
message Token { string token = 2; }
message Range { bytes key = 1; bytes end = 2; int64 limit = 3; int64 revision = 4; bool keysOnly = 8; }
message Page { Header header = 1; repeated Pair pairs = 2; bool more = 3; }
message Watch {
  message Create { bytes key = 1; bytes end = 2; int64 from = 3; bool withPrevious = 6; }
  Create create = 1;
}
message Changes {
  message Change { int32 type = 1; Pair pair = 2; Pair previous = 3; }
  bool canceled = 4;
  int64 compactedTo = 5;
  string reason = 6;
  repeated Change changes = 11;
}`

function method(path: string, request: string, response: string): Method {
  return { path: `/etcdserverpb.${path}`, proto: PROTO, request, response }
}

const AUTHENTICATE = method('Auth/Authenticate', 'Login', 'Token')
const RANGE = method('KV/Range', 'Range', 'Page')
const WATCH = method('Watch/Watch', 'Watch', 'Changes')
const PAGE_SIZE = 1000
/** A namespace may bring its own etcd, which must not be able to exhaust the memory that all the watches share. */
const MAX_LISTED_BYTES = 128 * 2 ** 20
const BYTES_PER_EVENT = 100
const DELETE = 1

const bytes = z.string().transform((encoded) => Buffer.from(encoded, 'base64'))
const Pair = z.object({ key: bytes, value: bytes })
const Page = z.object({ header: z.object({ revision: z.number() }), pairs: z.array(Pair), more: z.boolean() })
const Changes = z.object({
  canceled: z.boolean(),
  compactedTo: z.number(),
  reason: z.string(),
  changes: z.array(z.object({ type: z.number(), pair: Pair, previous: Pair.nullable() })),
})

export interface EtcdEvent {
  readonly type: 'put' | 'delete'
  readonly key: string
  /** For a delete, the value that the key had, unless etcd has forgotten it. */
  readonly value: string | undefined
}

export interface Prefix {
  /** Ends with a slash. */
  readonly path: string
  readonly needsValues: boolean
}

export interface Etcd {
  /** Every key under the prefixes as a put, all at one revision. */
  list(prefixes: readonly Prefix[]): Promise<{ events: EtcdEvent[]; revision: number }>
  /** The changes after a revision. It throws when the watch breaks or that revision has been compacted away. */
  watch(prefixes: readonly Prefix[], revision: number): AsyncGenerator<EtcdEvent[]>
}

/** The options of the calls that are made with a login. */
export async function logIn(peer: Peer, login: EtcdConnection['login'], signal: AbortSignal): Promise<CallOptions> {
  const { call } = await import('../grpc.ts')
  const answer =
    login &&
    (await call(peer, AUTHENTICATE, login, { signal }).catch((error: Error) => {
      if (!error.message.includes('authentication is not enabled')) throw error
    }))
  // A member that is cut off from its cluster then ends the watch, and does not just fall silent.
  const headers = { hasleader: 'true', ...(answer ? z.object({ token: z.string() }).parse(answer) : {}) }
  return { signal, headers }
}

export async function openEtcd(peer: Peer, login: EtcdConnection['login'], signal: AbortSignal): Promise<Etcd> {
  const { call, stream } = await import('../grpc.ts')
  const options = await logIn(peer, login, signal)

  return {
    async list(prefixes) {
      const events: EtcdEvent[] = []
      let [revision, size] = [0, 0]
      for (const { path, needsValues } of prefixes) {
        for (let range = rangeOf(path), more = true; more; ) {
          const page = Page.parse(
            await call(peer, RANGE, { ...range, limit: PAGE_SIZE, revision, keysOnly: !needsValues }, options),
          )
          revision ||= page.header.revision
          size += page.pairs.reduce((sum, { key, value }) => sum + key.length + value.length + BYTES_PER_EVENT, 0)
          if (size > MAX_LISTED_BYTES) throw new Error(`etcd has more than ${MAX_LISTED_BYTES} bytes under ${path}`)
          for (const { key, value } of page.pairs) events.push({ type: 'put', key: String(key), value: String(value) })
          const last = page.pairs.at(-1)
          more = page.more && last !== undefined
          if (last) range = { ...range, key: Buffer.concat([last.key, Buffer.of(0)]).toString('base64') }
        }
      }
      return { events, revision }
    },

    async *watch(prefixes, revision) {
      const requests = prefixes.map(({ path, needsValues }) => ({
        create: { ...rangeOf(path), from: revision + 1, withPrevious: needsValues },
      }))
      for await (const reply of stream(peer, WATCH, requests, options)) {
        const { canceled, compactedTo, reason, changes } = Changes.parse(reply)
        if (compactedTo > 0) throw new Error(`etcd has compacted its history up to revision ${compactedTo}`)
        if (canceled) throw new Error(`etcd cancelled the watch: ${reason}`)
        yield changes.map(({ type, pair, previous }) =>
          type === DELETE
            ? { type: 'delete', key: String(pair.key), value: previous?.value.toString() }
            : { type: 'put', key: String(pair.key), value: String(pair.value) },
        )
      }
      throw new Error('etcd ended the watch')
    },
  }
}

/** `0` is the character after the slash. */
export function rangeOf(path: string): { key: string; end: string } {
  return { key: toBase64(path), end: toBase64(`${path.slice(0, -1)}0`) }
}
