import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo, Server, Socket } from 'node:net'
import type { SecureContextOptions } from 'node:tls'
import { getRequestListener } from '@hono/node-server'
import type { Hono } from 'hono'
import { z } from 'zod'
import type { Logger } from '../util/logger.ts'
import type { NodeEnv } from './app.ts'
import { drainer } from './drain.ts'
import type { TlsPolicy } from './tls-policy.ts'

export interface Address {
  /** `undefined` for every interface. */
  readonly host: string | undefined
  readonly port: number
}

/** `HOST:PORT` or `:PORT` as Go writes them. `0` turns the listener off, and port 0 picks a free port. */
export const bindAddress: z.ZodType<Address | undefined, string> = z.string().transform((text, c) => {
  if (text === '0') return undefined
  const [, bracketed, plain, port] = /^(?:\[([0-9a-fA-F:.]+)\]|([\w.-]*)):(\d{1,5})$/.exec(text) ?? []
  if (port !== undefined && Number(port) <= 65535)
    return { host: bracketed ?? (plain || undefined), port: Number(port) }
  c.addIssue('expected HOST:PORT, :PORT, or 0 to turn it off')
  return z.NEVER
})

export function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || /^127(\.\d+){3}$/.test(host)
}

export interface KeyPair {
  readonly cert: string
  readonly key: string
}

/** A certificate that can change while the listener is up. */
export interface CertificateSource {
  readonly current: KeyPair
  /** What the listener that serves it accepts. TLS 1.2 and Node's own ciphers by default. */
  readonly policy?: TlsPolicy
  onChange(listener: (next: KeyPair) => void): void
}

export interface Listener {
  readonly url: string
  /** Asks callers to go elsewhere, takes no more connections, and resolves once the requests under way are answered. */
  close(): Promise<void>
}

export interface ListenOptions {
  /** Names the listener in logs and errors. */
  readonly name: string
  readonly address: Address
  readonly log: Logger
  readonly certificates?: CertificateSource | undefined
  /** Clients must show a certificate signed by this CA. */
  readonly clientCa?: string | undefined
  /** Only with TLS. */
  readonly http2?: boolean | undefined
}

/** Knative's sidecar keeps idle connections for 90 s. Closing ours first would race its next request into a 502. */
const KEEP_ALIVE_MS = 120_000
const REQUEST_MS = 30_000
/** How long a closing listener waits for a client to finish sending its request, or reading its answer. */
const STALLED_MS = 2000

export async function listen(app: Hono<NodeEnv>, options: ListenOptions): Promise<Listener> {
  const { name, address, log } = options
  const server = await serverFor(options)
  // On loopback there is no other replica for callers to move to.
  const drain = address.host && isLoopback(address.host) ? undefined : drainer(server)
  const serve = getRequestListener(app.fetch)
  const sockets = new Set<Socket>()
  const underWay = new Map<IncomingMessage, ServerResponse>()
  // Idle connections are kept for minutes, and would hold up `close` for as long.
  const hangUpIfDone = (): void => {
    if (!server.listening && underWay.size === 0) for (const socket of sockets) socket.destroySoon()
  }
  const hangUpOnStalled = (): void => {
    for (const [request, response] of underWay) if (!request.complete || response.writableEnded) response.destroy()
    if (underWay.size === 0) for (const socket of sockets) socket.destroy()
  }
  server.on('connection', (socket: Socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)))
  })
  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    underWay.set(request, response)
    response.once('close', () => {
      underWay.delete(request)
      hangUpIfDone()
    })
    void serve(request, response)
  })
  try {
    await once(server.listen(address.port, address.host), 'listening')
  } catch (cause) {
    throw new Error(`could not open the ${name} listener on ${address.host ?? ''}:${address.port}`, { cause })
  }
  const bound = server.address() as AddressInfo
  const host = bound.family === 'IPv6' ? `[${bound.address}]` : bound.address
  const url = `${options.certificates ? 'https' : 'http'}://${host}:${bound.port}`
  log.info({ listener: name, url }, 'listening')
  return {
    url,
    async close() {
      if (drain) await drain()
      await new Promise((resolve) => {
        // Node stops enforcing its own timeouts once the server is closed.
        const sweep = setInterval(hangUpOnStalled, STALLED_MS)
        server.close(() => resolve(clearInterval(sweep)))
        hangUpIfDone()
      })
    },
  }
}

async function serverFor({ certificates, clientCa, http2 }: ListenOptions): Promise<Server> {
  const timeouts = { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: REQUEST_MS, headersTimeout: REQUEST_MS }
  if (!certificates) return createServer(timeouts)
  const contextFor = (pair: KeyPair): SecureContextOptions => ({
    ...pair,
    ca: clientCa,
    allowPartialTrustChain: clientCa !== undefined,
    minVersion: 'TLSv1.2',
    ...certificates.policy,
  })
  const settings = { ...timeouts, ...contextFor(certificates.current), requestCert: Boolean(clientCa) }
  const server = http2
    ? (await import('node:http2')).createSecureServer({ ...settings, allowHTTP1: true })
    : (await import('node:https')).createServer(settings)
  certificates.onChange((pair) => server.setSecureContext(contextFor(pair)))
  return server
}
