import { z } from 'zod'
import { groupOf, type KindRef } from '../kube/kind-ref.ts'
import type { ObjectRef } from '../kube/objects.ts'
import { describeIssues } from '../util/errors.ts'
import { isJsonObject, type JsonObject } from '../util/json.ts'
import { EVENT_TYPES, encodeEvent, type ReceivedEvent } from './cloud-event.ts'
import type { FunctionDescription, KeySource } from './description.ts'
import { fitKey, type Key, KeyError, keyFromText, keyId, keyText } from './key.ts'
import { type Message, Refusal } from './message.ts'

/**
 * Marks a caller that wants the result. `Prefer: reply` would not do: a Broker sends it too, and would publish the
 * result as a new event. A Broker strips this header, so it cannot arrive by accident.
 */
export const REPLY_HEADER = 'ebbtide-reply'

/** Marks a review whose sender may not be the API server. */
export const UNVERIFIED_HEADER = 'ebbtide-unverified'

/** In a bridge's 202: the time by its clock. A run that starts from then on covers the event. */
export const ACCEPTED_HEADER = 'ebbtide-accepted-at'

/** In a bridge's 202 and its explanation: differs for each term of a leader, since the next has none of its keys. */
export const TERM_HEADER = 'ebbtide-term'

/** In a bridge's 202 for a tick that will not run: why not. */
export const SKIPPED_HEADER = 'ebbtide-skipped'

const ChildHint = z.object({
  kind: z.string(),
  name: z.string(),
  namespace: z.string().optional(),
  /** The last that the bridge has seen. With it the bridge promises that any later one runs the key again. */
  version: z.string().optional(),
})
export type ChildHint = z.output<typeof ChildHint>

export const childId = (kind: string, { namespace, name }: ObjectRef): string => `${kind} ${namespace ?? ''}/${name}`

const ChildWatch = z.object({
  /** Versions from different epochs cannot be compared. */
  epoch: z.string(),
  /** Every key is about to run, and one list here is cheaper than a read of each child. */
  list: z.enum(['everywhere', 'namespace']).optional(),
})
export type ChildWatch = z.output<typeof ChildWatch>

const Arrival = z.object({ kind: z.string(), name: z.string(), namespace: z.string().optional() })
export type Arrival = z.output<typeof Arrival>

export const MAX_ARRIVALS_IN_A_CALL = 100

const RunData = z.object({
  /** The children that the bridge knows of, which spares pruning a list. Each is checked before it is deleted. */
  children: z.array(ChildHint).readonly().optional(),
  /** By kind, the bridge's working watches on those children. */
  watches: z.record(z.string(), ChildWatch).optional(),
  /** For a schedule: the same for every try of one tick. */
  requestId: z.string().optional(),
  /** The function's code is not run. */
  onlySendsEvents: z.boolean().optional(),
  /** Objects that have entered a list of the key's. The function is only asked whether one of them is worth a run. */
  arrivals: z.array(Arrival).max(MAX_ARRIVALS_IN_A_CALL).readonly().optional(),
  /** How many runs of this key have ended with the function server, since the last that had a result. */
  lostRuns: z.int().nonnegative().optional(),
})

export interface RunRequest extends Readonly<z.output<typeof RunData>> {
  readonly key: Key
}

export function encodeRun(source: string, { key, ...rest }: RunRequest, headers: Message['headers'] = {}): Message {
  const data = JSON.stringify({ ...key, ...rest })
  const event = encodeEvent({ type: EVENT_TYPES.run, source, subject: keyText(key), data })
  return { headers: { ...event.headers, ...headers }, body: event.body }
}

/** A tick is skipped where any other event would queue a run. */
export function isTick({ type }: ReceivedEvent): boolean {
  return type === EVENT_TYPES.tick || type === 'dev.knative.sources.ping'
}

type Target = Pick<FunctionDescription, 'keys'> & Partial<Pick<FunctionDescription, 'owns' | 'reads'>>

/** Finds the keys in an event of ours, of an ApiServerSource or a PingSource, or of any other sender. */
export function decodeRuns(event: ReceivedEvent, target: Target, watchNamespace: string | undefined): RunRequest[] {
  const { keys } = target
  const rest = event.type === EVENT_TYPES.run ? runDataIn(event) : {}
  if (keys.form === 'single' || keys.form === 'schedule') return [{ key: {}, ...rest }]
  const fit = (key: Key): Key => fitKey(key, keys, watchNamespace)
  try {
    const found = event.type.startsWith('dev.knative.apiserver.')
      ? objectKeys(event.json(), target).map(fit)
      : namedKeys(event, keys, fit)
    return found.map((key) => ({ key, ...rest }))
  } catch (error) {
    if (!(error instanceof KeyError)) throw error
    throw new Refusal(422, `${error.message} (a key is given as JSON data {"namespace", "name"}, or as the subject)`)
  }
}

function runDataIn(event: ReceivedEvent): z.output<typeof RunData> {
  const parsed = RunData.safeParse(event.json() ?? {})
  if (!parsed.success) throw new Refusal(422, `the event's data is invalid: ${describeIssues(parsed.error)}`)
  return parsed.data
}

/** Another system's data may have a `name` of its own, and its subject may be no key. If both are keys, both run. */
function namedKeys(event: ReceivedEvent, keys: KeySource, fit: (key: Key) => Key): Key[] {
  const { subject } = event
  const inData = attempt(() => {
    const key = keyIn(event.json())
    return key.name || key.namespace || !subject ? fit(key) : undefined
  })
  // Beside a key in the data, a subject such as Kafka's `partition:0#7` is not taken for a name.
  const isName = subject && (!inData.key || /^[-a-z0-9./]+$/.test(subject))
  const inSubject = attempt(() => (isName ? fit(keyFromText(subject, keys)) : undefined))
  const found = new Map([inData.key, inSubject.key].flatMap((key) => (key ? [[keyId(key), key]] : [])))
  if (found.size === 0) throw inData.error ?? inSubject.error
  return [...found.values()]
}

function attempt(find: () => Key | undefined): { readonly key?: Key | undefined; readonly error?: unknown } {
  try {
    return { key: find() }
  } catch (error) {
    return { error }
  }
}

/** An ApiServerSource's subject is not an API path, so the key comes from the body: a reference or the whole object. */
function objectKeys(data: unknown, { keys, owns = [], reads = [] }: Target): Key[] {
  if (!isJsonObject(data)) return [{}]
  const metadata = isJsonObject(data.metadata) ? data.metadata : data
  const key = keyIn(metadata)
  if (keys.form !== 'object') return [data.kind === 'Namespace' && !key.namespace ? { namespace: key.name } : key]
  if (isOfKind(data, keys.kind)) return [key]
  if (![...owns, ...reads].some((kind) => isOfKind(data, kind))) {
    const kind = textIn(data.kind) ?? 'kindless object'
    throw new Refusal(422, `the event is about a ${kind}, and this function takes a ${keys.kind.kind}`)
  }
  // Any other key that depends on this object is run by the bridge's own watch.
  const owners = Array.isArray(metadata.ownerReferences) ? metadata.ownerReferences.filter(isJsonObject) : []
  return owners.filter((owner) => isOfKind(owner, keys.kind)).map((owner) => ({ ...key, name: textIn(owner.name) }))
}

function isOfKind(object: JsonObject, { apiVersion, kind }: KindRef): boolean {
  return object.kind === kind && groupOf(textIn(object.apiVersion) ?? '') === groupOf(apiVersion)
}

function keyIn(value: unknown): Key {
  if (!isJsonObject(value)) return {}
  return { namespace: textIn(value.namespace), name: textIn(value.name) }
}

function textIn(field: unknown): string | undefined {
  return typeof field === 'string' ? field : undefined
}
