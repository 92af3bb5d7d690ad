import { randomUUID } from 'node:crypto'
import { CloudEvent, HTTP } from 'cloudevents'
import { z } from 'zod'
import { messageOf } from '../support/errors.ts'
import { isJsonObject, parseJson } from '../support/json.ts'
import { type Message, Refusal } from './message.ts'

export const EVENT_TYPES = {
  run: 'dev.ebbtide.run.v1',
  result: 'dev.ebbtide.result.v1',
  review: 'dev.ebbtide.review.v1',
  verdict: 'dev.ebbtide.verdict.v1',
} as const

export interface ReceivedEvent {
  readonly id: string
  readonly type: string
  readonly source: string
  readonly subject?: string | undefined
  readonly traceparent?: string | undefined
  /** Parsed when it is JSON, else left out: no other kind of data can name a key. */
  readonly data?: unknown
}

const required = z
  .string({ error: ({ input }) => (input === undefined ? 'is missing' : 'must be a string') })
  .min(1, 'is empty')
const optional = z
  .string({ error: 'must be a string' })
  .nullish()
  .transform((text) => text ?? undefined)

const Attributes = z.object({
  specversion: required.refine((version) => version === '1.0', 'must be 1.0'),
  id: required,
  source: required,
  type: required,
  subject: optional,
  traceparent: optional,
  datacontenttype: optional,
  data_base64: optional,
})

/**
 * Reads a CloudEvent in binary or structured mode. The SDK's reader is not used: it invents a missing id and version
 * where we must refuse, and has no limit on nesting.
 */
export function decodeEvent(message: Message): ReceivedEvent {
  const mediaType = mediaTypeOf(message.headers['content-type'])
  if (mediaType === 'application/cloudevents+json') return decodeStructured(message.body)
  if (mediaType.startsWith('application/cloudevents')) {
    throw new Refusal(415, `${mediaType} is not supported: send one event, in binary mode or as JSON`)
  }
  return decodeBinary(message, mediaType)
}

function decodeBinary({ headers, body }: Message, mediaType: string): ReceivedEvent {
  const fields = Object.entries(headers).flatMap(([name, value]) =>
    name.startsWith('ce-') && value !== undefined ? [[name.slice(3), percentDecoded(value)]] : [],
  )
  if (fields.length === 0) {
    throw new Refusal(400, 'not a CloudEvent: it has no ce- headers and is not application/cloudevents+json')
  }
  const attributes = checkAttributes(Object.fromEntries(fields), 'header ce-')
  return {
    ...attributes,
    traceparent: headers.traceparent ?? attributes.traceparent,
    data: isJsonType(mediaType) && body !== '' ? readJson(body, "the event's data") : undefined,
  }
}

function decodeStructured(body: string): ReceivedEvent {
  const envelope = readJson(body, 'the event')
  if (!isJsonObject(envelope)) throw new Refusal(400, 'the event must be a JSON object')
  const attributes = checkAttributes(envelope, 'attribute ')
  if (!isJsonType(mediaTypeOf(attributes.datacontenttype ?? 'application/json'))) return attributes
  if (!attributes.data_base64) return { ...attributes, data: envelope.data }
  return { ...attributes, data: readJson(Buffer.from(attributes.data_base64, 'base64').toString(), 'data_base64') }
}

function checkAttributes(fields: unknown, prefix: string): z.output<typeof Attributes> {
  const parsed = Attributes.safeParse(fields)
  if (parsed.success) return parsed.data
  const [issue] = parsed.error.issues
  throw new Refusal(400, `invalid CloudEvent: ${prefix}${String(issue?.path[0])} ${issue?.message}`)
}

function readJson(text: string, what: string): unknown {
  try {
    return parseJson(text, what)
  } catch (error) {
    throw new Refusal(400, messageOf(error))
  }
}

function mediaTypeOf(contentType: string | undefined): string {
  return contentType?.split(';')[0]?.trim().toLowerCase() ?? ''
}

function isJsonType(mediaType: string): boolean {
  return mediaType.endsWith('/json') || mediaType.endsWith('+json')
}

/** Several SDKs send a bare `%` as it is, so a value that does not decode is taken literally. */
function percentDecoded(value: string): string {
  try {
    return decodeURIComponent(value)
  } catch {
    return value
  }
}

export interface OutgoingEvent {
  readonly type: string
  readonly source: string
  readonly subject?: string
  /** JSON text. */
  readonly data: string
}

/** Writes a CloudEvent in binary mode. */
export function encodeEvent({ type, source, subject, data }: OutgoingEvent): Message {
  const attributes = { id: randomUUID(), type, source, datacontenttype: 'application/json' }
  // The SDK leaves percent-encoding to its caller.
  const event = new CloudEvent(subject ? { ...attributes, subject: encodeURI(subject) } : attributes, false)
  const headers = Object.entries(HTTP.binary(event).headers).map(([name, value]) => [name, String(value)])
  return { headers: Object.fromEntries(headers), body: data }
}
