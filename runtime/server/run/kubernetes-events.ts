import type { EventReport } from '../../api/context.ts'
import type { KubeClient } from '../../kube/client.ts'
import { isConflict } from '../../kube/errors.ts'
import type { Draft, KubeObject, TypedKind } from '../../kube/objects.ts'
import { timestamp } from '../../kube/time.ts'
import { digest } from '../../util/digest.ts'
import { messageOf, truncate } from '../../util/errors.ts'
import type { Run } from './run.ts'

type StoredEvent = KubeObject & { count?: number; message?: string; lastTimestamp?: string }

export const EVENT: TypedKind<StoredEvent, Draft & Record<string, unknown>> = {
  apiVersion: 'v1',
  kind: 'Event',
  plural: 'events',
  namespaced: true,
}

/** The warnings that each run has recorded, so that a failure which it reported itself is not reported again. */
const warned = new WeakMap<Run, Set<string>>()

const REPEAT_AFTER_MS = 60_000
const MAX_MESSAGE_BYTES = 1024

/**
 * Records an Event. Functions remember nothing, so repeats are found through the Event's name, which is made from
 * `series`: reports with the same series share one Event.
 *
 * @param failureSeries Given when the runtime reports that the run failed.
 */
export async function recordEvent(
  run: Run,
  kube: KubeClient,
  about: KubeObject,
  report: EventReport,
  failureSeries?: string,
): Promise<void> {
  const { type = 'Normal', reason, message: fullMessage, component = run.fieldManager } = report
  const { name, namespace, uid } = about.metadata
  const warning = `${uid} ${fullMessage}`
  if (failureSeries !== undefined && warned.get(run)?.has(warning)) return
  const series = failureSeries ?? report.series ?? fullMessage
  const stem =
    name
      .toLowerCase()
      .slice(0, 200)
      .match(/[a-z0-9]+/g)
      ?.join('-') ?? 'object'
  const ref = { namespace: namespace ?? 'default', name: `${stem}.${digest(`${uid} ${type} ${reason} ${series}`)}` }
  const message = truncate(run.secrets.mask(fullMessage), MAX_MESSAGE_BYTES)
  const now = run.host.now()
  try {
    const earlier = await kube.get(EVENT, ref)
    if (!earlier) {
      await kube.create(EVENT, {
        metadata: ref,
        involvedObject: { apiVersion: about.apiVersion, kind: about.kind, namespace, name, uid },
        type,
        reason,
        message,
        count: 1,
        firstTimestamp: timestamp(now),
        lastTimestamp: timestamp(now),
        source: { component },
        reportingComponent: run.fieldManager,
      })
    } else if (earlier.message !== message || !(now - Date.parse(earlier.lastTimestamp ?? '') < REPEAT_AFTER_MS)) {
      await kube.patch(EVENT, ref, { message, count: (earlier.count ?? 1) + 1, lastTimestamp: timestamp(now) })
    }
    if (type === 'Warning') warned.set(run, (warned.get(run) ?? new Set<string>()).add(warning))
  } catch (error) {
    if (!isConflict(error)) run.log.warn({ reason, error: messageOf(error) }, 'could not record an Event')
  }
}
