import { constants } from 'node:os'

/**
 * Aborts on the first SIGINT or SIGTERM, with the signal's name as the reason. A second one ends the process at once.
 */
export function shutdownSignal(): AbortSignal {
  const controller = new AbortController()
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () =>
      controller.signal.aborted ? process.exit(128 + constants.signals[name]) : controller.abort(name),
    )
  }
  return controller.signal
}
