import { readFile } from 'node:fs/promises'
import { setTimeout as delay } from 'node:timers/promises'
import { fetchText } from 'ebbtide'

const TIMEOUT_MS = 5000
const QUEUE_SERIES = /^inference_extension_flow_control_queue_size[ \t]*\{(.*)\}[ \t]*(\S+)/gm
const LABEL = /(\w+)[ \t]*=[ \t]*"((?:[^"\\]|\\.)*)"/g

/** The models that have requests waiting, from an endpoint picker's metrics in Prometheus's text format. */
export function queuedModels(metrics: string): Set<string> {
  const models = new Set<string>()
  for (const [, labels = '', value] of metrics.matchAll(QUEUE_SERIES)) {
    if (!(Number(value) > 0)) continue
    const escaped = [...labels.matchAll(LABEL)].find(([, name]) => name === 'target_model_name')?.[2]
    if (escaped) models.add(escaped.replace(/\\(.)/g, (_, character: string) => (character === 'n' ? '\n' : character)))
  }
  return models
}

/** `undefined` when the file is absent or empty. */
export async function readPickerToken(path: string): Promise<string | undefined> {
  return (await readFile(path, 'utf8').catch(() => '')).trim() || undefined
}

export interface Polling {
  readonly token: string | undefined
  readonly periodMs: number
  /** Ends the polling, and any request that is under way. */
  readonly signal: AbortSignal
  queued(models: ReadonlySet<string>): void
  /** Told of the first failure only. */
  failed(error: unknown): void
}

/** Polls one pod until the signal aborts. Each pod has its own loop, so one that hangs delays no other. */
export async function pollPicker(url: string, { token, periodMs, signal, queued, failed }: Polling): Promise<void> {
  const headers = { accept: 'text/plain', authorization: token && `Bearer ${token}` }
  let hasFailed = false
  while (!signal.aborted) {
    const pause = delay(periodMs, undefined, { signal }).catch(() => {})
    try {
      queued(queuedModels(await fetchText(url, { headers, timeoutMs: TIMEOUT_MS, signal })))
    } catch (error) {
      if (!hasFailed && !signal.aborted) failed(error)
      hasFailed = true
    }
    await pause
  }
}
