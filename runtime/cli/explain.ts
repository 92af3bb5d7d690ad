import { tokenSettings } from '../host/settings/sending.ts'
import { formatRequirements } from '../kube/selector.ts'
import { Explanation } from '../protocol/explanation.ts'
import { keyText } from '../protocol/key.ts'
import type { Read, Write } from '../protocol/result.ts'
import { formatDuration } from '../util/duration.ts'
import { readToken } from '../util/token-file.ts'
import { type FunctionCall, print, printJson } from './command.ts'
import { targetOf, urlOption } from './target.ts'

export interface ExplainOptions {
  readonly url: string
  readonly json?: boolean
}

const TIMEOUT_MS = 10_000

export async function explain(call: FunctionCall<ExplainOptions>): Promise<void> {
  const { key } = targetOf(call)
  const url = urlOption(call.options.url)
  url.pathname = `${url.pathname.replace(/\/$/, '')}/${call.functionName}`
  url.searchParams.set('key', keyText(key))
  const { tokenFile } = call.values.of(tokenSettings)
  const headers: Record<string, string> = tokenFile ? { authorization: `Bearer ${await readToken(tokenFile)}` } : {}
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch((error: Error) => {
    throw new Error(`no bridge answers at ${url.origin}; give its events address with --url`, {
      cause: error.cause ?? error,
    })
  })
  if (!response.ok) throw new Error(`the bridge answered ${response.status}: ${(await response.text()).trim()}`)
  const explanation = Explanation.safeParse(await response.json().catch(() => undefined)).data
  if (!explanation) throw new Error(`${url.origin} is not the events address of a bridge`)
  if (call.options.json) printJson(explanation)
  else print(format(explanation))
}

function format(explanation: Explanation): string {
  const { state, missingKinds, lastRun, lastError, failures, slowed, nextRun, reads, writes } = explanation
  const rows: [string, string | false | undefined][] = [
    ['State', state === 'unknown' ? 'unknown: the bridge has no such key' : state],
    ...missingKinds.map((kind): [string, string] => ['Missing', `${kind}, which the cluster does not serve`]),
    ['Last run', lastRun && `${lastRun.startedAt}, ${lastRun.outcome} after ${formatDuration(lastRun.durationMs)}`],
    ['Because', lastRun?.cause],
    ['Trace', lastRun?.traceId],
    ['Last error', lastError && `${lastError.at}: ${lastError.message}`],
    ['Failures', failures > 0 && `${failures} in a row`],
    ['Slowed', slowed && 'it never settles: it keeps triggering itself or another key, or fights another writer'],
    ['Next run', nextRun ? `${nextRun.at}, because ${nextRun.cause}` : state === 'idle' && 'when something changes'],
    ...reads.map((read): [string, string] => ['Read', describeRead(read)]),
    ...writes.map((write): [string, string] => ['Wrote', describeWrite(write)]),
  ]
  const lines = rows.flatMap(([label, value]) => (value ? `  ${label.padEnd(12)}${value}` : []))
  return [`${explanation.function} ${explanation.key}`.trim(), ...lines].join('\n')
}

export function describeRead({ kind, namespace, name, version, selector }: Read): string {
  if (name !== undefined) return `${kind} ${keyText({ namespace, name })}${version ? '' : ' (absent)'}`
  return `every ${kind}${namespace ? ` in ${namespace}` : ''}${selector ? ` with ${formatRequirements(selector)}` : ''}`
}

export function describeWrite(write: Write): string {
  return `${write.kind} ${keyText(write)}${write.version ? '' : ' (deleted)'}`
}
