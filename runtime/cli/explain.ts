import { formatRequirements } from '../kube/selector.ts'
import type { Explanation } from '../protocol/explanation.ts'
import { keyText } from '../protocol/key.ts'
import type { Read, Write } from '../protocol/result.ts'
import { formatDuration } from '../util/duration.ts'
import { UsageError } from '../util/errors.ts'
import { bridgeAddress } from './bridge-address.ts'
import { bridgeClient } from './bridge-client.ts'
import { LOCAL_BRIDGE } from './bridge-flags.ts'
import { type FunctionCall, print, printJson } from './command.ts'
import { targetOf } from './target.ts'

export interface ExplainOptions {
  readonly url: string
  readonly deployed?: boolean
  readonly json?: boolean
}

const PAUSED = {
  suspended: 'suspended: its ticks are skipped until it is resumed',
  idle: 'idle: its ticks are skipped until it has something to do',
}

export async function explain(call: FunctionCall<ExplainOptions>): Promise<void> {
  const { url, deployed, json } = call.options
  const { key } = targetOf(call)
  if (deployed && url !== LOCAL_BRIDGE)
    throw new UsageError('--deployed finds the bridge itself, so it cannot go with --url')
  const client = bridgeClient(await bridgeAddress(call, deployed ? undefined : url))
  const { explanation } = await client.explain(call.functionName, key).finally(client.close)
  if (json) printJson(explanation)
  else print(format(explanation))
}

function format(explanation: Explanation): string {
  const { state, missingKinds, lastRun, lastError, failures, slowed, nextRun, reads, writes } = explanation
  const { lastSuccessAt, paused } = explanation
  const rows: [string, string | false | undefined][] = [
    ['State', state === 'unknown' ? 'unknown: the bridge has no such key' : state],
    ['Paused', paused && PAUSED[paused]],
    ...missingKinds.map((kind): [string, string] => ['Missing', `${kind}, which the cluster does not serve`]),
    ['Last run', lastRun && `${lastRun.startedAt}, ${lastRun.outcome} after ${formatDuration(lastRun.durationMs)}`],
    ['Because', lastRun?.cause],
    ['Trace', lastRun?.traceId],
    ['Succeeded', lastSuccessAt],
    ['Last error', lastError && `${lastError.at}: ${lastError.message}`],
    ['Failures', failures > 0 && `${failures} in a row`],
    ['Slowed', slowed && 'it never settles: it keeps triggering itself or another key, or fights another writer'],
    [
      'Next run',
      nextRun ? `${nextRun.at}, because ${nextRun.cause}` : state === 'idle' && !paused && 'when something changes',
    ],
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
