import { z } from 'zod'

/** What an answer, or the lack of one, says about trying again. */
export type ErrorKind = 'throttled' | 'denied' | 'missing' | 'stale' | 'transient' | 'rejected'

export interface Details {
  readonly status?: number
  /** Prism's error codes and groups. */
  readonly codes?: readonly string[]
  readonly pauseMs?: number
  readonly isTls?: boolean
}

export class PrismError extends Error {
  override readonly name = 'PrismError'
  readonly kind: ErrorKind
  readonly details: Details

  constructor(kind: ErrorKind, message: string, details: Details = {}) {
    super(message)
    this.kind = kind
    this.details = details
  }
}

export function isPrismError(error: unknown, ...kinds: ErrorKind[]): error is PrismError {
  return error instanceof PrismError && kinds.includes(error.kind)
}

/** A write was not sent, because the run is a dry one or its time for sending has passed. */
export class Withheld extends Error {
  override readonly name = 'Withheld'
}

const optionalText = z.string().nullish()

export const AppMessage = z.object({ code: optionalText, errorGroup: optionalText, message: optionalText })

const SchemaFault = z.object({
  error: optionalText,
  validationErrorMessages: z.array(z.object({ attributePath: optionalText, message: optionalText })).nullish(),
})

const ErrorBody = z.object({ data: z.object({ error: z.union([z.array(AppMessage), SchemaFault]) }) })

export interface ErrorText {
  readonly text: string
  readonly codes: readonly string[]
}

export function errorTextOf(messages: readonly z.output<typeof AppMessage>[]): ErrorText {
  return {
    text: messages.flatMap(({ message }) => message || []).join('; '),
    codes: messages.flatMap(({ code, errorGroup }) => [code, errorGroup].flatMap((each) => each || [])),
  }
}

/** `undefined` for anything but a v4 error. A gateway's page is never quoted: it may repeat the request. */
export function errorTextIn(body: unknown): ErrorText | undefined {
  const error = ErrorBody.safeParse(body).data?.data.error
  if (!error || Array.isArray(error)) return error && errorTextOf(error)
  const faults = error.validationErrorMessages?.map(({ attributePath, message }) =>
    [attributePath, message].filter(Boolean).join(': '),
  )
  return { text: faults?.join('; ') || error.error || '', codes: [] }
}

/** Which 404 proves that the thing is absent. Any other may come from a gateway, or a Prism without this API. */
export type Absence = 'never' | 'v4' | 'vm'

export function classify(status: number, errorText: ErrorText | undefined, absence: Absence): ErrorKind {
  const says = (...codes: string[]): boolean => codes.some((code) => errorText?.codes.includes(code))
  const isClientError = status >= 400 && status < 500
  if (status === 429 || (isClientError && says('RATE_LIMIT_EXCEEDED', 'RATE_LIMIT_ERROR'))) return 'throttled'
  if (status === 401 || status === 403) return 'denied'
  if (status === 404) {
    const isProven = absence === 'vm' ? says('VMM-30100', 'VM_NOT_FOUND') : absence === 'v4' && errorText
    return isProven ? 'missing' : 'transient'
  }
  if (status === 412 || status === 428) return 'stale'
  return isClientError && status !== 408 && status !== 409 ? 'rejected' : 'transient'
}

export const DENIED_PAUSE_MS = 60_000

/** How long to wait after this error, or `undefined` where the runtime's backoff decides. */
export function pauseAfter({ kind, details }: PrismError): number | undefined {
  if (kind === 'throttled') return (details.pauseMs ?? 1000) + Math.round(Math.random() * 1000)
  if (kind === 'denied') return DENIED_PAUSE_MS
  return kind === 'stale' ? 2000 : undefined
}

const MAX_QUOTE_LENGTH = 1000

/** Removes secrets from Prism's message, which may quote the request, so that it can go in a condition. */
export function redact(text: string, secrets: readonly string[]): string {
  return secrets
    .filter(Boolean)
    .toSorted((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text)
    .replace(/[A-Za-z0-9+/]{64,}={0,2}/g, '[redacted]')
    .slice(0, MAX_QUOTE_LENGTH)
}
