import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Http2Session } from 'node:http2'
import type { Server, Socket } from 'node:net'

/** A connection that carries no request for this long is unlikely to get one just as it is cut. */
const DRAIN_MS = 1000

/**
 * A Service stops sending a Pod new connections, but callers go on using those that they have. Cutting one races with its
 * next request, and the API server does not send an admission review twice.
 *
 * Call this before adding a request listener. The function that it returns tells each caller, in its next answer, to close
 * the connection, and resolves when all have or `DRAIN_MS` has passed.
 */
export function drainer(server: Server): () => Promise<void> {
  const sockets = new Set<Socket>()
  const sessions = new Set<Http2Session>()
  const responses = new Set<ServerResponse>()
  let drained: (() => void) | undefined
  const makeLast = (response: ServerResponse): void => {
    if (!response.headersSent) response.setHeader('connection', 'close')
  }
  server.on('connection', (socket: Socket) => {
    sockets.add(socket)
    socket.once('close', () => {
      sockets.delete(socket)
      if (sockets.size === 0) drained?.()
    })
  })
  server.on('session', (session: Http2Session) => {
    sessions.add(session.once('close', () => sessions.delete(session)))
  })
  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    if (request.httpVersionMajor > 1) return
    if (drained) makeLast(response)
    else responses.add(response.once('close', () => responses.delete(response)))
  })
  return () =>
    new Promise((resolve) => {
      const timer = setTimeout(resolve, DRAIN_MS)
      drained = () => resolve(clearTimeout(timer))
      for (const response of responses) makeLast(response)
      // This sends GOAWAY, and lets the open streams finish.
      for (const session of sessions) session.close()
      if (sockets.size === 0) drained()
    })
}
