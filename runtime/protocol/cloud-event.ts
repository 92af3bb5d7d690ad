import { isUtf8 } from 'node:buffer'
import { randomUUID } from 'node:crypto'
import { MIMEType } from 'node:util'
import { z } from 'zod'
import { messageOf } from '../util/errors.ts'
import { isJsonObject, parseJson } from '../util/json.ts'
import { type Message, Refusal } from './message.ts'

export const EVENT_TYPES = {
  run: 'dev.ebbtide.run.v1',
  tick: 'dev.ebbtide.tick.v1',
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
  /** Its data, if that is JSON. Throws a `Refusal` if it says that it is, and is not. */
  json(): unknown
  /** Every attribute, extensions included, and its data as JSON, text or bytes. */
  whole(): Readonly<Record<string, unknown>>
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
  if (mediaType === 'application/cloudevents+json') {
    const event = decodeStructured(message.body)
    return { ...event, traceparent: message.headers.traceparent ?? event.traceparent }
  }
  if (mediaType.startsWith('application/cloudevents')) {
    throw new Refusal(415, `${mediaType} is not supported: send one event, in binary mode or as JSON`)
  }
  return decodeBinary(message, mediaType)
}

function decodeBinary(message: Message, mediaType: string): ReceivedEvent {
  const { headers, body } = message
  if (!Object.keys(headers).some((name) => name.startsWith('ce-'))) {
    throw new Refusal(400, 'not a CloudEvent: it has no ce- headers and is not application/cloudevents+json')
  }
  const fields = {
    specversion: attributeIn(headers['ce-specversion']),
    id: attributeIn(headers['ce-id']),
    source: attributeIn(headers['ce-source']),
    type: attributeIn(headers['ce-type']),
    subject: attributeIn(headers['ce-subject']),
    traceparent: headers.traceparent ?? attributeIn(headers['ce-traceparent']),
  }
  const json = (): unknown => jsonIn(body, mediaType, "the event's data")
  const whole = (): Record<string, unknown> => ({
    ...Object.fromEntries(
      Object.entries(headers).flatMap(([name, value]) =>
        name.startsWith('ce-') ? [[name.slice(3), attributeIn(value)]] : [],
      ),
    ),
    datacontenttype: headers['content-type'],
    data: json() ?? textOrBytes(message.bytes ?? Buffer.from(body), mediaType),
  })
  return { ...checkAttributes(fields, 'header ce-'), json, whole }
}

function decodeStructured(body: string): ReceivedEvent {
  const envelope = readJson(body, 'the event')
  if (!isJsonObject(envelope)) throw new Refusal(400, 'the event must be a JSON object')
  const attributes = checkAttributes(envelope, 'attribute ')
  const { data, data_base64: _encoded, ...rest } = envelope
  const mediaType = mediaTypeOf(attributes.datacontenttype)
  const bytes = attributes.data_base64 ? Buffer.from(attributes.data_base64, 'base64') : undefined
  const json = (): unknown =>
    bytes ? jsonIn(bytes.toString(), mediaType, 'data_base64') : !mediaType || isJsonType(mediaType) ? data : undefined
  return {
    ...attributes,
    json,
    whole: () => ({ ...rest, data: json() ?? (bytes ? textOrBytes(bytes, mediaType) : data) }),
  }
}

/** KafkaSource and PingSource send JSON with no content type. */
function jsonIn(text: string, mediaType: string, what: string): unknown {
  if (text === '' || (mediaType && !isJsonType(mediaType))) return undefined
  try {
    return readJson(text, what)
  } catch (error) {
    if (mediaType) throw error
    return undefined
  }
}

function textOrBytes(bytes: Buffer, mediaType: string): string | Uint8Array | undefined {
  if (bytes.length === 0 || isJsonType(mediaType)) return undefined
  return /^$|^text\/|[/+]xml$/.test(mediaType) && isUtf8(bytes) ? bytes.toString() : new Uint8Array(bytes)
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
  try {
    return contentType ? new MIMEType(contentType).essence : ''
  } catch {
    throw new Refusal(415, `the content type ${JSON.stringify(contentType)} is not of the form type/subtype`)
  }
}

function isJsonType(mediaType: string): boolean {
  return mediaType.endsWith('/json') || mediaType.endsWith('+json')
}

/** A header's value, unquoted and then percent-decoded, as the HTTP binding asks. */
function attributeIn(header: string | undefined): string | undefined {
  const isQuoted = header !== undefined && /^"(?:[^"\\]|\\.)*"$/.test(header)
  const value = isQuoted ? header.slice(1, -1).replace(/\\(.)/g, '$1') : header
  if (!value?.includes('%')) return value
  try {
    return decodeURIComponent(value)
  } catch {
    // Several SDKs send a bare `%` as it is.
    return value
  }
}

export interface OutgoingEvent {
  readonly type: string
  readonly source: string
  readonly subject?: string
  /** JSON text. */
  readonly data: string
  /** Further attributes, and an `id` and a `time` in place of new ones. */
  readonly attributes?: Readonly<Record<string, string>>
}

/** Writes a CloudEvent in binary mode. The SDK's writer is not used: it would slow every run and every cold start. */
export function encodeEvent({ type, source, subject, data, attributes }: OutgoingEvent): Message {
  const headers: Record<string, string> = {
    'content-type': 'application/json',
    'ce-specversion': '1.0',
    'ce-id': randomUUID(),
    'ce-time': new Date().toISOString(),
    'ce-type': type,
    'ce-source': asHeader(source),
  }
  if (subject) headers['ce-subject'] = asHeader(subject)
  for (const name in attributes) headers[`ce-${name}`] = asHeader(attributes[name] ?? '')
  return { headers, body: data }
}

/** Percent-encodes what the HTTP binding asks: a space, a quote, a percent sign, and all that is not printable ASCII. */
function asHeader(value: string): string {
  return value.replace(/[^!#$&-~]+/g, (text) => Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&'))
}
