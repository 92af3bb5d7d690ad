import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { createServer as createTlsServer } from 'node:https'
import type { AddressInfo } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import type { Hono } from 'hono'
import { z } from 'zod'
import type { Logger } from '../support/logger.ts'
import type { NodeEnv } from './app.ts'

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
  onChange(listener: (next: KeyPair) => void): void
}

export interface Listener {
  readonly url: string
  /** Takes no more connections, and resolves once the requests under way are answered. */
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
}

/** Knative's sidecar keeps idle connections for 90 s. Closing ours first would race its next request into a 502. */
const KEEP_ALIVE_MS = 120_000
const REQUEST_MS = 30_000

export async function listen(app: Hono<NodeEnv>, options: ListenOptions): Promise<Listener> {
  const { name, address, log, certificates, clientCa } = options
  const serve = getRequestListener(app.fetch, { overrideGlobalObjects: true })
  const handle = (request: IncomingMessage, response: ServerResponse): void => {
    // Otherwise a kept-alive connection would hold up `close` until it timed out.
    response.once('close', () => server.listening || server.closeIdleConnections())
    void serve(request, response)
  }
  const timeouts = { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: REQUEST_MS, headersTimeout: REQUEST_MS }
  const secure = (pair: KeyPair): object => ({ ...pair, ca: clientCa, minVersion: 'TLSv1.2' })
  const tlsServer =
    certificates && createTlsServer({ ...timeouts, ...secure(certificates.current), requestCert: !!clientCa }, handle)
  certificates?.onChange((pair) => tlsServer?.setSecureContext(secure(pair)))
  const server = tlsServer ?? createServer(timeouts, handle)
  try {
    await once(server.listen(address.port, address.host), 'listening')
  } catch (cause) {
    throw new Error(`could not open the ${name} listener on ${address.host ?? ''}:${address.port}`, { cause })
  }
  const bound = server.address() as AddressInfo
  const url = `${tlsServer ? 'https' : 'http'}://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`
  log.info({ listener: name, url }, 'listening')
  return { url, close: () => new Promise((resolve) => server.close(() => resolve())) }
}
