/*
 * Fake model servers that share nothing with the simulator's. Each has a fixed number of slots, a request's times are
 * drawn at random and do not grow with the batch, and there is no iteration, KV cache or preemption.
 */
import { normalFrom, seeded } from '../../../functions/autoscaler/tools/simulate/random.ts'

export const SLOTS = 16

const BOUNDS = {
  sglang: [0.1, 0.2, 0.4, 0.6, 0.8, 1, 2, 4, 6, 8, 10, 20, 40],
  vllm: [0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10, 20, 40],
}

/** The load wanders about a slow wave, and prompts are half as long again from the second hour. */
export function traffic(minutes, seed) {
  const random = seeded(seed)
  const around = (median, spread) => median * Math.exp(spread * normalFrom(random))
  const requests = []
  for (let [second, drift] = [0, 0]; second < 60 * minutes; second++) {
    drift += -drift / 120 + 0.12 * Math.sqrt(2 / 120) * normalFrom(random)
    const rate = (10 - 6 * Math.cos((2 * Math.PI * second) / 10_800)) * Math.exp(drift)
    for (let at = -Math.log(random()) / rate; at < 1; at += -Math.log(random()) / rate) {
      const [prompt, output] = [around(second < 3600 ? 600 : 900, 0.5), around(200, 0.6)].map(Math.ceil)
      const [prefill, perToken] = [around(prompt / 2500, 0.2), around(0.03, 0.1)]
      requests.push({ at: second + at, prompt, output, prefill, perToken })
    }
  }
  return requests
}

class Tally {
  sum = 0
  count = 0

  constructor(bounds = []) {
    this.buckets = [...bounds, Number.POSITIVE_INFINITY].map((upTo) => ({ upTo, count: 0 }))
  }

  add(value, times = 1) {
    this.sum += value * times
    this.count += times
    for (const bucket of this.buckets) if (value <= bucket.upTo) bucket.count += times
  }

  series(name, labels = {}) {
    const le = ({ upTo }) => (Number.isFinite(upTo) ? upTo : '+Inf')
    return [
      [`${name}_sum`, this.sum, labels],
      [`${name}_count`, this.count, labels],
      ...this.buckets.map((bucket) => [`${name}_bucket`, bucket.count, { ...labels, le: le(bucket) }]),
    ]
  }
}

export class SlotServer {
  freeAt = Array(SLOTS).fill(0)
  inFlight = []
  prompts = new Tally()
  outputs = new Tally()
  started = new Tally()
  perToken = new Tally([0.01, 0.025, 0.05, 0.1])

  constructor(name, kind, readyAt) {
    Object.assign(this, { name, kind, readyAt, firstTokens: new Tally(BOUNDS[kind]) })
  }

  /** Returns the request's time to its first token. */
  submit(request) {
    const start = Math.max(request.at, Math.min(...this.freeAt))
    const [first, end] = [start + request.prefill, start + request.prefill + request.output * request.perToken]
    this.freeAt[this.freeAt.indexOf(Math.min(...this.freeAt))] = end
    this.inFlight.push({ ...request, start, first, end })
    return first - request.at
  }

  advance(now) {
    for (const each of this.inFlight) {
      if (each.first <= now && !each.hasStarted) {
        each.hasStarted = true
        this.firstTokens.add(each.first - each.at)
        this.started.add(each.prompt)
      }
      if (each.end > now) continue
      this.prompts.add(each.prompt)
      this.outputs.add(each.output)
      this.perToken.add(each.perToken, each.output)
    }
    this.inFlight = this.inFlight.filter(({ end }) => end > now)
  }

  /** Each as `[name, value, labels]`. */
  scrape(now) {
    const waiting = this.inFlight.filter(({ start }) => start > now).length
    const running = this.inFlight.length - waiting
    const streaming = { is_streaming: 'true' }
    const series = {
      sglang: () => [
        ['sglang:num_queue_reqs', waiting],
        ['sglang:num_running_reqs', running],
        ['sglang:token_usage', (0.6 * running) / SLOTS],
        ['sglang:num_requests_total', this.outputs.count, streaming],
        ['sglang:prompt_tokens_total', this.prompts.sum, streaming],
        ['sglang:generation_tokens_total', this.outputs.sum, streaming],
        ...this.firstTokens.series('sglang:time_to_first_token_seconds', streaming),
        ...this.perToken.series('sglang:inter_token_latency_seconds'),
      ],
      vllm: () => [
        ['vllm:num_requests_waiting', waiting],
        ['vllm:num_requests_running', running],
        ['vllm:kv_cache_usage_perc', (0.6 * running) / SLOTS],
        ['vllm:request_success_total', this.outputs.count, { finished_reason: 'stop' }],
        ['vllm:prompt_tokens_total', this.started.sum],
        ...this.prompts.series('vllm:request_prompt_tokens'),
        ...this.outputs.series('vllm:request_generation_tokens'),
        ...this.firstTokens.series('vllm:time_to_first_token_seconds'),
        ...this.perToken.series('vllm:inter_token_latency_seconds'),
      ],
      tgi: () => [
        ['tgi_queue_size', waiting],
        ['tgi_batch_current_size', running],
        ['tgi_request_success', this.outputs.count],
        ...this.prompts.series('tgi_request_input_length'),
        ...this.outputs.series('tgi_request_generated_tokens'),
        ...this.perToken.series('tgi_request_mean_time_per_token_duration'),
      ],
    }
    return series[this.kind]()
  }
}

/** Serves the requests, each on the less busy of two replicas. `each15s` may resize `replicas`. */
export async function serveOnSlots(requests, replicas, goalSeconds, each15s = async (_now) => {}) {
  const random = seeded(1)
  let [next, missed, replicaSeconds] = [0, 0, 0]
  for (let now = 0; next < requests.length; now++) {
    for (const each of replicas) each.advance(now)
    if (now % 15 === 0) await each15s(now)
    const ready = replicas.filter(({ readyAt }) => readyAt <= now)
    for (; requests[next]?.at < now + 1; next++) {
      const [a, b] = [0, 1].map(() => ready[Math.floor(random() * ready.length)])
      if ((a.inFlight.length <= b.inFlight.length ? a : b).submit(requests[next]) > goalSeconds) missed++
    }
    replicaSeconds += replicas.length
  }
  return { missedSloShare: missed / requests.length, gpuHours: replicaSeconds / 3600 }
}
