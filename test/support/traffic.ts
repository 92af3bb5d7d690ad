import { subscribe } from 'node:diagnostics_channel'

/** Counts the requests of a set that runs in this process, and the bytes of their bodies both ways, watch events included. */
export function meter() {
  let totals = { requests: 0, bytes: 0 }
  // The webhook's certificate is checked on a timer, whatever else happens.
  const isUpkeep = (path) => /webhookconfigurations|\/secrets\/\w+-webhook/.test(path)
  const isOurs = ({ headers, path }) =>
    !headers.includes('ebbtide-sandbox') && path.startsWith('/api') && !isUpkeep(path)
  subscribe('undici:request:create', ({ request }) => {
    if (!isOurs(request) || request.path.includes('watch=')) return
    totals.firstAt ??= performance.now()
    totals.requests++
    totals.bytes += request.body?.length ?? 0
  })
  subscribe('undici:request:bodyChunkReceived', ({ request, chunk }) => {
    if (!isOurs(request)) return
    totals.bytes += chunk.length
    if (!request.path.includes('watch=')) totals.lastAt = performance.now()
  })
  return {
    take() {
      const taken = totals
      totals = { requests: 0, bytes: 0 }
      return { ...taken, ms: Math.round(taken.lastAt - taken.firstAt) }
    },
  }
}
