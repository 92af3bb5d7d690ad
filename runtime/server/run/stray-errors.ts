import { AsyncLocalStorage } from 'node:async_hooks'
import { framesOf, messageOf } from '../../util/errors.ts'
import type { Logger } from '../../util/logger.ts'

let runLog: AsyncLocalStorage<Logger> | undefined

/** Does a run's work so that an error from one of its timers or promises, however late, is logged as that run's. */
export function attributed<T>(log: Logger, work: () => T): T {
  return runLog ? runLog.run(log, work) : work()
}

/** One forgotten `await`, or a throw in a callback, must not take down every other run. */
export function surviveStrayErrors(log: Logger): void {
  runLog ??= new AsyncLocalStorage()
  const report =
    (message: string) =>
    (error: unknown): void =>
      (runLog?.getStore() ?? log).error({ error: messageOf(error), stack: framesOf(error) }, message)
  process.on('unhandledRejection', report('a promise was rejected and nothing awaited it'))
  process.on('uncaughtException', report('a callback threw and nothing caught it'))
}
