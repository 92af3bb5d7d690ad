import { randomUUID } from 'node:crypto'
import { MIMEType } from 'node:util'
import { z } from 'zod'
import { messageOf } from '../util/errors.ts'
import { isJsonObject, parseJson } from '../util/json.ts'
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
  if (mediaType === 'application/cloudevents+json') {
    const event = decodeStructured(message.body)
    return { ...event, traceparent: message.headers.traceparent ?? event.traceparent }
  }
  if (mediaType.startsWith('application/cloudevents')) {
    throw new Refusal(415, `${mediaType} is not supported: send one event, in binary mode or as JSON`)
  }
  return decodeBinary(message, mediaType)
}

function decodeBinary({ headers, body }: Message, mediaType: string): ReceivedEvent {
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
  const attributes = checkAttributes(fields, 'header ce-')
  return {
    ...attributes,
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
}

/** Writes a CloudEvent in binary mode. The SDK's writer is not used: it would slow every run and every cold start. */
export function encodeEvent({ type, source, subject, data }: OutgoingEvent): Message {
  const headers: Record<string, string> = {
    'content-type': 'application/json',
    'ce-specversion': '1.0',
    'ce-id': randomUUID(),
    'ce-time': new Date().toISOString(),
    'ce-type': type,
    'ce-source': source,
  }
  if (subject) headers['ce-subject'] = encodeURI(subject)
  return { headers, body: data }
}
