import { type FunctionSet, isAdmission } from '../author/function-set.ts'
import { SettingValues } from '../author/setting-values.ts'
import type { Bridge } from '../bridge/bridge.ts'
import type { FunctionLoop } from '../bridge/function-loop.ts'
import type { Term } from '../bridge/term.ts'
import type { Explanation } from '../protocol/explanation.ts'
import { fitKey, type Key, keyFromText, keyId } from '../protocol/key.ts'
import { unknownFunction } from '../protocol/message.ts'
import type { ControlPlane } from '../sandbox/control-plane.ts'
import { waitFor } from '../sandbox/waiting.ts'
import { createHandler } from '../server/handler.ts'
import { createLogger } from '../support/logger.ts'
import type { Duration } from '../values/duration.ts'
import { bridgeTo } from '../wiring/bridge.ts'
import { type Environment, openEnvironment } from '../wiring/environment.ts'
import { clusterSettings } from '../wiring/settings.ts'
import type { FixedClock } from './fixed-clock.ts'
import { type InstallOptions, install, placementOf, type SettingTexts } from './installation.ts'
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
  /** Queues a key, as a tick or an outside event would. */
  trigger(functionName: string, key?: string): void
  explain(functionName: string, key?: string): Explanation
  /** The addresses of the bridge's listeners. */
  readonly urls: Bridge['urls']
  stop(): Promise<void>
}

export async function startOperator(plane: ControlPlane, set: FunctionSet, options: RunOptions): Promise<Operator> {
  const { clock: calendar, onLog } = options
  const installed = await install(plane, set, options)
  const undo: (() => Promise<void>)[] = []
  const stop = async (): Promise<void> => {
    for (const step of undo.splice(0).reverse()) await step()
  }
  const open = async (env: SettingTexts): Promise<Environment> => {
    const values = new SettingValues({ env: { LOG_LEVEL: 'warn', ...env }, defaults: set.defaults })
    const log = createLogger(values.of(clusterSettings).logLevel, onLog && { write: onLog })
    const environment = await openEnvironment(set, values, { env: {}, calendar, log })
    undo.push(environment.close)
    return environment
  }
  try {
    const handle = createHandler(await open(installed.functions))
    const environment = await open(installed.bridge)
    const bridge = await bridgeTo(environment, handle)
    undo.push(bridge.stop)
    if (bridge.urls.webhook && [...set.functions.values()].some(isAdmission)) {
      const placement = placementOf(set, options.settings ?? {})
      undo.push(await registerWebhooks(plane, set, placement, bridge.urls.webhook))
    }
    return { ...controls(plane, bridge, environment), urls: bridge.urls, stop }
  } catch (error) {
    await stop()
    throw error
  }
}

function controls(
  plane: ControlPlane,
  bridge: Bridge,
  { set, watchNamespace }: Environment,
): Omit<Operator, 'urls' | 'stop'> {
  const leading = (): Term => {
    if (bridge.leadership.term) return bridge.leadership.term
    throw new Error('the bridge is not leading')
  }
  const find = (name: string, text = ''): [FunctionLoop, Key] => {
    const loop = leading().loops.get(name)
    if (!loop) throw unknownFunction(set.name, leading().loops.keys(), name)
    const { keys } = loop.description
    return [loop, fitKey(keyFromText(text, keys), keys, watchNamespace)]
  }
  return {
    async settled(timeout = '30s') {
      await waitFor(
        `${set.name} to settle`,
        () => assertSettled(leading(), plane.kube, watchNamespace).then(() => true),
        timeout,
      )
    },
    trigger(name, text) {
      const [loop, key] = find(name, text)
      loop.queue.add(keyId(key), { cause: 'a test triggered it', fresh: true, outside: true })
    },
    explain: (name, text) => leading().explain(...find(name, text)),
  }
}
