import type { Context, Hono } from 'hono'
import { createApp, type NodeEnv, readMessage } from '../http/app.ts'
import type { Authorize } from '../http/callers.ts'
import { decodeEvent } from '../protocol/cloud-event.ts'
import type { SetDescription } from '../protocol/description.ts'
import { fitKey, KeyError, keyFromText, keyId } from '../protocol/key.ts'
import { Refusal, unknownFunction } from '../protocol/message.ts'
import { decodeRun } from '../protocol/run-event.ts'
import { truncate } from '../support/errors.ts'
import { LIMITS } from '../support/limits.ts'
import type { Logger } from '../support/logger.ts'
import type { FunctionLoop } from './function-loop.ts'
import type { Leadership } from './leadership.ts'
import type { Term } from './term.ts'

export interface EventsAppOptions {
  readonly description: SetDescription
  readonly leadership: Leadership
  readonly watchNamespace: string | undefined
  readonly authorize: Authorize
  readonly log: Logger
}

/** The bridge's door for outside senders: `POST /FUNCTION` queues a key, and `GET /FUNCTION?key=` explains one. */
export function eventsApp({
  description,
  leadership,
  watchNamespace,
  authorize,
  log,
}: EventsAppOptions): Hono<NodeEnv> {
  const app = createApp(log)
  const names = description.functions.map(({ name }) => name)

  async function admit(c: Context<NodeEnv>): Promise<string> {
    const name = c.req.param('function') ?? ''
    await authorize({ authorization: c.req.header('authorization'), functionName: name })
    if (!names.includes(name)) throw unknownFunction(description.name, names, name)
    return name
  }

  function leading(name: string): { term: Term; loop: FunctionLoop } {
    const { term, isStopping } = leadership
    const loop = term?.loops.get(name)
    if (isStopping) throw new Refusal(503, 'this bridge is shutting down')
    if (!term || !loop) throw new Refusal(503, 'this replica of the bridge is not the leader')
    return { term, loop }
  }

  app.post('/:function', async (c) => {
    const name = await admit(c)
    const event = decodeEvent(await readMessage(c, LIMITS.eventBytes, 'the event'))
    const { term, loop } = leading(name)
    const key = keyId(decodeRun(event, loop.description.keys, watchNamespace).key)
    const queued = [...term.loops.values()].reduce((sum, { queue }) => sum + queue.outsideKeys, 0)
    if (queued >= LIMITS.outsideKeys && !loop.queue.position(key)) {
      throw new Refusal(429, `outside senders have reached the limit of ${LIMITS.outsideKeys} queued keys`)
    }
    const cause = `a ${truncate(event.type, 100)} event came from ${truncate(event.source, 100)}`
    loop.queue.add(key, { cause, fresh: true, outside: true, traceparent: event.traceparent?.slice(0, 100) })
    return c.body(null, 202)
  })

  app.get('/:function', async (c) => {
    const { term, loop } = leading(await admit(c))
    const { keys } = loop.description
    try {
      return c.json(term.explain(loop, fitKey(keyFromText(c.req.query('key') ?? '', keys), keys, watchNamespace)))
    } catch (error) {
      throw error instanceof KeyError ? new Refusal(422, error.message) : error
    }
  })
  return app
}
