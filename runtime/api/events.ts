import type { CloudEvent } from 'cloudevents'
import type { z } from 'zod'
import type { KubeObject } from '../kube/objects.ts'
import type { State } from './state.ts'

/** A type of CloudEvent that functions emit, with the schema of its data. */
export interface EventType<Data = unknown> {
  readonly type: string
  readonly data: z.ZodType<unknown, Data>
}

/** An event to emit. Any further field is an extension attribute. */
export type EventToEmit<Data> =
  | CloudEvent<Data>
  | {
      readonly data: Data
      /** By default the run's key. */
      readonly subject?: string | undefined
      /** By default `/ebbtide/INSTALLATION/FUNCTION`. */
      readonly source?: string | undefined
      /** By default one that stays the same when the run is repeated. */
      readonly id?: string | undefined
      readonly [extension: string]: unknown
    }

export interface EmitOptions {
  /** The object or state document whose next write records what the event tells. By default the run's next write. */
  readonly recordedIn?: KubeObject | State
}

export function checkEventType(type: string): string {
  if (/^[\x21-\x7e]{1,253}$/.test(type)) return type
  throw new TypeError(`${JSON.stringify(type)} is not an event type such as com.example.site.ready`)
}

/**
 * Declares a type of CloudEvent. A function that lists it in `emits` can send it with `c.emit`.
 *
 * @example
 * ```ts
 * const Released = eventType('com.example.released', z.object({ uid: z.string() }))
 * const announce = reconciler(Deployment, {
 *   emits: [Released],
 *   reconcile() {},
 *   finalize: ({ metadata }, c) => c.emit(Released, { data: { uid: metadata.uid } }),
 * })
 * ```
 */
export function eventType<Schema extends z.ZodType>(type: string, data: Schema): EventType<z.input<Schema>> {
  return { type: checkEventType(type), data: data as z.ZodType<unknown, z.input<Schema>> }
}
