import { timeoutOf } from '../api/describe.ts'
import { EVENT_TYPES, encodeEvent } from '../protocol/cloud-event.ts'
import { bridgeTimeoutMs } from '../protocol/deadlines.ts'
import type { Explanation, RunOutcome } from '../protocol/explanation.ts'
import type { Answer } from '../protocol/message.ts'
import { decodeResult, type RunResult } from '../protocol/result.ts'
import { ACCEPTED_HEADER, encodeRun, REPLY_HEADER, SKIPPED_HEADER, TERM_HEADER } from '../protocol/run-event.ts'
import { exponentialDelay } from '../util/backoff.ts'
import { sleep, systemClock } from '../util/clock.ts'
import { withDeadline } from '../util/deadline.ts'
import { positiveDuration } from '../util/duration.ts'
import { messageOf, UsageError } from '../util/errors.ts'
import { type BridgeClient, type Explained, isUnavailable, refusalIn } from './bridge-client.ts'
import type { FunctionCall } from './command.ts'
import { patiently } from './patience.ts'
import { type Accepted, progressOf } from './progress.ts'
import { targetOf } from './target.ts'

export interface SendOptions {
  readonly wait?: boolean
  readonly waitTimeout?: string
  readonly tick?: boolean
  readonly tickId?: string
}

/** What a bridge knows of a run that has ended. */
export interface EndedRun extends Partial<Pick<Explanation, 'lastRun' | 'reads' | 'writes'>> {
  readonly outcome: RunOutcome
  readonly error?: string | undefined
  readonly gone?: boolean
}

export type Sent =
  | RunResult
  | EndedRun
  | { readonly outcome: 'accepted' }
  | { readonly outcome: 'skipped' | 'dropped'; readonly reason: string }

/** The longest run under way, then the longest again, and a failover. */
const WAIT_TIMEOUT = '30m'
const SHORTEST_POLL_MS = 50
const LONGEST_POLL_MS = 1000

export function waitTimeoutOf({ waitTimeout = WAIT_TIMEOUT }: SendOptions): number {
  const { data, error } = positiveDuration.safeParse(waitTimeout)
  if (error) throw new UsageError(`--wait-timeout is "${waitTimeout}": ${error.issues[0]?.message}`)
  return data
}

export function send(call: FunctionCall<SendOptions>, client: BridgeClient): Promise<Sent> {
  if (!call.options.wait) return sendAndFollow(call, client)
  const deadline = { clock: systemClock, ms: waitTimeoutOf(call.options), what: 'the run, which is not cancelled,' }
  return withDeadline(deadline, () => sendAndFollow(call, client))
}

/**
 * A bridge enqueues the key and answers at once. A function runs it, and gives the result only to the bridge's
 * ServiceAccount.
 */
async function sendAndFollow(call: FunctionCall<SendOptions>, client: BridgeClient): Promise<Sent> {
  const { set, functionName: name, options } = call
  const { declaration, keys, key } = targetOf(call)
  const timeoutMs = bridgeTimeoutMs([{ timeoutMs: timeoutOf(name, declaration) }])
  const source = `/ebbtide/${set.name}/invoke`
  // Made once, so that every try has the same id and the bridge takes a tick only once.
  const attributes: Record<string, string> = options.tickId ? { id: options.tickId } : {}
  const event = options.tick
    ? encodeEvent({ type: EVENT_TYPES.tick, source, data: '{}', attributes })
    : encodeRun(source, { key })
  const persist = <T>(attempt: () => Promise<T>): Promise<T> =>
    options.wait || options.tick ? patiently(systemClock, attempt, noteRetry) : attempt()
  const deliver = async (): Promise<Answer> => {
    const forResult = { ...event, headers: { ...event.headers, [REPLY_HEADER]: 'result' } }
    const answer = await persist(async () => {
      const first = await client.post(name, forResult, timeoutMs)
      if (isUnavailable(first)) throw refusalIn(first)
      return first
    })
    // Not repeated: from served functions, a 503 is the run's own failure.
    return answer.status === 403 ? client.post(name, event, timeoutMs) : answer
  }

  let answer = await deliver()
  const skipped = answer.headers[SKIPPED_HEADER]
  if (skipped) return { outcome: 'skipped', reason: skipped }
  if (answer.status !== 202 && answer.status !== 204) return decodeResult(answer)
  if (!options.wait) return { outcome: 'accepted' }
  if (answer.status === 204) return { outcome: 'done' }

  const accepted = { at: acceptedAt(answer), source, isSchedule: keys.form === 'schedule' }
  for (;;) {
    const { explanation, term } = await poll(() => persist(() => client.explain(name, key)), accepted)
    // A new leader has no keys until it has listed them. One that it forgets after taking the event has no object.
    const hasTheEvent = accepted.isSchedule || term === answer.headers[TERM_HEADER]
    if (hasTheEvent || progressOf(explanation, accepted) === 'ended') return endingIn(explanation, accepted, options)
    answer = await deliver()
    if (answer.status !== 202) throw refusalIn(answer)
  }
}

function noteRetry(error: Error): void {
  process.stderr.write(`ebbtide: trying again, as ${messageOf(error)}\n`)
}

function acceptedAt({ headers }: Answer): number {
  const at = Date.parse(headers[ACCEPTED_HEADER] ?? '')
  if (!Number.isNaN(at)) return at
  throw new Error('the event was accepted, but --wait needs a bridge of this release to follow its run')
}

async function poll(explain: () => Promise<Explained>, accepted: Accepted): Promise<Explained> {
  for (let polls = 0; ; polls++) {
    const explained = await explain()
    if (progressOf(explained.explanation, accepted) !== 'waiting') return explained
    await sleep(systemClock, exponentialDelay(polls, SHORTEST_POLL_MS, LONGEST_POLL_MS))
  }
}

function endingIn(explanation: Explanation, accepted: Accepted, { tick }: SendOptions): Sent {
  const { lastRun, lastError, reads, writes, paused } = explanation
  const progress = progressOf(explanation, accepted)
  if (progress === 'forgotten') return { outcome: 'done', gone: true }
  if (progress === 'ended' && lastRun) {
    const { outcome } = lastRun
    return { outcome, error: outcome === 'done' ? undefined : lastError?.message, lastRun, reads, writes }
  }
  // For a tick, that is the same as if it had come a moment later.
  if (paused === 'suspended') return { outcome: tick ? 'skipped' : 'dropped', reason: paused }
  return { outcome: 'dropped', reason: 'the bridge no longer has a run for it' }
}
