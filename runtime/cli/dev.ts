import { unwatchFile, watchFile } from 'node:fs'
import { relative } from 'node:path'
import { type FunctionSet, settingsOf } from '../api/function-set.ts'
import { logSettings } from '../host/settings/logging.ts'
import { surviveStrayErrors } from '../server/run/stray-errors.ts'
import { placementOf } from '../testing/installation.ts'
import type { Operator } from '../testing/operator.ts'
import { startSandbox } from '../testing/sandbox.ts'
import { aborted } from '../util/deadline.ts'
import { messageOf } from '../util/errors.ts'
import { createLogger } from '../util/logger.ts'
import { print, type SetCall } from './command.ts'
import { importSet } from './compile.ts'
import { isShipped, type Shipped } from './load-set.ts'
import { shutdownSignal } from './signals.ts'

export interface DevOptions {
  readonly eventsBindAddress: string
}

/** Polled, because editors save by renaming, which a file watcher follows only once. */
const POLL_MS = 200

export async function dev(
  { set: first, reference, values, options }: SetCall<DevOptions>,
  shipped: Shipped,
): Promise<void> {
  for (const group of settingsOf(first)) values.of(group)
  const shutdown = shutdownSignal()
  const note = (message: string): void => void process.stderr.write(`${message}\n`)
  surviveStrayErrors(createLogger('error'))
  const sandbox = await startSandbox({ onProgress: note })
  const { namespace } = placementOf(first, { ...first.defaults, ...values.given(settingsOf(first)) })
  const watched = new Set<string>()
  let operator: Operator | undefined
  let reloading = Promise.resolve()

  const onSave = (): void => {
    reloading = reloading.then(reload)
  }

  async function compile(): Promise<FunctionSet> {
    if (isShipped(reference, shipped)) return first
    const { set, sources } = await importSet(reference)
    for (const path of sources.filter((source) => !watched.has(source))) {
      watched.add(path)
      watchFile(path, { interval: POLL_MS }, onSave)
    }
    return set
  }

  async function reload(): Promise<void> {
    if (shutdown.aborted) return
    try {
      // Compiled first, so that the last good version keeps running through a typo.
      const set = await compile()
      await operator?.stop()
      operator = undefined
      const given = values.given([logSettings, ...settingsOf(set)])
      operator = await sandbox.run(set, {
        settings: {
          LOG_LEVEL: 'info',
          ...given,
          POD_NAMESPACE: namespace,
          EVENTS_BIND_ADDRESS: options.eventsBindAddress,
        },
      })
      const files = [...watched].map((path) => relative('.', path)).join(', ')
      print(`Running ${set.name}${files ? `; saving ${files} reloads it` : ''}. Events: ${operator.urls.events}`)
    } catch (error) {
      note(
        `${messageOf(error)}\n${operator ? 'The last good version is still running.' : 'Nothing is running.'} Save to try again.`,
      )
    }
  }

  try {
    // Without the namespace, `invoke` would look for the set's state and Leases in `default`.
    print('The cluster is up until you press Ctrl-C. In another terminal:\n')
    print(`  export KUBECONFIG=${sandbox.kubeconfig}\n  export POD_NAMESPACE=${namespace}\n`)
    onSave()
    await aborted(shutdown)
    await reloading
  } finally {
    for (const path of watched) unwatchFile(path)
    await sandbox.stop()
  }
}
