import { readFile } from 'node:fs/promises'
import { setTimeout as delay } from 'node:timers/promises'
import { textClient } from 'ebbtide'
import type { Endpoint } from '../cluster/endpoints.ts'
import { PICKER_PREFIXES, type Requested, requestedIn } from '../metrics/picker.ts'
import type { WakeSettings } from '../settings.ts'

const TIMEOUT_MS = 5000
const QUEUE_SERIES = new RegExp(
  String.raw`^(?:${PICKER_PREFIXES.join('|')})flow_control_queue_size[ \t]*\{(.*)\}[ \t]*(\S+)`,
  'gm',
)
const LABEL = /(\w+)[ \t]*=[ \t]*"((?:[^"\\]|\\.)*)"/g

/** What requests are waiting for, from an endpoint picker's metrics in Prometheus's text format. */
export function queuedIn(metrics: string): Requested[] {
  const unescaped = (text: string): string =>
    text.replace(/\\(.)/g, (_, character: string) => (character === 'n' ? '\n' : character))
  return [...metrics.matchAll(QUEUE_SERIES)]
    .filter(([, , value]) => Number(value) > 0)
    .map(([, labels = '']) => [...labels.matchAll(LABEL)].map(([, name, value = '']) => [name, unescaped(value)]))
    .map((labels) => requestedIn(Object.fromEntries(labels)))
}

/** `undefined` when the file is absent or empty. */
export async function readPickerToken(path: string): Promise<string | undefined> {
  return (await readFile(path, 'utf8').catch(() => '')).trim() || undefined
}

/** Any tenant can name any Pod of theirs as a picker, and the token may open much more than that picker's metrics. */
export function isTrusted(
  { picker }: Pick<Endpoint, 'picker'>,
  { trustedPickers, systemNamespace }: WakeSettings,
): boolean {
  const [namespace] = picker.split('/')
  return (
    namespace === systemNamespace ||
    trustedPickers.some((each) => ['*', namespace, `${namespace}/*`, picker].includes(each))
  )
}

export interface Polling {
  readonly token: string | undefined
  readonly settings: WakeSettings
  /** Ends the polling, and any request that is under way. */
  readonly signal: AbortSignal
  queued(requested: readonly Requested[]): void
  /** Called for the first failure only. */
  failed(error: unknown): void
}

/** Polls one pod until the signal aborts. Each pod has its own loop, so one that hangs delays no other. */
export async function pollPicker(
  { url, host }: Endpoint,
  { token, settings, signal, queued, failed }: Polling,
): Promise<void> {
  const { fetchText, close } = textClient({
    caFile: settings.pickerCaFile,
    certFile: settings.pickerCertFile,
    keyFile: settings.pickerKeyFile,
    serverName: settings.pickerServerName ?? host,
    insecureSkipVerify: settings.pickerSkipsVerify,
  })
  const headers = { accept: 'text/plain', authorization: token && `Bearer ${token}` }
  let hasFailed = false
  while (!signal.aborted) {
    const pause = delay(settings.pollMs, undefined, { signal }).catch(() => {})
    try {
      queued(queuedIn(await fetchText(url, { headers, timeoutMs: TIMEOUT_MS, signal })))
    } catch (error) {
      if (!hasFailed && !signal.aborted) failed(error)
      hasFailed = true
    }
    await pause
  }
  await close()
}
