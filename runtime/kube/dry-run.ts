import type { JsonObject } from '../util/json.ts'
import { withQuery } from './paths.ts'
import { type Transport, WholeBody } from './transport.ts'

/** One write that a dry run would have made. A create has no `before`, and a delete no `after`. */
export interface Change {
  readonly before: JsonObject | undefined
  readonly after: JsonObject | undefined
}

/** Counts the segments, because an object may itself be named `status`. */
const STATUS_PATH = /^(\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/[^/]+)?\/[^/]+\/[^/]+)\/status$/

/** A transport whose writes the API server checks, defaults and admits in full, and then does not store. */
export function dryRunning(send: Transport, onChange?: (change: Change) => void): Transport {
  return async (request) => {
    if (request.method === 'GET' || /[?&]dryRun=All\b/.test(request.path)) return send(request)
    // A delete that has a body takes its options from there, and ignores the query.
    const body =
      request.method === 'DELETE'
        ? JSON.stringify({ ...JSON.parse(request.body ?? '{}'), dryRun: ['All'] })
        : request.body
    const response = await send({ ...request, body, path: withQuery(request.path, { dryRun: 'All' }) })
    if (!onChange || response.status >= 300) return response
    const text = await response.body.text()
    let before: JsonObject | undefined
    if (response.status !== 201) {
      // Reading a status through its subresource takes a permission that no function has.
      const path = request.path.replace(/\?.*/, '').replace(STATUS_PATH, '$1')
      const current = await send({ method: 'GET', path, signal: request.signal })
      const currentText = await current.body.text()
      if (current.status === 200) before = JSON.parse(currentText)
    }
    onChange({ before, after: request.method === 'DELETE' ? undefined : JSON.parse(text) })
    return { status: response.status, body: new WholeBody(Buffer.from(text)) }
  }
}
