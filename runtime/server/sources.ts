import type { Source } from '../api/source.ts'
import type { Deliver } from '../protocol/message.ts'
import { exponentialDelay, jittered } from '../util/backoff.ts'
import { sleep } from '../util/clock.ts'
import { aborted } from '../util/deadline.ts'
import { messageOf } from '../util/errors.ts'
import { clusterContext } from './run/context.ts'
import type { Host } from './run/host.ts'
import { Run } from './run/run.ts'
import { sendKey } from './run/send-key.ts'
import { attributed } from './run/stray-errors.ts'

const RETRY_BASE_MS = 100
const RETRY_MAX_MS = 10_000
/** A source that lasted this long was healthy, and starts again without the backoff of its earlier failures. */
const HEALTHY_AFTER_MS = 60_000
/** Keeps a source listening until `stop`. */
async function superviseSource(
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
          send: (target, key = {}) => sendKey(run, bridge, target, key, run.signal),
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
