import type { Readable } from 'node:stream'
import { gunzipSync } from 'node:zlib'
import type { HttpBindings } from '@hono/node-server'
import { type Context, Hono } from 'hono'
import { type Answer, type Message, plainHeaders, Refusal } from '../protocol/message.ts'
import { messageOf } from '../util/errors.ts'
import { TooLargeError } from '../util/limits.ts'
import type { Logger } from '../util/logger.ts'

export interface NodeEnv {
  Bindings: HttpBindings
}

/**
 * A Hono app that answers every fault in plain text, with a status that makes Knative's senders retry when that can
 * help.
 */
export function createApp(log: Logger): Hono<NodeEnv> {
  const app = new Hono<NodeEnv>()
  app.notFound((c) => {
    const routes = app.routes
      .filter(({ method }) => method !== 'OPTIONS')
      .map(({ method, path }) => `${method} ${path.replace(':function', 'FUNCTION')}`)
      .join(', ')
    return respond(new Refusal(404, `there is no ${c.req.method} ${c.req.path}: the routes are ${routes}`).toAnswer())
  })
  app.onError((error, c) => {
    if (error instanceof Refusal) {
      log.debug({ path: c.req.path, status: error.status, error: error.message }, 'refused a request')
      return respond(error.toAnswer())
    }
    log.error({ path: c.req.path, error: messageOf(error) }, 'could not serve a request')
    // Not 500, which a source would drop without a retry.
    return respond(new Refusal(503, messageOf(error)).toAnswer())
  })
  return app
}

/** @param problems Why the process is not ready; none when it is. */
export function addProbes(app: Hono<NodeEnv>, problems: () => readonly string[]): void {
  app.get('/healthz', (c) => c.text('ok\n'))
  app.get('/readyz', (c) => {
    const found = problems()
    return found.length === 0 ? c.text('ok\n') : c.text(`${found.join('\n')}\n`, 503)
  })
}

/** Reads a request, refusing it as soon as it is known to pass the limit. */
export async function readMessage(c: Context<NodeEnv>, limitBytes: number, what: string): Promise<Message> {
  const { incoming } = c.env
  try {
    if (Number(incoming.headers['content-length']) > limitBytes) throw new TooLargeError(what, limitBytes)
    const headers = plainHeaders(incoming.headers)
    const bytes = decompressed(
      await readBody(incoming, limitBytes, what),
      headers['content-encoding'],
      limitBytes,
      what,
    )
    return { headers, body: bytes.toString('utf8'), bytes }
  } catch (error) {
    if (error instanceof Refusal) throw error
    throw new Refusal(error instanceof TooLargeError ? 413 : 400, messageOf(error))
  }
}

function decompressed(bytes: Buffer, given: string | undefined, limitBytes: number, what: string): Buffer {
  const encoding = given?.toLowerCase() || 'identity'
  if (encoding === 'identity' || bytes.length === 0) return bytes
  if (!/^(x-)?gzip$/.test(encoding)) throw new Refusal(415, `the content encoding ${given} is not supported: use gzip`)
  try {
    return gunzipSync(bytes, { maxOutputLength: limitBytes })
  } catch (cause) {
    throw cause instanceof RangeError
      ? new TooLargeError(what, limitBytes)
      : new Error(`${what} is not gzip`, { cause })
  }
}

/**
 * Answers the handshake of the CloudEvents webhook specification. Consent is given only to a caller that may send,
 * since it is what keeps a sender from being aimed at us by a stranger.
 */
export async function handshake(c: Context<NodeEnv>, authorize: () => Promise<void>, allow: string): Promise<Response> {
  const origin = c.req.header('webhook-request-origin')
  const consents =
    origin &&
    (await authorize().then(
      () => true,
      () => false,
    ))
  return c.body(null, 200, {
    allow,
    ...(consents ? { 'webhook-allowed-origin': origin, 'webhook-allowed-rate': '*' } : {}),
  })
}

/** Past the limit it pauses the stream. Destroying it would take the socket too, and the sender would never see why. */
function readBody(incoming: Readable, limitBytes: number, what: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = []
    let size = 0
    const take = (chunk: Buffer): void => {
      size += chunk.length
      chunks.push(chunk)
      if (size <= limitBytes) return
      incoming.off('data', take).pause()
      reject(new TooLargeError(what, limitBytes))
    }
    const closed = (): void => {
      if (!incoming.readableEnded) reject(new Error(`the sender hung up before the end of ${what}`))
    }
    if (incoming.destroyed) return closed()
    incoming.on('data', take).on('error', reject).on('close', closed)
    incoming.on('end', () => resolve(Buffer.concat(chunks, size)))
  })
}

export function respond({ status, headers, body }: Answer): Response {
  return new Response(body || null, { status, headers: headers as Record<string, string> })
}
