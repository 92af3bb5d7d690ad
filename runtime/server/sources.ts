import type { Source } from '../api/source.ts'
import type { Key } from '../protocol/key.ts'
import type { Deliver } from '../protocol/message.ts'
import { encodeRun } from '../protocol/run-event.ts'
import { exponentialDelay, jittered } from '../util/backoff.ts'
import { sleep } from '../util/clock.ts'
import { aborted, withDeadline } from '../util/deadline.ts'
import { messageOf } from '../util/errors.ts'
import { clusterContext } from './run/context.ts'
import type { Host } from './run/host.ts'
import { Run } from './run/run.ts'
import { attributed } from './run/stray-errors.ts'

const RETRY_BASE_MS = 100
const RETRY_MAX_MS = 10_000
const SEND_MS = 10_000
/** A source that lasted this long was healthy, and starts again without the backoff of its earlier failures. */
const HEALTHY_AFTER_MS = 60_000
/** Answers that say the event itself is wrong. Any other may be temporary: a standby, a rollout, an expiring token. */
const FINAL_STATUSES = [400, 404, 422]

/** Keeps a source listening until `stop`. */
export async function superviseSource(
  host: Host,
  name: string,
  declaration: Source,
  bridge: Deliver,
  stop: AbortSignal,
): Promise<void> {
  const { clock } = host
  const log = host.log.child({ source: name })
  for (let failures = 0; !stop.aborted; failures++) {
    const run = new Run({ host, name, declaration, key: {}, log })
    const passOn = (): void => run.end(new Error('the source is stopping'))
    stop.addEventListener('abort', passOn)
    const startedAt = clock.elapsed()
    try {
      const listening = attributed(run.log, () =>
        declaration.listen({
          ...clusterContext(run),
          send: (target, key = {}) => send(run, bridge, target, key),
        }),
      )
      await Promise.race([listening, aborted(run.signal)])
      if (!stop.aborted) log.warn('the source returned, and will be started again')
    } catch (error) {
      if (!stop.aborted) run.log.error({ error: messageOf(error) }, 'the source failed, and will be started again')
    }
    stop.removeEventListener('abort', passOn)
    passOn()
    if (clock.elapsed() - startedAt > HEALTHY_AFTER_MS) failures = 0
    await sleep(clock, jittered(exponentialDelay(failures, RETRY_BASE_MS, RETRY_MAX_MS)), stop)
  }
}

async function send(
  { host: { clock, set }, name, signal, log }: Run,
  bridge: Deliver,
  target: string,
  key: Key,
): Promise<void> {
  const event = encodeRun(`/ebbtide/${set.name}/${name}`, { key: { namespace: key.namespace, name: key.name } })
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

/** Starts all of a set's sources in this process. Returns the way to stop them. */
export function startSources(host: Host, bridge: Deliver): () => Promise<void> {
  const stop = new AbortController()
  const running = [...host.set.sources].map(([name, declaration]) =>
    superviseSource(host, name, declaration, bridge, stop.signal),
  )
  return async () => {
    stop.abort()
    await Promise.all(running)
  }
}
