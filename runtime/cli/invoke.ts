import { z } from 'zod'
import { timeoutOf } from '../api/describe.ts'
import { settingsOf } from '../api/function-set.ts'
import { httpSink } from '../bridge/queue/sink.ts'
import { openEnvironment } from '../host/environment.ts'
import { withEventSink } from '../host/event-sink.ts'
import { clusterSettings } from '../host/settings/cluster.ts'
import { tokenSettings } from '../host/settings/sending.ts'
import { type Change, dryRunning } from '../kube/dry-run.ts'
import { bridgeTimeoutMs } from '../protocol/deadlines.ts'
import { keyText } from '../protocol/key.ts'
import { decodeResult, type RunResult } from '../protocol/result.ts'
import { encodeRun, REPLY_HEADER } from '../protocol/run-event.ts'
import { continueTrace } from '../protocol/trace.ts'
import { execute } from '../server/reconcile/execute.ts'
import { leaseNameOf } from '../server/run/exclusive.ts'
import { surviveStrayErrors } from '../server/run/stray-errors.ts'
import { systemClock } from '../util/clock.ts'
import { withDeadline } from '../util/deadline.ts'
import { formatDuration } from '../util/duration.ts'
import { UsageError } from '../util/errors.ts'
import { type FunctionCall, print, printJson } from './command.ts'
import { type Difference, differences } from './diff.ts'
import { describeRead, describeWrite } from './explain.ts'
import { findInstallation } from './find-installation.ts'
import { shutdownSignal } from './signals.ts'
import { targetOf, urlOption } from './target.ts'

export interface InvokeOptions {
  readonly dryRun?: boolean
  readonly now?: string
  readonly url?: string
  readonly json?: boolean
}

type Report = (RunResult & { readonly changes?: readonly Difference[] }) | { readonly outcome: 'accepted' }

export async function invoke(call: FunctionCall<InvokeOptions>): Promise<void> {
  const { url, dryRun, now, json } = call.options
  if (url && (dryRun || now)) throw new UsageError('--url sends a real event, so it cannot go with --dry-run or --now')
  const report = url ? await send(call, urlOption(url)) : await runHere(call)
  if (json) printJson(report)
  else print(format(`${call.functionName} ${call.key}`.trim(), report))
  if (report.outcome !== 'done' && report.outcome !== 'accepted') process.exitCode = 1
}

async function runHere(call: FunctionCall<InvokeOptions>): Promise<Report> {
  const { set, values, functionName: name, options } = call
  const { declaration, keys, key } = targetOf(call)
  if (options.now !== undefined && !z.iso.datetime({ offset: true }).safeParse(options.now).success) {
    throw new UsageError(`--now is "${options.now}": expected a time such as 2030-01-31T09:00:00Z`)
  }
  values.of(declaration.settings)
  for (const group of settingsOf(set)) values.checkGiven(group)
  const environment = await openEnvironment(set, values, { env: process.env })
  surviveStrayErrors(environment.log)
  const changes: Change[] = []
  try {
    // Inside a Pod, its namespace counts as if it had been given.
    const isPlaced =
      'POD_NAMESPACE' in values.given([clusterSettings]) ||
      (process.env.KUBERNETES_SERVICE_HOST && !values.of(clusterSettings).kubeconfig)
    const withSink = withEventSink(environment)
    const needsPlace =
      declaration.exclusive || declaration.state?.length || (withSink.sink && declaration.emits?.length)
    const host = {
      ...withSink,
      ...(needsPlace && !isPlaced
        ? { namespace: await findInstallation(environment, leaseNameOf(environment.installation, name, key)) }
        : {}),
      ...(options.now === undefined ? {} : { now: () => Date.parse(options.now ?? '') }),
      ...(options.dryRun ? { dryRun: true, send: dryRunning(environment.send, (change) => changes.push(change)) } : {}),
    }
    const log = host.log.child({ function: name, key: keyText(key) || undefined })
    const result = await execute(
      { host, name, declaration, key, log, traceparent: continueTrace().traceparent },
      { keys },
      shutdownSignal(),
    )
    return options.dryRun ? { ...result, writes: [], changes: differences(changes) } : result
  } finally {
    await environment.close()
  }
}

/**
 * A bridge enqueues the key and answers at once. A function runs it, and gives the result only to the bridge's
 * ServiceAccount.
 */
async function send(call: FunctionCall<InvokeOptions>, url: URL): Promise<Report> {
  const { set, values, functionName: name } = call
  const { declaration, key } = targetOf(call)
  const sink = httpSink({ url, tokenFile: values.of(tokenSettings).tokenFile, clock: systemClock })
  const deadline = {
    clock: systemClock,
    ms: bridgeTimeoutMs([{ timeoutMs: timeoutOf(name, declaration) }]),
    what: 'the call',
  }
  const source = `/ebbtide/${set.name}/invoke`
  try {
    return await withDeadline(deadline, async (signal) => {
      let answer = await sink.deliver(name, encodeRun(source, { key }, { [REPLY_HEADER]: 'result' }), signal)
      if (answer.status === 403) answer = await sink.deliver(name, encodeRun(source, { key }), signal)
      return answer.status === 202 || answer.status === 204 ? { outcome: 'accepted' } : decodeResult(answer)
    })
  } finally {
    await sink.close()
  }
}

function format(what: string, report: Report): string {
  if (report.outcome === 'accepted') return `${what}: accepted`
  const { outcome, error, gone, requeueAfterMs, reads, writes, gauges, enqueue, changes } = report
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
    ...(requeueAfterMs === undefined ? [] : [`  again  in ${formatDuration(requeueAfterMs)}`]),
    ...(changes?.map(({ action, object, diff }) => `\nWould ${action} ${object}\n${diff}`) ?? []),
    ...(changes ? [`\nDry run: ${changes.length === 0 ? 'nothing would change' : 'nothing was changed'}.`] : []),
  ].join('\n')
}
