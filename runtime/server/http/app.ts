import type { Hono } from 'hono'
import { type FunctionSet, isWebhook } from '../../api/function-set.ts'
import { addProbes, createApp, handshake, type NodeEnv, readMessage, respond } from '../../http/app.ts'
import type { Authorize } from '../../http/callers.ts'
import { type Deliver, unknownFunction } from '../../protocol/message.ts'
import { REPLY_HEADER } from '../../protocol/run-event.ts'
import { LIMITS } from '../../util/limits.ts'
import type { Logger } from '../../util/logger.ts'

export interface FunctionAppOptions {
  readonly set: FunctionSet
  readonly handle: Deliver
  readonly routes: Hono | undefined
  readonly authorize: Authorize
  readonly log: Logger
}

/** The functions of a set, each at `POST /FUNCTION`. */
export function functionApp({ set, handle, routes, authorize, log }: FunctionAppOptions): Hono<NodeEnv> {
  const app = createApp(log)
  // A function waits for nothing at start-up, so it is ready as soon as it answers.
  addProbes(app, () => [])
  if (routes) app.route('/', routes)
  app.options('/:function', (c) => {
    const call = { authorization: c.req.header('authorization'), functionName: c.req.param('function') }
    return handshake(c, () => authorize(call), 'POST, OPTIONS')
  })
  app.post('/:function', async (c) => {
    const name = c.req.param('function')
    const declaration = set.functions.get(name) ?? set.handlers.get(name) ?? set.versions.get(name)
    const isReview = declaration !== undefined && isWebhook(declaration)
    const { headers } = c.env.incoming
    // Only the bridge may send these: a result lists what the run read, and a review's `userInfo` is trusted.
    const bridgeOnly = isReview || headers[REPLY_HEADER] !== undefined
    await authorize({ authorization: headers.authorization, functionName: name, bridgeOnly })
    if (!declaration) throw unknownFunction(set.name, [...set.functions.keys(), ...set.handlers.keys()], name)
    const message = await readMessage(c, isReview ? LIMITS.admissionReviewBytes : LIMITS.eventBytes, 'the event')
    return respond(await handle(name, message, c.req.raw.signal))
  })
  return app
}
