import { withDeadline } from '../../util/deadline.ts'
import type { Run } from './run.ts'
import { attributed } from './stray-errors.ts'

const RUN_ENDED = new Error('the run has ended: await every call before returning')

/** Runs `work` until it ends, the function's deadline passes, or the caller hangs up. Then the run can do no more. */
export async function withinDeadline<T>(run: Run, ms: number, caller: AbortSignal, work: () => Promise<T>): Promise<T> {
  try {
    return await withDeadline(
      { clock: run.host.clock, ms, what: 'the run', signal: caller, controller: run.lifetime },
      () => attributed(run.log, work),
    )
  } finally {
    run.end(RUN_ENDED)
  }
}
