import { hash } from 'node:crypto'
import { isIP } from 'node:net'
import { checkServerIdentity, createSecureContext, type PeerCertificate, rootCertificates } from 'node:tls'
import { Client, type ClientDuplexStream, credentials, Metadata, type ServiceError, status } from '@grpc/grpc-js'
import protobuf from 'protobufjs'

/* The only module that loads gRPC. It is imported on demand, so that a process which makes no call does not pay for it. */

export interface Peer {
  /** `HOST:PORT`. */
  readonly address: string
  /** The authority of each call, and the name that the server's certificate must have. */
  readonly authority?: string | undefined
  readonly tls?: Tls | undefined
}

export interface Tls {
  readonly trusted: readonly string[]
  readonly trustsSystemRoots: boolean
  readonly cert?: string | undefined
  readonly key?: string | undefined
}

export interface Method {
  readonly path: string
  /** The text of a `.proto` file, and the names of two of its messages. */
  readonly proto: string
  readonly request: string
  readonly response: string
}

export interface CallOptions {
  readonly signal: AbortSignal
  readonly headers?: Readonly<Record<string, string>>
}

const DEADLINE_MS = 10_000
const MAX_REPLY_BYTES = 64 * 2 ** 20
const MAX_CHANNELS = 256

/** Both caches only save time. */
const roots = new Map<string, protobuf.Root>()
const channels = new Map<string, Client>()

function typeIn(proto: string, name: string): protobuf.Type {
  const root = roots.get(proto) ?? protobuf.parse(proto, { keepCase: true }).root
  roots.set(proto, root)
  return root.lookupType(name)
}

export function encode(proto: string, name: string, message: object): Buffer {
  const type = typeIn(proto, name)
  // proto3 leaves out what has its default value, and the library leaves out only what is absent.
  const fields = JSON.parse(JSON.stringify(message), (_, value) =>
    value === '' || value === false ? undefined : value,
  )
  return Buffer.from(type.encode(type.fromObject(fields)).finish())
}

/** Enums come as their names and bytes as base64. A message that is absent is `null`. */
export function decode(proto: string, name: string, bytes: Uint8Array): unknown {
  const type = typeIn(proto, name)
  return type.toObject(type.decode(bytes), { enums: String, longs: Number, bytes: String, defaults: true })
}

const idOf = (peer: Peer): string => hash('sha256', JSON.stringify(peer))

function channelTo(peer: Peer): Client {
  const id = idOf(peer)
  const channel = channels.get(id) ?? connect(peer)
  channels.delete(id)
  channels.set(id, channel)
  for (const [oldest, unused] of channels) {
    if (channels.size <= MAX_CHANNELS) break
    channels.delete(oldest)
    unused.close()
  }
  return channel
}

function connect({ address, authority, tls }: Peer): Client {
  const context =
    tls &&
    createSecureContext({
      ca: [...(tls.trustsSystemRoots ? rootCertificates : []), ...tls.trusted],
      cert: tls.cert,
      key: tls.key,
      // A trusted certificate need not be a root: the mesh's own is trusted as it is, whoever signed it.
      allowPartialTrustChain: true,
    })
  // Node refuses an IP address as the server name, and gRPC always sends one. So a placeholder goes in its place, and
  // the certificate is checked against the address.
  const host = (authority ?? address).replace(/^\[(.*)\](:\d+)?$|^([^:]*):\d+$/, '$1$3')
  const serverName = isIP(host) ? 'ip.invalid' : authority
  const byAddress = { checkServerIdentity: (_: string, peer: PeerCertificate) => checkServerIdentity(host, peer) }
  return new Client(
    `dns:${address}`,
    context ? credentials.createFromSecureContext(context, isIP(host) ? byAddress : {}) : credentials.createInsecure(),
    {
      'grpc.default_authority': authority ?? address,
      ...(serverName && tls ? { 'grpc.ssl_target_name_override': serverName } : {}),
      'grpc.max_receive_message_length': MAX_REPLY_BYTES,
      // Only while a call is open, which is how a watch notices a peer that has silently gone.
      'grpc.keepalive_time_ms': 30_000,
      'grpc.keepalive_timeout_ms': DEADLINE_MS,
      'grpc.use_local_subchannel_pool': 1,
      'grpc.service_config_disable_resolution': 1,
      'grpc.enable_http_proxy': 0,
      'grpc.enable_channelz': 0,
    },
  )
}

/** A channel that has failed refuses calls during its own backoff, so the next call gets a new one. */
function explain(peer: Peer, channel: Client, { path }: Method, error: ServiceError): Error {
  const isBroken = error.code === status.UNAVAILABLE || error.code === status.DEADLINE_EXCEEDED
  if (isBroken && channels.get(idOf(peer)) === channel) {
    channels.delete(idOf(peer))
    channel.close()
  }
  return Object.assign(new Error(`${path} at ${peer.address} failed: ${error.message}`), { code: error.code })
}

function codecOf({ proto, request, response }: Method): [(message: object) => Buffer, (bytes: Buffer) => unknown] {
  return [(message) => encode(proto, request, message), (bytes) => decode(proto, response, bytes)]
}

function metadataOf({ headers = {} }: CallOptions): Metadata {
  const metadata = new Metadata()
  for (const [name, value] of Object.entries(headers)) metadata.set(name, value)
  return metadata
}

/** A failure carries gRPC's status as `code`. */
export function call(peer: Peer, method: Method, request: object, options: CallOptions): Promise<unknown> {
  const { signal } = options
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    const channel = channelTo(peer)
    const limits = { deadline: Date.now() + DEADLINE_MS }
    const cancel = (): void => pending.cancel()
    const pending = channel.makeUnaryRequest(
      method.path,
      ...codecOf(method),
      request,
      metadataOf(options),
      limits,
      (error, reply) => {
        signal.removeEventListener('abort', cancel)
        if (error) reject(explain(peer, channel, method, error))
        else resolve(reply)
      },
    )
    signal.addEventListener('abort', cancel)
  })
}

/** Sends the requests on one stream, and yields the replies until it ends or fails. */
export async function* stream(
  peer: Peer,
  method: Method,
  requests: readonly object[],
  options: CallOptions,
): AsyncGenerator<unknown> {
  const { signal } = options
  signal.throwIfAborted()
  const channel = channelTo(peer)
  const duplex: ClientDuplexStream<object, unknown> = channel.makeBidiStreamRequest(
    method.path,
    ...codecOf(method),
    metadataOf(options),
  )
  const cancel = (): void => duplex.cancel()
  // Cancelling raises an error after the reader has gone.
  duplex.on('error', () => {})
  signal.addEventListener('abort', cancel)
  try {
    for (const request of requests) duplex.write(request)
    yield* duplex
  } catch (error) {
    throw explain(peer, channel, method, error as ServiceError)
  } finally {
    signal.removeEventListener('abort', cancel)
    cancel()
  }
}
