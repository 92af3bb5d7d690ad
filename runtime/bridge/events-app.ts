import type { Hono } from 'hono'
import { createApp, type NodeEnv, readMessage, respond } from '../http/app.ts'
import type { Authorize } from '../http/callers.ts'
import { LIMITS } from '../support/limits.ts'
import type { Logger } from '../support/logger.ts'
import type { Intake } from './intake.ts'

/** The bridge's door for outside senders: `POST /FUNCTION` queues a key, and `GET /FUNCTION?key=` explains one. */
export function eventsApp(intake: Intake, authorize: Authorize, log: Logger): Hono<NodeEnv> {
  return createApp(log).on(['POST', 'GET'], '/:function', async (c) => {
    const functionName = c.req.param('function')
    await authorize({ authorization: c.req.header('authorization'), functionName })
    if (c.req.method !== 'POST') return c.json(intake.explain(functionName, c.req.query('key') ?? ''))
    return respond(intake.accept(functionName, await readMessage(c, LIMITS.eventBytes, 'the event')))
  })
}
