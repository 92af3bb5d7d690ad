import { timeoutOf } from '../../api/describe.ts'
import type { KeyedFunction } from '../../api/functions.ts'
import { PermanentError } from '../../api/outcome.ts'
import { KubeClient } from '../../kube/client.ts'
import { ApiError, isLostRace } from '../../kube/errors.ts'
import type { RunResult } from '../../protocol/result.ts'
import type { ChildHint } from '../../protocol/run-event.ts'
import { DeadlineError } from '../../util/deadline.ts'
import { toMilliseconds } from '../../util/duration.ts'
import { framesOf, messageOf, truncate } from '../../util/errors.ts'
import { keyedContext } from '../run/context.ts'
import { withinDeadline } from '../run/deadline.ts'
import { exclusively } from '../run/exclusive.ts'
import { recordEvent } from '../run/kubernetes-events.ts'
import { type Invocation, Run } from '../run/run.ts'
import { type RunEnding, reasonFor, reconcileObject } from './index.ts'

const REPORT_MS = 5000
/** A cluster that checks owner references learns of a new kind within 30 s, by when a backoff would have grown long. */
const UNKNOWN_OWNER_RETRY_MS = 2000

/** Runs a keyed function once. It never throws: a failure is part of the result, with what was read until then. */
export async function execute(
  invocation: Invocation & { readonly declaration: KeyedFunction },
  hints: readonly ChildHint[] | undefined,
  caller: AbortSignal,
): Promise<RunResult> {
  const { declaration, host } = invocation
  const run = new Run(invocation)
  const record = (): Omit<RunResult, 'outcome'> => ({
    reads: run.ledger.reads,
    writes: run.ledger.writes,
    ...run.reply,
  })
  try {
    const work = (): Promise<RunEnding> => dispatch(run, declaration, hints)
    const ms = timeoutOf(run.name, declaration)
    const { after, gone } = await withinDeadline(run, ms, caller, () =>
      declaration.exclusive && !host.dryRun ? exclusively(run, work) : work(),
    )
    const requeueAfterMs = after === undefined ? undefined : Math.max(0, toMilliseconds(after, '"after"'))
    run.log.debug({ requeueAfterMs }, 'the run is done')
    return { outcome: 'done', gone, requeueAfterMs, ...record() }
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
  hints: readonly ChildHint[] | undefined,
): Promise<RunEnding> {
  if (declaration.form === 'object') return reconcileObject(run, declaration, hints)
  const c = keyedContext(run)
  const returned =
    declaration.form === 'namespace' ? declaration.reconcile(run.key.namespace ?? '', c) : declaration.run(c)
  return { after: run.outcomes.endingOf(await returned).after }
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
