import { timeoutOf } from '../../api/describe.ts'
import type { KeyedFunction } from '../../api/functions.ts'
import type { EventHandler } from '../../api/on-event.ts'
import { PermanentError } from '../../api/outcome.ts'
import { KubeClient } from '../../kube/client.ts'
import { ApiError, isLostRace } from '../../kube/errors.ts'
import type { ReceivedEvent } from '../../protocol/cloud-event.ts'
import type { KeySource } from '../../protocol/description.ts'
import type { RunResult } from '../../protocol/result.ts'
import type { RunRequest } from '../../protocol/run-event.ts'
import { DeadlineError } from '../../util/deadline.ts'
import { toMilliseconds } from '../../util/duration.ts'
import { describeIssues, framesOf, messageOf, truncate } from '../../util/errors.ts'
import { keyedContext } from '../run/context.ts'
import { withinDeadline } from '../run/deadline.ts'
import { exclusively, LeaseHeldError } from '../run/exclusive.ts'
import { recordEvent } from '../run/kubernetes-events.ts'
import { type Invocation, Run } from '../run/run.ts'
import { type RunEnding, type RunHints, reasonFor, reconcileObject } from './index.ts'
import { reportLostRuns } from './lost-runs.ts'

const REPORT_MS = 5000
/** For a run's events. What is left is sent by a later call, which does not run the function's code. */
const SEND_MS = 10_000
/** A cluster that checks owner references learns of a new kind within 30 s, by when a backoff would have grown long. */
const UNKNOWN_OWNER_RETRY_MS = 2000

/** Runs a keyed function once. It never throws: a failure is part of the result, with what was read until then. */
export async function execute(
  invocation: Invocation & { readonly declaration: KeyedFunction },
  request: Omit<RunRequest, 'key'> & RunHints & { readonly keys: KeySource; readonly isTick?: boolean },
  caller: AbortSignal,
): Promise<RunResult> {
  const { declaration, host } = invocation
  const run = new Run(invocation)
  const { outbox } = run
  const work = async (): Promise<RunEnding> => {
    if (outbox) await outbox.open(run.signal)
    if (request.onlySendsEvents) return {}
    const ending = await dispatch(run, declaration, request)
    // Code that returns after its deadline has been reported as failed.
    run.signal.throwIfAborted()
    if (outbox) await outbox.commit(run.primary?.object.metadata ?? request.requestId)
    return ending
  }
  const skipTick = (error: unknown): RunEnding => {
    if (!request.isTick || !(error instanceof LeaseHeldError)) throw error
    run.log.warn('skipped a tick, because the last run has not ended')
    return {}
  }
  const result = await resultOf(run, timeoutOf(run.name, declaration), caller, () =>
    declaration.exclusive && !host.dryRun ? exclusively(run, work).catch(skipTick) : work(),
  )
  if (!outbox) return result
  await outbox.flush(caller.aborted ? caller : AbortSignal.timeout(SEND_MS), AbortSignal.timeout(SEND_MS + REPORT_MS))
  return { ...result, hasUnsentEvents: outbox.hasUnsent || undefined }
}

/** Runs an `onEvent` function once. It never throws. */
export function handleEvent(
  invocation: Invocation & { readonly declaration: EventHandler },
  event: ReceivedEvent,
  caller: AbortSignal,
): Promise<RunResult> {
  const { declaration } = invocation
  const run = new Run(invocation)
  return resultOf(run, timeoutOf(run.name, declaration), caller, async () => {
    const { id, source, type } = event
    let fields: ReturnType<ReceivedEvent['whole']>
    try {
      fields = event.whole()
    } catch (error) {
      throw new PermanentError('InvalidEvent', messageOf(error))
    }
    const parsed = await declaration.data.safeParseAsync(fields.data)
    if (!parsed.success)
      throw new PermanentError('InvalidEvent', `the event's data is invalid: ${describeIssues(parsed.error)}`)
    const whole = { ...fields, specversion: '1.0', id, source, type, data: parsed.data }
    await declaration.handle(await declaration.toCloudEvent(whole), keyedContext(run))
    return {}
  })
}

async function resultOf(run: Run, ms: number, caller: AbortSignal, work: () => Promise<RunEnding>): Promise<RunResult> {
  const record = (): Omit<RunResult, 'outcome'> => ({
    build: run.host.build,
    reads: run.ledger.reads,
    writes: run.ledger.writes,
    ...run.reply,
  })
  try {
    const { after, gone, idle } = await withinDeadline(run, ms, caller, work)
    const requeueAfterMs = after === undefined ? undefined : Math.max(0, toMilliseconds(after, '"after"'))
    run.log.debug({ requeueAfterMs }, 'the run is done')
    return { outcome: 'done', gone, idle, requeueAfterMs, ...record() }
  } catch (error) {
    const outcome = isLostRace(error) ? 'conflict' : error instanceof PermanentError ? 'permanent' : 'error'
    if (outcome === 'conflict' || caller.aborted) run.log.debug({ error: messageOf(error) }, 'the run was cut short')
    else await report(run, error)
    const isEarly = error instanceof ApiError && error.message.includes('cannot find RESTMapping')
    return {
      outcome,
      requeueAfterMs: isEarly ? UNKNOWN_OWNER_RETRY_MS : undefined,
      error: truncate(run.secrets.mask(messageOf(error)), 2000),
      ...record(),
    }
  }
}

async function dispatch(
  run: Run,
  declaration: KeyedFunction,
  request: RunHints & { readonly keys: KeySource },
): Promise<RunEnding> {
  const { keys, lostRuns } = request
  if (declaration.form === 'object')
    return reconcileObject(run, declaration, request, keys.form === 'object' ? keys.kind.filter : undefined)
  await reportLostRuns(run, lostRuns)
  const c = keyedContext(run)
  const returned =
    declaration.form === 'namespace'
      ? declaration.reconcile(run.key.namespace ?? '', c)
      : declaration.form === 'single'
        ? declaration.run(c)
        : declaration.run({ ...c, idle: () => run.outcomes.make('idle', { idle: true }) })
  const { after, idle } = run.outcomes.endingOf(await returned)
  return { after, idle }
}

async function report(run: Run, error: unknown): Promise<void> {
  const message = messageOf(error)
  const isExpected = [PermanentError, ApiError, DeadlineError].some((type) => error instanceof type)
  run.log.error({ error: message, stack: isExpected ? undefined : framesOf(error) }, 'the run failed')
  const { primary, host } = run
  if (!primary) return
  // The run's own client has stopped, and a run that hung must still say so.
  const kube = new KubeClient(host.send, run.fieldManager).until(AbortSignal.timeout(REPORT_MS))
  const reason = error instanceof DeadlineError ? 'TimedOut' : reasonFor(run, error)
  // One series for each reason, or an error with a changing message would leave an Event for every try.
  await recordEvent(run, kube, primary.object, { type: 'Warning', reason, message }, run.name)
}
