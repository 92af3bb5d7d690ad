import type { CloudEvent, CloudEventV1 } from 'cloudevents'
import type { z } from 'zod'
import { messageOf } from '../util/errors.ts'
import type { Context, ReadingContext } from './context.ts'
import { checkEventType } from './events.ts'
import type { Declarations } from './functions.ts'
import type { Kind } from './kind.ts'
import { PermanentError } from './outcome.ts'

type EventContext<Read extends Kind, Values> = ReadingContext<Read, Values> & Pick<Context, 'enqueue'>

export interface EventOptions<Data = unknown, Read extends Kind = Kind, Values = unknown>
  extends Pick<Declarations<Read, never, Values>, 'reads' | 'settings' | 'timeout'> {
  /** An event whose data fails this is refused, and is not retried. */
  readonly data: z.ZodType<Data>
  /** It may be called more than once for an event, for several at once, and in any order. */
  handle(event: CloudEvent<Data> & { readonly data: Data }, c: EventContext<Read, Values>): void | Promise<void>
}

export interface EventHandler extends EventOptions {
  readonly form: 'event'
  readonly types: readonly string[]
  /** Here and not in the server, so that only a set with such a function bundles the library. */
  toCloudEvent(fields: CloudEventV1<unknown>): Promise<CloudEvent<unknown> & { readonly data: unknown }>
}

/**
 * A function that takes CloudEvents of these types. It can read the cluster and enqueue keys, which is how another
 * system's event is mapped to the objects that it concerns.
 *
 * @example
 * ```ts
 * const pushed = onEvent('dev.registry.image.pushed', {
 *   data: z.object({ repository: z.string() }),
 *   reads: [Deployment],
 *   async handle({ data }, c) {
 *     for (const { metadata } of await c.list(Deployment))
 *       if (metadata.annotations?.['example.com/repository'] === data.repository) c.enqueue('rollout', metadata)
 *   },
 * })
 * ```
 */
export function onEvent<Data, Read extends Kind = never, Values = unknown>(
  types: string | readonly string[],
  options: EventOptions<Data, Read, Values>,
): EventHandler {
  const all = [...new Set([types].flat())].map(checkEventType)
  if (all.length === 0) throw new TypeError('onEvent needs at least one event type')
  const toCloudEvent = async (fields: CloudEventV1<unknown>): Promise<CloudEvent<unknown>> => {
    const { default: sdk } = await import('cloudevents')
    try {
      // The required attributes are checked already. The strict check would also refuse sources that real senders use.
      return new sdk.CloudEvent(fields, false)
    } catch (error) {
      throw new PermanentError('InvalidEvent', messageOf(error))
    }
  }
  return { ...options, form: 'event', types: all, toCloudEvent } as EventHandler
}
