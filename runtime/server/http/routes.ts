import { Hono, type MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { HTTPException } from 'hono/http-exception'
import { timeoutOf } from '../../api/describe.ts'
import type { Kind } from '../../api/kind.ts'
import type { RouteEnv, Routes } from '../../api/routes.ts'
import { respond } from '../../http/app.ts'
import type { Authorize } from '../../http/callers.ts'
import { type LogRefusals, refusalLog } from '../../http/refusal-log.ts'
import { Refusal } from '../../protocol/message.ts'
import { continueTrace } from '../../protocol/trace.ts'
import { framesOf, messageOf } from '../../util/errors.ts'
import { LIMITS, TooLargeError } from '../../util/limits.ts'
import type { Logger } from '../../util/logger.ts'
import { canBeQueued, clusterContext } from '../run/context.ts'
import { withinDeadline } from '../run/deadline.ts'
import type { Host } from '../run/host.ts'
import { Run } from '../run/run.ts'
import { sendKey } from '../run/send-key.ts'

type Env = RouteEnv<Kind>

/** A set's own routes, each group under `/NAME`. It needs no socket, so `app.request()` works on it. */
export function routesApp(host: Host, authorize: Authorize, only: (routes: Routes) => boolean = () => true): Hono {
  const all = new Hono()
  const logged = refusalLog(host.log, host.clock)
  for (const [name, declaration] of host.set.routes) {
    if (!only(declaration)) continue
    const app = new Hono<Env>()
    app.onError((error, c) => answerFor(error, c.var.ebbtide?.log ?? host.log))
    app.use(bodyLimit({ maxSize: LIMITS.eventBytes, onError: () => respond(TOO_LARGE.toAnswer()) }))
    app.use(inRun(host, name, declaration), authenticated(name, declaration, authorize, logged))
    declaration.mount(app)
    all.route(`/${name}`, app)
  }
  return all
}

const TOO_LARGE = new Refusal(413, new TooLargeError('the body', LIMITS.eventBytes).message)

function inRun(host: Host, name: string, declaration: Routes): MiddlewareHandler<Env> {
  const timeoutMs = timeoutOf(name, declaration)
  return async (c, next) => {
    const { traceId, traceparent } = continueTrace(c.req.header('traceparent'))
    const run = new Run({
      host,
      name,
      declaration,
      key: {},
      traceparent,
      log: host.log.child({ routes: name, traceId }),
    })
    c.set('ebbtide', {
      ...clusterContext(run),
      async enqueue(target, key = {}) {
        if (canBeQueued(run, target)) await sendKey(run, host.bridge, target, key, run.signal)
      },
    })
    await withinDeadline(run, timeoutMs, c.req.raw.signal, next)
  }
}

function authenticated(
  functionName: string,
  { authenticate }: Routes,
  authorize: Authorize,
  logged: LogRefusals,
): MiddlewareHandler<Env> {
  return async (c, next) => {
    if (authenticate === 'service-account')
      await authorize({ authorization: c.req.header('authorization'), functionName })
    else if (authenticate !== 'none')
      await logged(functionName, async () => {
        // Strictly, so that a check which forgets to return lets nobody in.
        if ((await authenticate?.(c)) !== true) throw new Refusal(401, 'not authenticated')
      })
    await next()
  }
}

/** The caller may be a stranger, so the cause goes to the log alone. */
function answerFor(error: Error, log: Logger): Response {
  if (error instanceof HTTPException) return error.getResponse()
  if (error instanceof Refusal) return respond(error.toAnswer())
  log.error({ error: messageOf(error), stack: framesOf(error) }, 'the route failed')
  return respond(new Refusal(503, "the request failed: the cause is in the operator's log").toAnswer())
}
