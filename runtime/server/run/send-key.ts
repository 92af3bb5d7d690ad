import type { Key } from '../../protocol/key.ts'
import type { Deliver } from '../../protocol/message.ts'
import { encodeRun } from '../../protocol/run-event.ts'
import { exponentialDelay, jittered } from '../../util/backoff.ts'
import { sleep } from '../../util/clock.ts'
import { withDeadline } from '../../util/deadline.ts'
import { messageOf } from '../../util/errors.ts'
import type { Invocation } from './run.ts'

const RETRY_BASE_MS = 100
const RETRY_MAX_MS = 10_000
const SEND_MS = 10_000
/** Answers that say the event itself is wrong. Any other may be temporary: a standby, a rollout, an expiring token. */
const FINAL_STATUSES = [400, 404, 422]

/** Hands a key to the bridge, and tries until the bridge has it or `signal` aborts. */
export async function sendKey(
  { host: { clock, set }, name, log, traceparent }: Omit<Invocation, 'declaration' | 'key'>,
  bridge: Deliver | undefined,
  target: string,
  key: Key,
  signal: AbortSignal,
): Promise<void> {
  if (!bridge) throw new Error(`${name} has no bridge to enqueue keys at: set BRIDGE_URL`)
  const request = { key: { namespace: key.namespace, name: key.name } }
  const event = encodeRun(`/ebbtide/${set.name}/${name}`, request, traceparent ? { traceparent } : {})
  for (let failures = 0; ; failures++) {
    const answer = await withDeadline({ clock, ms: SEND_MS, what: 'sending', signal }, (bounded) =>
      bridge(target, event, bounded),
    ).catch((error: unknown) => ({ status: 0, body: messageOf(error) }))
    if (answer.status === 202) return
    signal.throwIfAborted()
    if (FINAL_STATUSES.includes(answer.status)) throw new Error(`the bridge refused the key: ${answer.body.trim()}`)
    log[failures === 0 ? 'warn' : 'debug'](
      { status: answer.status, error: answer.body.trim() },
      'the bridge did not take a key; trying again',
    )
    await sleep(clock, jittered(exponentialDelay(failures, RETRY_BASE_MS, RETRY_MAX_MS)), signal)
  }
}
