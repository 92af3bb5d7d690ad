import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import { promString } from 'ebbtide/prometheus'
import { GPUS } from '../../simulate/gpus.ts'
import { Server } from '../../simulate/server.ts'
import { MODEL, MODEL_LOAD_MS, REQUEST, type SimulatedVariant, SPEED } from './fleet.ts'

/** Simulated vLLM servers. Each runs the simulator's model of a server on its share of the load, and exports its gauges. */
export class SimulatedServers {
  /** Requests in flight over all of them. */
  load = 0
  readonly #serving = new Set<{ readonly capacity: number }>()

  /** Loads the model, then serves metrics until `stopped`. Returns its port on 127.0.0.1. */
  async start({ capacity, gpu }: SimulatedVariant, stopped: AbortSignal): Promise<number> {
    await delay(MODEL_LOAD_MS, undefined, { signal: stopped })
    const self = { capacity }
    const kvTokens = capacity * (REQUEST.prompt + REQUEST.output)
    // Requests arrive together, at each scrape. Only those that find no memory are to wait.
    const model = new Server({ ...GPUS[gpu], kvTokens, maxBatchedTokens: kvTokens })
    const server = createServer((_request, response) => response.end(this.#metrics(model, capacity)))
    this.#serving.add(self)
    stopped.addEventListener('abort', () => {
      this.#serving.delete(self)
      server.close().closeAllConnections()
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    return (server.address() as AddressInfo).port
  }

  /** The router shares load by capacity. What does not fit in a server's KV cache waits. */
  #metrics(model: Server, capacity: number): string {
    const total = [...this.#serving].reduce((sum, server) => sum + server.capacity, 0)
    const assigned = Math.round((this.load * capacity) / total)
    const at = (SPEED * performance.now()) / 1000
    model.advance(at)
    // Clients replace each request that has ended.
    while (model.running + model.waiting < assigned) model.submit({ ...REQUEST, at })
    const values = {
      'vllm:kv_cache_usage_perc': model.kv,
      'vllm:num_requests_running': model.running,
      'vllm:num_requests_waiting': model.waiting,
    }
    return Object.entries(values)
      .map(([name, value]) => `# TYPE ${name} gauge\n${name}{engine="0",model_name=${promString(MODEL)}} ${value}\n`)
      .join('')
  }
}
