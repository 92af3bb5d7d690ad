import type { Hono } from 'hono'
import { z } from 'zod'
import { createApp, type NodeEnv, readMessage } from '../http/app.ts'
import { EVENT_TYPES, encodeEvent } from '../protocol/cloud-event.ts'
import type { SetDescription } from '../protocol/description.ts'
import { type Deliver, Refusal, unknownFunction } from '../protocol/message.ts'
import { decodeReply } from '../protocol/result.ts'
import { continueTrace } from '../protocol/trace.ts'
import type { Clock } from '../support/clock.ts'
import { withDeadline } from '../support/deadline.ts'
import { messageOf } from '../support/errors.ts'
import { LIMITS } from '../support/limits.ts'
import type { Logger } from '../support/logger.ts'
import type { BridgeMetrics } from './metrics.ts'

export interface WebhookAppOptions {
  readonly description: SetDescription
  readonly deliver: Deliver
  readonly metrics: BridgeMetrics
  readonly clock: Clock
  readonly log: Logger
}

/** After the function's own deadline, and before the API server's. */
const GRACE_MS = 1000
const Verdict = z.object({ response: z.object({ allowed: z.boolean() }) })

/** Takes AdmissionReviews from the API server, on every replica, and passes them to the functions unread. */
export function webhookApp({ description, deliver, metrics, clock, log }: WebhookAppOptions): Hono<NodeEnv> {
  const app = createApp(log)
  const timeouts = new Map(description.admission.map(({ name, timeoutMs }) => [name, timeoutMs]))
  const namesByPath = new Map(description.admission.map(({ name, path }) => [path, name]))
  app.post('/*', async (c) => {
    const name = namesByPath.get(c.req.path) ?? c.req.path.slice(1)
    const timeoutMs = timeouts.get(name)
    if (timeoutMs === undefined) throw unknownFunction(description.name, timeouts.keys(), name)
    const { headers, body } = await readMessage(c, LIMITS.admissionReviewBytes, 'the admission review')
    const event = encodeEvent({ type: EVENT_TYPES.review, source: `/ebbtide/${description.name}`, data: body })
    const traced = {
      ...event,
      headers: { ...event.headers, traceparent: continueTrace(headers.traceparent).traceparent },
    }
    const startedAt = clock.elapsed()
    let outcome: 'allowed' | 'denied' | 'error' = 'error'
    try {
      const deadline = { clock, ms: timeoutMs + GRACE_MS, what: `the review by ${name}`, signal: c.req.raw.signal }
      const answer = await withDeadline(deadline, (signal) => deliver(name, traced, signal))
      if (answer.status === 400) throw new Refusal(400, answer.body.trim())
      outcome = Verdict.parse(decodeReply(answer, EVENT_TYPES.verdict)).response.allowed ? 'allowed' : 'denied'
      return c.body(answer.body, 200, { 'content-type': 'application/json' })
    } catch (error) {
      if (error instanceof Refusal) throw error
      log.warn({ function: name, error: messageOf(error) }, 'a review failed')
      // The API server shows the user the body of a 500, and not that of a 503.
      throw new Refusal(500, messageOf(error))
    } finally {
      metrics.reviewed(name, outcome, clock.elapsed() - startedAt)
    }
  })
  return app
}
