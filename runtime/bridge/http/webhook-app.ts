import type { Hono } from 'hono'
import { z } from 'zod'
import { createApp, type NodeEnv, readMessage, respond } from '../../http/app.ts'
import { refusalLog } from '../../http/refusal-log.ts'
import type { KubeClient } from '../../kube/client.ts'
import { EVENT_TYPES, encodeEvent } from '../../protocol/cloud-event.ts'
import type { SetDescription } from '../../protocol/description.ts'
import { type Deliver, Refusal, unknownFunction } from '../../protocol/message.ts'
import { decodeReply } from '../../protocol/result.ts'
import { UNVERIFIED_HEADER } from '../../protocol/run-event.ts'
import { continueTrace } from '../../protocol/trace.ts'
import type { Clock } from '../../util/clock.ts'
import { withDeadline } from '../../util/deadline.ts'
import { messageOf } from '../../util/errors.ts'
import { LIMITS } from '../../util/limits.ts'
import type { Logger } from '../../util/logger.ts'
import type { BridgeMetrics } from '../metrics/registry.ts'
import { identify, type ReviewCallers } from './review-callers.ts'
import { ReviewScreen } from './review-screen.ts'

export interface WebhookAppOptions {
  readonly description: SetDescription
  readonly kube: KubeClient
  readonly deliver: Deliver
  readonly callers: ReviewCallers
  readonly metrics: BridgeMetrics
  readonly clock: Clock
  readonly log: Logger
}

/** After the function's own deadline, and before the API server's. */
const GRACE_MS = 1000
const AdmissionReview = z
  .object({ response: z.object({ allowed: z.boolean() }) })
  .transform(({ response }) => (response.allowed ? 'allowed' : 'denied'))
const ConversionReview = z
  .object({ response: z.object({ result: z.object({ status: z.string() }) }) })
  .transform(({ response }) => (response.result.status === 'Success' ? 'allowed' : 'error'))

/** Takes reviews from the API server, on every replica, and passes them to the functions unchanged. */
export function webhookApp(options: WebhookAppOptions): Hono<NodeEnv> {
  const { description, kube, deliver, callers, metrics, clock, log } = options
  const screen = new ReviewScreen(kube, clock)
  const logged = refusalLog(log, clock)
  const app = createApp(log)
  // The usual handler would log the path, which holds a secret.
  app.onError((error) => respond((error instanceof Refusal ? error : new Refusal(503, messageOf(error))).toAnswer()))
  const webhooks = new Map(description.admission.map((webhook) => [webhook.name, webhook]))
  const namesByPath = new Map(description.admission.map(({ name, path }) => [path, name]))
  app.post('/*', async (c) => {
    // A conversion reads nothing, and gives a caller back only what it sent. Its path is in a CRD, which is no secret.
    const { path, isVerified } = webhooks.get(c.req.path.slice(1))?.converts
      ? { path: c.req.path, isVerified: false }
      : await logged('the webhooks', () => identify(c.req.path, callers))
    const name = namesByPath.get(path) ?? path.slice(1)
    const webhook = webhooks.get(name)
    if (!webhook) throw unknownFunction(description.name, webhooks.keys(), name)
    const { timeoutMs, hasEffects, onlyBeside, converts } = webhook
    if (hasEffects && !isVerified) {
      // The API server shows the user the body of a 500.
      throw new Refusal(500, `${name} writes, so it must know its caller: set WEBHOOK_PATH_SECRET or WEBHOOK_CLIENT_CA`)
    }
    const { headers, body } = await readMessage(c, LIMITS.admissionReviewBytes, 'the admission review')
    const event = encodeEvent({ type: EVENT_TYPES.review, source: `/ebbtide/${description.name}`, data: body })
    const traced = {
      ...event,
      headers: {
        ...event.headers,
        traceparent: continueTrace(headers.traceparent).traceparent,
        ...(isVerified ? {} : { [UNVERIFIED_HEADER]: 'true' }),
      },
    }
    const startedAt = clock.elapsed()
    let wasLogged = false
    let outcome: 'allowed' | 'denied' | 'error' = 'error'
    try {
      const unreviewed = onlyBeside && (await screen.answer(body, onlyBeside, c.req.raw.signal))
      if (unreviewed) {
        outcome = 'allowed'
        return c.json(unreviewed)
      }
      const deadline = { clock, ms: timeoutMs + GRACE_MS, what: `the review by ${name}`, signal: c.req.raw.signal }
      const answer = await withDeadline(deadline, (signal) => deliver(name, traced, signal))
      wasLogged = answer.status === 503
      if (answer.status === 400) throw new Refusal(400, answer.body.trim())
      outcome = (converts ? ConversionReview : AdmissionReview).parse(decodeReply(answer, EVENT_TYPES.verdict))
      return c.body(answer.body, 200, { 'content-type': 'application/json' })
    } catch (error) {
      if (error instanceof Refusal) throw error
      log[wasLogged ? 'debug' : 'warn']({ function: name, error: messageOf(error) }, 'a review failed')
      // The API server shows the user the body of a 500, and not that of a 503.
      throw new Refusal(500, messageOf(error))
    } finally {
      metrics.reviewed(name, outcome, clock.elapsed() - startedAt)
    }
  })
  return app
}
