import { once } from 'node:events'
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { messageOf } from '../util/errors.ts'
import type { Program } from './workspace.ts'

/** A fake Knative Service: its activator, its sidecar and its scaling, between zero and one process. */
export interface KnativeService {
  readonly url: string
  /** The function's process, while there is one. */
  readonly program: Program | undefined
  readonly coldStarts: number
  stop(): Promise<void>
}

export interface KnativeOptions {
  /** Starts the function, and gives its address. */
  start(): Promise<{ readonly program: Program; readonly url: string }>
  /** With no request for this long, the process is stopped. */
  readonly idleMs: number
  /** Bounds a request, the wait for a cold start included. */
  readonly timeoutMs: number
}

export async function startKnativeService({ start, idleMs, timeoutMs }: KnativeOptions): Promise<KnativeService> {
  let instance: ReturnType<KnativeOptions['start']> | undefined
  let program: Program | undefined
  let coldStarts = 0
  let underWay = 0
  let idleTimer: NodeJS.Timeout | undefined

  function scaleFromZero(): ReturnType<KnativeOptions['start']> {
    if (instance) return instance
    coldStarts++
    const starting = start()
    const forget = (): void => {
      if (instance === starting) instance = undefined
    }
    starting
      .then(async (started) => {
        program = started.program
        await started.program.exited
        if (program === started.program) program = undefined
      })
      .then(forget, forget)
    instance = starting
    return starting
  }

  async function scaleToZero(): Promise<void> {
    const stopping = instance
    instance = undefined
    await (await stopping?.catch(() => undefined))?.program.stop('SIGTERM')
  }

  function handle(incoming: IncomingMessage, response: ServerResponse): void {
    const hangUp = new AbortController()
    // The platform's own answers are plain text, and are appended if the body has already begun.
    const answer = (status: number, text: string): void => {
      if (!response.headersSent) response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' })
      if (!response.writableEnded) response.end(text)
    }
    const deadline = setTimeout(() => answer(504, 'request timeout'), timeoutMs)
    underWay++
    clearTimeout(idleTimer)
    response.once('close', () => {
      clearTimeout(deadline)
      hangUp.abort()
      if (--underWay === 0) idleTimer = setTimeout(scaleToZero, idleMs).unref()
    })
    const fail = (error: unknown): void => answer(502, `${messageOf(error)}\n`)
    scaleFromZero().then(({ url }) => {
      const options = { method: incoming.method, path: incoming.url, headers: incoming.headers, signal: hangUp.signal }
      const upstream = request(url, options, (reply) => {
        reply.on('error', fail).pipe(response.writeHead(reply.statusCode ?? 502, reply.headers))
      })
      incoming.pipe(upstream.on('error', fail))
    }, fail)
  }

  const server = createServer(handle)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    get program() {
      return program
    },
    get coldStarts() {
      return coldStarts
    },
    async stop() {
      server.close().closeAllConnections()
      clearTimeout(idleTimer)
      await scaleToZero()
    },
  }
}
