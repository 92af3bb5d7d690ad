import type { Hono } from 'hono'
import { request } from 'undici'
import { createApp, handshake, type NodeEnv, readMessage, respond } from '../../http/app.ts'
import type { Authorize } from '../../http/callers.ts'
import { bridgeTimeoutMs } from '../../protocol/deadlines.ts'
import type { SetDescription } from '../../protocol/description.ts'
import { type Answer, eventIn, type Message, plainHeaders, Refusal } from '../../protocol/message.ts'
import { ACCEPTED_HEADER, SKIPPED_HEADER, TERM_HEADER } from '../../protocol/run-event.ts'
import { messageOf } from '../../util/errors.ts'
import { LIMITS, readText } from '../../util/limits.ts'
import type { Logger } from '../../util/logger.ts'
import type { EventReceiver } from './receiver.ts'

/** Keeps two replicas that each take the other for the leader from passing a request back and forth. */
const PASSED_ON = 'ebbtide-passed-on'
const PASS_ON_MS = 5000
const PASSED_BACK = ['content-type', 'retry-after', ACCEPTED_HEADER, SKIPPED_HEADER, TERM_HEADER]

/**
 * The bridge's HTTP endpoint for outside senders: `POST /FUNCTION` enqueues a key, and `GET /FUNCTION?key=` explains
 * one.
 *
 * @param otherLeader The events address of the leader, while that is another replica and has published one.
 */
export function cloudEventsApp(
  description: SetDescription,
  receiver: EventReceiver,
  otherLeader: () => string | undefined,
  authorize: Authorize,
  log: Logger,
): Hono<NodeEnv> {
  const app = createApp(log).options('/:function', (c) => {
    const call = { authorization: c.req.header('authorization'), functionName: c.req.param('function') }
    return handshake(c, () => authorize(call), 'GET, POST, OPTIONS')
  })
  return app.on(['POST', 'GET'], '/:function', async (c) => {
    const functionName = c.req.param('function')
    await authorize({ authorization: c.req.header('authorization'), functionName })
    const message = await readMessage(c, LIMITS.eventBytes, 'the event')
    const leader = message.headers[PASSED_ON] ? undefined : otherLeader()
    if (leader) {
      const handler = description.handlers.find(({ name }) => name === functionName)
      const signal = AbortSignal.timeout(handler ? bridgeTimeoutMs([handler]) : PASS_ON_MS)
      return respond(await passOn(leader, c.env.incoming.url ?? '/', c.req.method, message, signal))
    }
    if (c.req.method === 'POST') return respond(await receiver.accept(functionName, message))
    return c.json(receiver.explain(functionName, c.req.query('key') ?? ''), 200, { [TERM_HEADER]: receiver.term })
  })
}

/**
 * A standby forwards to the leader. A Knative source tries only six times, so behind a Service with two replicas a 503
 * from the standby would lose some events.
 */
async function passOn(
  leader: string,
  target: string,
  method: string,
  message: Message,
  signal: AbortSignal,
): Promise<Answer> {
  const { pathname, search } = new URL(target, leader)
  const { headers, bytes } = eventIn(message)
  try {
    const answer = await request(Object.assign(new URL(leader), { pathname, search }), {
      ...(method === 'POST' ? { method, body: bytes } : {}),
      headers: { ...headers, authorization: message.headers.authorization, [PASSED_ON]: 'true' },
      signal,
    })
    const passedBack = Object.entries(answer.headers).filter(([name]) => PASSED_BACK.includes(name))
    const text = await readText(answer.body, LIMITS.replyBytes, "the leader's answer")
    return { status: answer.statusCode, headers: plainHeaders(Object.fromEntries(passedBack)), body: text }
  } catch (error) {
    throw new Refusal(503, `this replica is not the leader, and could not reach it: ${messageOf(error)}`)
  }
}
