import { digest } from '../util/digest.ts'
import { truncate } from '../util/errors.ts'
import type { KubeClient } from './client.ts'
import type { Draft, KubeObject, TypedKind } from './objects.ts'
import { timestamp } from './time.ts'

type StoredEvent = KubeObject & { count?: number; message?: string; lastTimestamp?: string }

export const EVENT: TypedKind<StoredEvent, Draft & Record<string, unknown>> = {
  apiVersion: 'v1',
  kind: 'Event',
  plural: 'events',
  namespaced: true,
}

export interface EventFields {
  readonly type: 'Normal' | 'Warning'
  readonly reason: string
  readonly message: string
  /** Reports with the same type, reason and series share one Event. */
  readonly series: string
  readonly component: string
  readonly reportingComponent: string
}

const REPEAT_AFTER_MS = 60_000
const MAX_MESSAGE_BYTES = 1024

/** Writes a Kubernetes Event. Nothing is remembered, so a repeat is found by the name, which is made from `series`. */
export async function writeEvent(kube: KubeClient, about: KubeObject, fields: EventFields, now: number): Promise<void> {
  const { type, reason, series, component, reportingComponent } = fields
  const { name, namespace, uid } = about.metadata
  const stem =
    name
      .toLowerCase()
      .slice(0, 200)
      .match(/[a-z0-9]+/g)
      ?.join('-') ?? 'object'
  const ref = { namespace: namespace ?? 'default', name: `${stem}.${digest(`${uid} ${type} ${reason} ${series}`)}` }
  const message = truncate(fields.message, MAX_MESSAGE_BYTES)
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
      reportingComponent,
    })
  } else if (earlier.message !== message || !(now - Date.parse(earlier.lastTimestamp ?? '') < REPEAT_AFTER_MS)) {
    await kube.patch(EVENT, ref, { message, count: (earlier.count ?? 1) + 1, lastTimestamp: timestamp(now) })
  }
}
