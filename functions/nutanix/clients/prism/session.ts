import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { Answer, Connection, Request } from './connection.ts'
import {
  type Absence,
  classify,
  DENIED_PAUSE_MS,
  errorTextIn,
  isPrismError,
  PrismError,
  redact,
  Withheld,
} from './errors.ts'
import { pauseIn } from './rate-limiter.ts'

export interface SessionOptions {
  /** Absent for a request that several runs share, which must outlive any one of them. */
  readonly signal?: AbortSignal | undefined
  readonly dryRun: boolean
  /** Uses no cached answer, and none that was fetched together with other runs. */
  readonly isUncached?: boolean
  now(): number
  sleep(ms: number): Promise<void>
}

export interface Call {
  /** Completes "could not …". It also names the operation, whose calls share a rate limit. */
  readonly action: string
  readonly path: string
  readonly method?: Request['method']
  readonly body?: object
  readonly etag?: string | undefined
  readonly requestId?: string
  readonly absence?: Absence
  /** It changes nothing, though it is no GET. */
  readonly isRead?: boolean
  /** Text in the body that no error may repeat. */
  readonly secrets?: readonly string[]
  /** The deadline for sending it. */
  readonly sendBy?: number
  /** Its first try has already waited for the rate limit. */
  readonly hasTurn?: boolean
}

const PATIENCE_MS = 5000
const REPEATS = 2
const LONGEST_REPEAT_PAUSE_MS = 2000

/** One run's calls to Prism: paced, with their headers, and with every failure classified. */
export class Session {
  readonly connection: Connection
  readonly options: SessionOptions

  constructor(connection: Connection, options: SessionOptions) {
    this.connection = connection
    this.options = options
  }

  async turn(action: string): Promise<void> {
    const pauseMs = this.connection.limiter.take(action, this.options.now(), PATIENCE_MS)
    if (pauseMs > PATIENCE_MS) {
      throw new PrismError('throttled', `could not ${action}: Prism Central's rate limit is used up`, { pauseMs })
    }
    if (pauseMs > 0) await this.options.sleep(pauseMs)
  }

  async call<T>(call: Call, schema: z.ZodType<T>): Promise<{ readonly value: T; readonly etag: string | undefined }> {
    const { body, headers } = await this.#repeating(call)
    const { etag } = headers
    return { value: parseAnswer(call.action, schema, body), etag: typeof etag === 'string' ? etag : undefined }
  }

  async #repeating(call: Call): Promise<Answer> {
    const isRead = call.isRead ?? call.method === undefined
    if (!isRead && this.options.dryRun) throw new Withheld(`a real run would now ${call.action}`)
    for (let repeats = 0; ; repeats++) {
      if (repeats > 0 || !call.hasTurn) await this.turn(call.action)
      try {
        return await this.#once(call, isRead)
      } catch (error) {
        const isBrief = isPrismError(error, 'throttled') && (error.details.pauseMs ?? 0) <= LONGEST_REPEAT_PAUSE_MS
        if (!isRead || !isBrief || repeats === REPEATS) throw error
      }
    }
  }

  async #once(call: Call, isRead: boolean): Promise<Answer> {
    const { action, path, method = 'GET', body, etag, requestId, sendBy = Infinity } = call
    const { connection } = this
    const { now, signal } = this.options
    if (connection.refusal && now() - connection.refusal.at < DENIED_PAUSE_MS) throw connection.refusal.error
    if (now() > sendBy) throw new Withheld(`it is too late to ${action}`)
    const headers = { 'if-match': etag, 'ntnx-request-id': isRead ? undefined : (requestId ?? randomUUID()) }
    const answer = await connection.exchange(action, { method, path, body, headers }, signal)
    connection.limiter.observe(action, answer.headers)
    if (answer.status >= 200 && answer.status < 300) return answer
    const error = this.#errorFor(call, answer)
    if (error.kind === 'throttled') connection.limiter.hold(action, now() + (error.details.pauseMs ?? 0))
    if (answer.status === 401) connection.refusal = { at: now(), error }
    throw error
  }

  #errorFor({ action, absence = 'never', secrets = [] }: Call, { status, headers, body }: Answer): PrismError {
    const { endpoint } = this.connection
    if (status === 401) {
      const what = 'apiKey' in endpoint.login ? 'API key' : 'user name and password'
      const message = `Prism Central at ${endpoint.origin} refused the credentials (401): check the ${what}`
      return new PrismError('denied', message, { status })
    }
    const errorText = errorTextIn(body)
    const said = errorText?.text ? `: ${redact(errorText.text, [...this.connection.secrets, ...secrets])}` : ''
    const hint = status === 404 && !errorText ? ' (its v4.1 API is needed)' : ''
    const message = `could not ${action}: Prism Central answered ${status}${said}${hint}`
    const details = { status, codes: errorText?.codes ?? [], pauseMs: pauseIn(headers, this.options.now()) }
    return new PrismError(classify(status, errorText, absence), message, details)
  }
}

export function parseAnswer<T>(action: string, schema: z.ZodType<T>, body: unknown): T {
  const parsed = schema.safeParse(body)
  if (parsed.success) return parsed.data
  const at = z.core.toDotPath(parsed.error.issues[0]?.path ?? [])
  throw new PrismError('transient', `could not ${action}: Prism Central's answer is unreadable${at && ` at ${at}`}`)
}
