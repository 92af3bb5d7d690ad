import { once } from 'node:events'
import { constants, getPriority, setPriority } from 'node:os'
import { messageOf } from 'ebbtide'
import type { Sandbox } from 'ebbtide/testing'
import type { Container } from 'ebbtide/types/core/v1'
import type { Router } from './router.ts'

type Server = Awaited<ReturnType<Sandbox['server']>>

/** Added to this process's own, as only root may go below that. */
const NICENESS = 10

/** A real llama-server for each Pod, in the router for as long as the Pod exists. */
export class LlamaServers {
  /** Set once a server has failed to start, or has ended before its Pod. */
  failure: string | undefined
  readonly #program: string
  readonly #router: Router

  /** @param program The path of llama-server, which takes the place of the container's image. */
  constructor(program: string, router: Router) {
    this.#program = program
    this.#router = router
  }

  /** Runs the container until `stopped`. Resolves with its port when it is ready. */
  async start(sandbox: Sandbox, container: Container, stopped: AbortSignal): Promise<number> {
    const { args = [], env = [], readinessProbe } = container
    const variables = Object.fromEntries(env.map(({ name, value = '' }) => [name, value]))
    try {
      const server = await sandbox.server({
        command: this.#program,
        args,
        // The Pods share one address, so the port is the one thing that their spec cannot give.
        env: (port) => ({ ...variables, LLAMA_ARG_PORT: String(port) }),
        readinessPath: readinessProbe?.httpGet?.path ?? '/',
      })
      // Busy servers would take every core, and the control plane must come first.
      if (server.pid) setPriority(server.pid, Math.min(getPriority() + NICENESS, constants.priority.PRIORITY_LOW))
      void this.#serve(server, stopped)
      return server.port
    } catch (error) {
      this.failure ??= messageOf(error)
      throw error
    }
  }

  async #serve(server: Server, stopped: AbortSignal): Promise<void> {
    this.#router.add(server.port)
    void server.exited.then((status) => {
      if (!stopped.aborted) this.failure ??= `${server.name} ended (${status}):\n${server.tail(10)}`
    })
    if (!stopped.aborted) await once(stopped, 'abort')
    // As in a Pod's grace period, so that shrinking fails no request.
    await this.#router.drain(server.port)
    await server.stop()
  }
}
