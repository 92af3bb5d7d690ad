import type { Dispatcher } from 'undici'
import { TooLargeError } from './limits.ts'

export interface Exchanged {
  readonly status: number
  readonly headers: Readonly<Record<string, string | string[] | undefined>>
  readonly body: Buffer
}

export interface ExchangeOptions {
  readonly signal?: AbortSignal | undefined
  /** The exchange is cut off as soon as the answer passes this size. */
  readonly limit?: { readonly bytes: number; readonly what: string } | undefined
}

/**
 * Sends one request and reads its whole answer. undici's `request` would make a stream of each answer, which for a
 * small one costs more than the rest of the call.
 */
export function exchange(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  { signal, limit }: ExchangeOptions,
): Promise<Exchanged> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted()
    const chunks: Buffer[] = []
    let size = 0
    let head: Omit<Exchanged, 'body'> = { status: 0, headers: {} }
    let underWay: Dispatcher.DispatchController | undefined
    const fail = (error: unknown): void => {
      signal?.removeEventListener('abort', abort)
      reject(error)
    }
    const abort = (): void => {
      fail(signal?.reason)
      underWay?.abort(signal?.reason)
    }
    signal?.addEventListener('abort', abort)
    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        underWay = controller
        // It was given up while it waited for a connection, and must not be sent now.
        if (signal?.aborted) controller.abort(signal.reason)
      },
      onResponseStart(_, status, headers) {
        head = { status, headers }
      },
      onResponseData(controller, chunk) {
        size += chunk.length
        if (limit && size > limit.bytes) controller.abort(new TooLargeError(limit.what, limit.bytes))
        else chunks.push(chunk)
      },
      onResponseEnd() {
        signal?.removeEventListener('abort', abort)
        resolve({ ...head, body: chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks, size) })
      },
      onResponseError: (_, error) => fail(error),
    })
  })
}
