import type { Readable } from 'node:stream'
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
    const routes = app.routes.map(({ method, path }) => `${method} ${path.replace(':function', 'FUNCTION')}`).join(', ')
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
    return { headers: plainHeaders(incoming.headers), body: await readBody(incoming, limitBytes, what) }
  } catch (error) {
    throw new Refusal(error instanceof TooLargeError ? 413 : 400, messageOf(error))
  }
}

/** Past the limit it pauses the stream. Destroying it would take the socket too, and the sender would never see why. */
function readBody(incoming: Readable, limitBytes: number, what: string): Promise<string> {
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
    incoming.on('end', () => resolve(Buffer.concat(chunks, size).toString('utf8')))
  })
}

export function respond({ status, headers, body }: Answer): Response {
  return new Response(body || null, { status, headers: headers as Record<string, string> })
}
