import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import { Exporter } from '../../simulate/exporter.ts'
import { type Listener, Server } from '../../simulate/server.ts'
import type { Expose } from '../scenario.ts'
import { expositionOf } from './exposition.ts'
import { FIRST_TOKEN_SECONDS, HARDWARE, MODEL_LOAD_MS, REQUEST } from './fleet.ts'

/** Simulated vLLM servers behind a router, in real time. They move on only when something looks at them. */
export class SimulatedServers {
  /** The requests that have had a first token, and those of them that had it in time. */
  readonly tally = { requests: 0, inTime: 0 }
  readonly #serving = new Set<Server>()
  readonly #listener: Listener = {
    firstToken: (request, at) => {
      this.tally.requests++
      if (at - request.at <= FIRST_TOKEN_SECONDS) this.tally.inTime++
    },
    finished() {},
  }
  #perSecond = 0
  #lastArrival = 0

  /** In requests a second, which arrive evenly. */
  setLoad(perSecond: number): void {
    const now = this.#catchUp()
    if (this.#perSecond === 0) this.#lastArrival = now
    this.#perSecond = perSecond
  }

  /** Resolves when it has loaded the model, and serves until `stopped`. */
  async start(stopped: AbortSignal, expose: Expose): Promise<void> {
    stopped.throwIfAborted()
    const exporter = new Exporter(this.#listener)
    const model = new Server(HARDWARE, exporter)
    const server = createServer((_request, response) => {
      model.advance(this.#catchUp())
      response.setHeader('content-type', 'text/plain; version=0.0.4').end(expositionOf(model, exporter))
    })
    stopped.addEventListener('abort', () => {
      this.#catchUp()
      this.#serving.delete(model)
      // As in a Pod's grace period.
      model.advance(Number.POSITIVE_INFINITY)
      server.close().closeAllConnections()
    })
    await once(server.listen(0, '127.0.0.1'), 'listening', { signal: stopped })
    // Prometheus takes up to 5 s to find a Pod. A real model takes far longer to load, so none serves unseen for cycles.
    await Promise.all([
      once(server, 'request', { signal: stopped }),
      delay(MODEL_LOAD_MS, undefined, { signal: stopped }),
      expose((server.address() as AddressInfo).port),
    ])
    this.#catchUp()
    if (!stopped.aborted) this.#serving.add(model)
  }

  /** Gives each request that has arrived by now to the server with the fewest, and returns the time. */
  #catchUp(): number {
    const now = performance.now() / 1000
    const inFlight = (server: Server): number => server.running + server.waiting
    for (let at = this.#lastArrival + 1 / this.#perSecond; at <= now; at += 1 / this.#perSecond) {
      this.#lastArrival = at
      for (const server of this.#serving) server.advance(at)
      const [emptiest] = [...this.#serving].sort((a, b) => inFlight(a) - inFlight(b))
      emptiest?.submit({ ...REQUEST, at })
    }
    return now
  }
}
