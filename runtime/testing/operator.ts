import type { Hono } from 'hono'
import type { FunctionSet } from '../api/function-set.ts'
import { SettingValues } from '../api/setting-values.ts'
import type { Bridge } from '../bridge/index.ts'
import type { Manager } from '../bridge/leader/manager.ts'
import { authenticationFor } from '../host/authentication.ts'
import { type Environment, openEnvironment } from '../host/environment.ts'
import { logLevelOf, logSettings } from '../host/settings/logging.ts'
import { startTogether } from '../host/start-together.ts'
import type { Explanation } from '../protocol/explanation.ts'
import { keyFromText } from '../protocol/key.ts'
import { encodeRun } from '../protocol/run-event.ts'
import type { ControlPlane } from '../sandbox/control-plane.ts'
import { waitFor } from '../sandbox/waiting.ts'
import { routesApp } from '../server/http/routes.ts'
import type { Duration } from '../util/duration.ts'
import { createLogger } from '../util/logger.ts'
import type { FixedClock } from './fixed-clock.ts'
import { type InstallOptions, install, placementOf, type SettingTexts, selectedBy } from './installation.ts'
import { assertSettled } from './settling.ts'
import { registerWebhooks } from './webhooks.ts'

export interface RunOptions extends InstallOptions {
  /** The time that functions, schedules and delayed runs go by. Retries keep to real time. */
  readonly clock?: FixedClock
  /** Receives each log line, as JSON. By default they go to stderr, from level `warn` unless `LOG_LEVEL` is set. */
  readonly onLog?: (line: string) => void
}

/** A set that runs in this process. Keys are written as on the command line: `NAMESPACE/NAME`. */
export interface Operator {
  /**
   * Resolves once the bridge has seen every change so far and no key is running, queued or waiting for a retry.
   * Runs that are due later do not count. On a timeout, the error names a key that is not settled, and why.
   */
  settled(timeout?: Duration): Promise<void>
  /** Queues a key, as an outside event would. */
  trigger(functionName: string, key?: string): void
  explain(functionName: string, key?: string): Explanation
  /** The set's own routes, behind their real authentication. Call them with `app.request()`. */
  readonly app: Hono
  /** The addresses of the bridge's listeners. */
  readonly urls: Bridge['urls']
  stop(): Promise<void>
}

/** @param handlerFor Lets the project's own tests put several function servers behind the bridge. */
export async function startOperator(
  plane: ControlPlane,
  whole: FunctionSet,
  options: RunOptions,
  handlerFor?: Parameters<typeof startTogether>[2],
): Promise<Operator> {
  const set = selectedBy(whole, options.settings)
  const { clock: calendar, onLog } = options
  const installed = await install(plane, set, options)
  const undo: (() => Promise<void>)[] = []
  const stop = async (): Promise<void> => {
    for (const step of undo.splice(0).reverse()) await step()
  }
  const open = async (env: SettingTexts): Promise<Environment> => {
    const values = new SettingValues({ env: { LOG_LEVEL: 'warn', ...env }, defaults: set.defaults })
    const log = createLogger(logLevelOf(values.of(logSettings)), onLog && { write: onLog })
    const environment = await openEnvironment(set, values, { env: {}, calendar, log })
    undo.push(environment.close)
    return environment
  }
  try {
    const forFunctions = await open(installed.functions)
    const environment = await open(installed.bridge)
    const { bridge, host, stop: stopAll } = await startTogether(environment, forFunctions, handlerFor)
    undo.push(stopAll)
    const app = routesApp(host, authenticationFor(environment, { host: '127.0.0.1', port: 0 }).authorize)
    if (bridge.urls.webhook) {
      const placement = placementOf(set, options.settings ?? {})
      undo.push(await registerWebhooks(plane, set, placement, bridge.urls.webhook, options.crds))
    }
    return { ...controls(plane, bridge, environment), app, urls: bridge.urls, stop }
  } catch (error) {
    await stop()
    throw error
  }
}

function controls(plane: ControlPlane, bridge: Bridge, { set }: Environment): Omit<Operator, 'app' | 'urls' | 'stop'> {
  const leading = (): Manager => {
    if (bridge.leadership.manager) return bridge.leadership.manager
    throw new Error('the bridge is not leading')
  }
  return {
    async settled(timeout = '30s') {
      await waitFor(`${set.name} to settle`, () => assertSettled(leading(), plane.kube).then(() => true), timeout)
    },
    trigger(name, text = '') {
      const keys = leading().controllers.get(name)?.description.keys ?? { form: 'single' }
      void bridge.receiver.accept(name, encodeRun('/ebbtide/testing', { key: keyFromText(text, keys) }))
    },
    explain: (name, text = '') => bridge.receiver.explain(name, text),
  }
}
