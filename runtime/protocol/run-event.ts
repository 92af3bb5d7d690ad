import { z } from 'zod'
import { groupOf } from '../kube/kind-ref.ts'
import { describeIssues } from '../util/errors.ts'
import { isJsonObject } from '../util/json.ts'
import { EVENT_TYPES, encodeEvent, type ReceivedEvent } from './cloud-event.ts'
import { type KeySource, keyKinds } from './description.ts'
import { fitKey, type Key, KeyError, keyFromText, keyText } from './key.ts'
import { type Message, Refusal } from './message.ts'

/**
 * Marks a caller that wants the result. `Prefer: reply` would not do: a Broker sends it too, and would publish the
 * result as a new event. A Broker strips this header, so it cannot arrive by accident.
 */
export const REPLY_HEADER = 'ebbtide-reply'

/** Marks a review whose sender may not be the API server. */
export const UNVERIFIED_HEADER = 'ebbtide-unverified'

const ChildHint = z.object({ kind: z.string(), name: z.string(), namespace: z.string().optional() })
export type ChildHint = z.output<typeof ChildHint>

const RunData = z.object({ children: z.array(ChildHint).optional() })

export interface RunRequest {
  readonly key: Key
  /** The children that the bridge knows of, which spares pruning a list. Each is checked before it is deleted. */
  readonly children?: readonly ChildHint[] | undefined
}

export function encodeRun(source: string, { key, children }: RunRequest, headers: Message['headers'] = {}): Message {
  const data = JSON.stringify({ ...key, children })
  const event = encodeEvent({ type: EVENT_TYPES.run, source, subject: keyText(key), data })
  return { headers: { ...event.headers, ...headers }, body: event.body }
}

/** Finds the key in an event of ours, of an ApiServerSource or a PingSource, or of any other sender. */
export function decodeRun(event: ReceivedEvent, keys: KeySource, watchNamespace: string | undefined): RunRequest {
  if (keys.form === 'single' || keys.form === 'schedule') return { key: {} }
  const found = event.type.startsWith('dev.knative.apiserver.') ? objectKey(event, keys) : namedKey(event, keys)
  try {
    return { key: fitKey(found, keys, watchNamespace), children: childrenIn(event) }
  } catch (error) {
    if (!(error instanceof KeyError)) throw error
    throw new Refusal(422, `${error.message} (a key is given as JSON data {"namespace", "name"}, or as the subject)`)
  }
}

function childrenIn({ type, data }: ReceivedEvent): ChildHint[] | undefined {
  if (type !== EVENT_TYPES.run) return undefined
  const parsed = RunData.safeParse(data ?? {})
  if (!parsed.success) throw new Refusal(422, `the event's data is invalid: ${describeIssues(parsed.error)}`)
  return parsed.data.children
}

function namedKey({ data, subject }: ReceivedEvent, keys: KeySource): Key {
  const key = keyIn(data)
  return key.name || key.namespace || !subject ? key : keyFromText(subject, keys)
}

/** An ApiServerSource's subject is not an API path, so the key comes from the body: a reference or the whole object. */
function objectKey({ data }: ReceivedEvent, keys: KeySource): Key {
  if (!isJsonObject(data)) return {}
  const expected = keyKinds(keys)
  const [kind, group] = [textIn(data.kind), groupOf(textIn(data.apiVersion) ?? '')]
  if (keys.form === 'object' && !expected.some((k) => k.kind === kind && groupOf(k.apiVersion) === group)) {
    throw new Refusal(
      422,
      `the event is about a ${kind ?? 'kindless object'}, and this function takes a ${keys.kind.kind}`,
    )
  }
  return keyIn(isJsonObject(data.metadata) ? data.metadata : data)
}

function keyIn(value: unknown): Key {
  if (!isJsonObject(value)) return {}
  return { namespace: textIn(value.namespace), name: textIn(value.name) }
}

function textIn(field: unknown): string | undefined {
  return typeof field === 'string' ? field : undefined
}
