import type { HttpBindings } from '@hono/node-server'
import { type Context, Hono } from 'hono'
import { type Answer, type Message, plainHeaders, Refusal } from '../protocol/message.ts'
import { messageOf } from '../support/errors.ts'
import { readText, TooLargeError } from '../support/limits.ts'
import type { Logger } from '../support/logger.ts'

export interface NodeEnv {
  Bindings: HttpBindings
}

/** A Hono app that answers every fault in plain text, with a status that Knative's senders treat rightly. */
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
    // Destroying the stream would take the socket with it, and the sender would never see why.
    const body = await readText(incoming.iterator({ destroyOnReturn: false }), limitBytes, what)
    return { headers: plainHeaders(incoming.headers), body }
  } catch (error) {
    throw new Refusal(error instanceof TooLargeError ? 413 : 400, messageOf(error))
  }
}

export function respond({ status, headers, body }: Answer): Response {
  return new Response(body || null, { status, headers: headers as Record<string, string> })
}
