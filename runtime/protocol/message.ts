import { truncate } from '../util/errors.ts'

/** An HTTP request or response without its transport, so that the same one can be passed in memory. */
export interface Message {
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>
  readonly body: string
  /** The body as it was received, for data that is not text. */
  readonly bytes?: Buffer | undefined
}

export interface Answer extends Message {
  readonly status: number
}

/** Hands an event to one function of a set, over HTTP or in memory. */
export type Deliver = (functionName: string, event: Message, signal: AbortSignal) => Promise<Answer>

/** Knative's dead-letter encoder cannot take a body of 768 bytes or more. */
const MAX_REFUSAL_BYTES = 700

/** A request that we will not serve. The message goes back to the caller as plain text. */
export class Refusal extends Error {
  override readonly name = 'Refusal'
  readonly status: number

  constructor(status: number, message: string) {
    super(message)
    this.status = status
  }

  toAnswer(): Answer {
    const headers = {
      'content-type': 'text/plain; charset=utf-8',
      'x-content-type-options': 'nosniff',
      ...(this.status === 401 ? { 'www-authenticate': 'Bearer' } : {}),
      ...(this.status === 429 ? { 'retry-after': '1' } : {}),
      // The sender's retry should get a fresh chance at another replica, and an unread body must not be waited for.
      ...(this.status === 503 || this.status === 413 ? { connection: 'close' } : {}),
    }
    return { status: this.status, headers, body: `${truncate(this.message, MAX_REFUSAL_BYTES)}\n` }
  }
}

export function unknownFunction(setName: string, known: Iterable<string>, name: string): Refusal {
  return new Refusal(404, `the set ${setName} has no function ${JSON.stringify(name)}: it has ${[...known].join(', ')}`)
}

/** The event in a request, without the headers that were meant for one hop. */
export function eventIn({ headers, body, bytes }: Message): Message {
  const kept = Object.entries(headers).filter(([name]) => /^(ce-.*|content-type|traceparent)$/.test(name))
  return { headers: Object.fromEntries(kept), body, bytes }
}

/** Node's headers, with any repeated one joined. */
export function plainHeaders(headers: Readonly<Record<string, string | string[] | undefined>>): Message['headers'] {
  if (!Object.values(headers).some(Array.isArray)) return headers as Message['headers']
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, value?.toString()]))
}

/** For a receiver in this process: a refusal comes back as the answer that it would be over HTTP. */
export function inMemory(receive: (...call: Parameters<Deliver>) => Answer | Promise<Answer>): Deliver {
  return async (functionName, event, signal) => {
    try {
      return await receive(functionName, event, signal)
    } catch (error) {
      if (error instanceof Refusal) return error.toAnswer()
      throw error
    }
  }
}
