import { z } from 'zod'
import { truncate } from '../util/errors.ts'
import { apiVersionsOf, type KindRef, kindId } from './kind-ref.ts'
import { isSecretKind } from './secret-values.ts'

/** The API server refused a request. */
export class ApiError extends Error {
  override readonly name: string = 'ApiError'
  /** The HTTP status. */
  readonly status: number
  /** The API server's word for the cause, such as `Conflict` or `Forbidden`. */
  readonly reason: string

  constructor(status: number, reason: string, message: string) {
    super(message)
    this.status = status
    this.reason = reason
  }
}

export class KindNotServedError extends ApiError {
  override readonly name = 'KindNotServedError'

  constructor(kind: KindRef) {
    const ids = apiVersionsOf(kind).map((apiVersion) => kindId({ ...kind, apiVersion }))
    super(404, 'KindNotServed', `the cluster does not serve ${ids.join(' or ')}: install its CustomResourceDefinition`)
  }
}

/** The API server's validation refused these fields. An admission policy's refusal names none. */
export class InvalidFieldsError extends ApiError {
  readonly fields: readonly string[]
  // Private, so that logging the error cannot show them: they may quote a Secret.
  readonly #messages: readonly string[]

  constructor(reason: string, message: string, causes: readonly { field: string; message: string }[]) {
    super(422, reason, message)
    this.fields = [...new Set(causes.map(({ field }) => field))]
    this.#messages = causes.map((cause) => cause.message)
  }

  get messages(): readonly string[] {
    return this.#messages
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status)
}

/** Whether another writer got there first, so that the work should be done again on fresh reads. */
export function isConflict(error: unknown): boolean {
  return hasStatus(error, 409)
}

export const ApiStatus = z.object({
  code: z.number().optional(),
  reason: z.string().default(''),
  message: z.string().default(''),
  details: z
    .object({
      name: z.string().optional(),
      causes: z.array(z.object({ field: z.string().default(''), message: z.string().default('') })).optional(),
    })
    .optional(),
})

export function errorFromResponse(action: string, kind: KindRef | undefined, status: number, body: string): ApiError {
  const details = statusIn(body)
  // A missing object is named in the answer; a missing route is not.
  if (status === 404 && kind && !details?.details?.name) return new KindNotServedError(kind)
  const text = details?.message || body.trim()
  const mayQuoteValues = kind && isSecretKind(kind) && QUOTING_STATUSES.includes(status)
  const cause = truncate(mayQuoteValues ? withoutQuotes(text, details) : text, 1000)
  const [reason, message] = [details?.reason ?? '', `could not ${action}: ${cause} (${status})`]
  const causes = details?.details?.causes?.filter(({ field }) => field) ?? []
  return status === 422 && causes.length > 0
    ? new InvalidFieldsError(reason, message, causes)
    : new ApiError(status, reason, message)
}

/** An object that cannot be decoded or patched is quoted, in part or whole and in several encodings. */
const QUOTING_STATUSES = [400, 422, 500]

function withoutQuotes(text: string, status: z.output<typeof ApiStatus> | undefined): string {
  const causes = (status?.details?.causes ?? []).filter(({ field }) => /^(metadata|type|data|immutable)\b/.test(field))
  if (causes.length > 0) return causes.map(({ field, message }) => `${field}: ${message}`).join('; ')
  const harmless =
    /^admission webhook "[^"]+" denied the request|failed calling webhook "[^"]+"|[\w.]+: field not declared in schema/
  return `${harmless.exec(text)?.[0] ?? 'the API server refused it'} (the details are left out, as they may quote the Secret)`
}

function statusIn(body: string): z.output<typeof ApiStatus> | undefined {
  try {
    return ApiStatus.parse(JSON.parse(body))
  } catch {
    return undefined
  }
}

/** A conflict on a version, which is routine. `AlreadyExists` is not one, since the name may stay taken for good. */
export function isLostRace(error: unknown): boolean {
  return hasStatus(error, 409) && error.reason !== 'AlreadyExists'
}
