import { z } from 'zod'
import { settingsOf } from '../api/function-set.ts'
import { openEnvironment } from '../host/environment.ts'
import { withEventSink } from '../host/event-sink.ts'
import { type Change, dryRunning } from '../kube/dry-run.ts'
import { LEASE } from '../kube/lease.ts'
import { keyText } from '../protocol/key.ts'
import type { RunResult } from '../protocol/result.ts'
import { continueTrace } from '../protocol/trace.ts'
import { ChildCache } from '../server/reconcile/child-cache.ts'
import { execute } from '../server/reconcile/execute.ts'
import { leaseNameOf } from '../server/run/exclusive.ts'
import { surviveStrayErrors } from '../server/run/stray-errors.ts'
import { formatDuration } from '../util/duration.ts'
import { UsageError } from '../util/errors.ts'
import { bridgeAddress } from './bridge-address.ts'
import { bridgeClient } from './bridge-client.ts'
import { type FunctionCall, print, printJson } from './command.ts'
import { type Difference, differences } from './diff.ts'
import { describeRead, describeWrite } from './explain.ts'
import { findInstallation } from './find-installation.ts'
import { type EndedRun, type SendOptions, type Sent, send, waitTimeoutOf } from './send.ts'
import { shutdownSignal } from './signals.ts'
import { requireSchedule, targetOf } from './target.ts'

export interface InvokeOptions extends SendOptions {
  readonly dryRun?: boolean
  readonly now?: string
  readonly saveTest?: string
  readonly url?: string
  readonly deployed?: boolean
  readonly json?: boolean
}

type Report = Sent | (RunResult & { readonly changes?: readonly Difference[] })

const SUCCESSES: readonly Report['outcome'][] = ['done', 'accepted', 'skipped']

export async function invoke(call: FunctionCall<InvokeOptions>): Promise<void> {
  const { url, deployed, json } = call.options
  checkFlags(call)
  const report = url || deployed ? await sendAway(call) : await runHere(call)
  if (json) printJson(report)
  else print(format(`${call.functionName} ${call.key}`.trim(), report))
  if (!SUCCESSES.includes(report.outcome)) process.exitCode = 1
}

function checkFlags(call: FunctionCall<InvokeOptions>): void {
  const { url, deployed, dryRun, now, wait, waitTimeout, tick, tickId } = call.options
  if (url && deployed) throw new UsageError('--deployed finds the bridge itself, so it cannot go with --url')
  const destination = url ? '--url' : deployed && '--deployed'
  if (destination && (dryRun || now))
    throw new UsageError(`${destination} sends a real event, so it cannot go with --dry-run or --now`)
  if (destination && call.options.saveTest !== undefined)
    throw new UsageError(`--save-test runs the function here, so it cannot go with ${destination}`)
  if (!destination && (wait || tick))
    throw new UsageError(`${tick ? '--tick' : '--wait'} is for an event to a bridge: give --url or --deployed`)
  if (waitTimeout !== undefined && !wait) throw new UsageError('--wait-timeout needs --wait')
  if (tickId !== undefined && !tick) throw new UsageError('--tick-id needs --tick')
  waitTimeoutOf(call.options)
  if (tick) requireSchedule(call, 'only a schedule takes --tick')
  else targetOf(call)
}

async function sendAway(call: FunctionCall<InvokeOptions>): Promise<Report> {
  const { url, deployed } = call.options
  const client = bridgeClient(await bridgeAddress(call, deployed ? undefined : url))
  try {
    return await send(call, client)
  } finally {
    await client.close()
  }
}

async function runHere(call: FunctionCall<InvokeOptions>): Promise<Report> {
  const { set, values, functionName: name, options } = call
  const { declaration, keys, key } = targetOf(call)
  if (options.now !== undefined && !z.iso.datetime({ offset: true }).safeParse(options.now).success) {
    throw new UsageError(`--now is "${options.now}": expected a time such as 2030-01-31T09:00:00Z`)
  }
  const saving =
    options.saveTest === undefined ? undefined : { ...(await import('./save-test.ts')), file: options.saveTest }
  saving?.checkTestFile(saving.file, call)
  values.of(declaration.settings)
  for (const group of settingsOf(set)) values.checkGiven(group)
  const environment = await openEnvironment(set, values, { env: process.env })
  surviveStrayErrors(environment.log)
  const changes: Change[] = []
  try {
    const withSink = withEventSink(environment)
    const needsPlace =
      declaration.exclusive || declaration.state?.length || (withSink.sink && declaration.emits?.length)
    const runLease = leaseNameOf(environment.installation, name, key)
    const found = needsPlace ? await findInstallation(environment, [[LEASE, runLease]]) : undefined
    const host = {
      ...withSink,
      namespace: found ?? environment.namespace,
      ...(options.now === undefined ? {} : { now: () => Date.parse(options.now ?? '') }),
      ...(options.dryRun ? { dryRun: true, send: dryRunning(environment.send, (change) => changes.push(change)) } : {}),
    }
    const log = host.log.child({ function: name, key: keyText(key) || undefined })
    const saver = saving?.testSaver(saving.file, call, declaration, host)
    const result = await execute(
      { host: saver?.host ?? host, name, declaration, key, log, traceparent: continueTrace().traceparent },
      { keys, cache: new ChildCache(host) },
      shutdownSignal(),
    )
    await saver?.save(result)
    if (saver) process.stderr.write(`Saved the run as ${options.saveTest}\n`)
    return options.dryRun ? { ...result, writes: [], changes: differences(changes) } : result
  } finally {
    await environment.close()
  }
}

function format(what: string, report: Report): string {
  if (report.outcome === 'accepted') return `${what}: accepted`
  if ('reason' in report) return `${what}: ${report.outcome}: ${report.reason}`
  if (!('gauges' in report)) return formatEnded(what, report)
  const { outcome, error, gone, requeueAfterMs, reads, writes, gauges, enqueue } = report
  const changes = 'changes' in report ? report.changes : undefined
  const labelled = (labels: object): string =>
    Object.entries(labels)
      .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
      .join(',')
  return [
    `${what}: ${outcome === 'done' ? 'done' : `failed: ${error}`}${gone ? ' (the object does not exist)' : ''}`,
    ...reads.map((read) => `  read   ${describeRead(read)}`),
    ...writes.map((write) => `  wrote  ${describeWrite(write)}`),
    ...gauges.map(({ name, labels, value }) => `  gauge  ${name}{${labelled(labels)}} ${value}`),
    ...enqueue.map((next) => `  next   ${next.function} ${keyText(next)}`),
    ...(report.hasUnsentEvents ? ["  events are stored for the key's next run, as the sink has not taken them"] : []),
    ...(requeueAfterMs === undefined ? [] : [`  again  in ${formatDuration(requeueAfterMs)}`]),
    ...(changes?.map(({ action, object, diff }) => `\nWould ${action} ${object}\n${diff}`) ?? []),
    ...(changes ? [`\nDry run: ${changes.length === 0 ? 'nothing would change' : 'nothing was changed'}.`] : []),
  ].join('\n')
}

function formatEnded(what: string, { outcome, error, gone, lastRun, reads = [], writes = [] }: EndedRun): string {
  if (gone) return `${what}: done (the object does not exist or is not selected, so the bridge has forgotten the key)`
  return [
    `${what}: ${outcome === 'done' ? 'done' : `failed: ${error}`}`,
    ...(lastRun ? [`  ran    at ${lastRun.startedAt}, for ${formatDuration(lastRun.durationMs)}`] : []),
    ...reads.map((read) => `  read   ${describeRead(read)}`),
    ...writes.map((write) => `  wrote  ${describeWrite(write)}`),
  ].join('\n')
}
