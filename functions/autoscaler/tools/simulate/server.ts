import type { Request } from './load.ts'

/** One replica's speed and room. */
export interface Hardware {
  /** An iteration of an empty batch, which is mostly reading the weights. */
  readonly iterationMs: number
  readonly prefillMsPerToken: number
  /** Added to an iteration for each token in the KV cache. */
  readonly attentionMsPerToken: number
  readonly kvTokens: number
  readonly maxSequences: number
  readonly maxBatchedTokens: number
}

export interface Listener {
  firstToken(request: Request, at: number): void
  finished(request: Request, at: number): void
}

/** Running totals, as vLLM's counters and histograms keep them. */
export const NO_TOTALS = {
  started: 0,
  ttft: 0,
  finished: 0,
  prompt: 0,
  output: 0,
  arrived: 0,
  tokens: 0,
  tokenSeconds: 0,
}

/** A model of one vLLM server: continuous batching, chunked prefill, and a first-come queue in front of its KV cache. */
export class Server {
  readonly totals = { ...NO_TOTALS }
  readonly #hardware: Hardware
  readonly #listener: Listener | undefined
  /** Requests before `#head` have left. Removing each would make a long queue quadratic. */
  #queue: Request[] = []
  #head = 0
  readonly #prefilling: { readonly request: Request; left: number }[] = []
  /** The one that ends first is last. */
  readonly #decoding: { readonly request: Request; readonly endsAt: number }[] = []
  #iterations = 0
  #clock = 0
  #heldTokens = 0

  constructor(hardware: Hardware, listener?: Listener) {
    this.#hardware = hardware
    this.#listener = listener
  }

  get waiting(): number {
    return this.#queue.length - this.#head
  }

  get running(): number {
    return this.#prefilling.length + this.#decoding.length
  }

  get kv(): number {
    return Math.min(1, this.#heldTokens / this.#hardware.kvTokens)
  }

  submit(request: Request): void {
    this.advance(request.at)
    this.totals.arrived++
    this.#queue.push(request)
    this.#admit()
  }

  /** Runs every iteration that begins before `until`. */
  advance(until: number): void {
    while (this.#clock < until && this.running > 0) {
      this.#iterate(until)
      this.#admit()
    }
    if (this.#clock < until) this.#clock = until
  }

  #admit(): void {
    const { kvTokens, maxSequences } = this.#hardware
    while (this.waiting > 0 && this.running < maxSequences) {
      const request = this.#queue[this.#head]
      // A request that is larger than the whole cache runs alone.
      if (!request || (this.running > 0 && this.#heldTokens + request.prompt + request.output > kvTokens)) break
      this.#head++
      this.#heldTokens += request.prompt + request.output
      this.#prefilling.push({ request, left: request.prompt })
    }
    if (this.#head > 1024 && this.#head > this.waiting) {
      this.#queue = this.#queue.slice(this.#head)
      this.#head = 0
    }
  }

  #iterate(until: number): void {
    const { iterationMs, prefillMsPerToken, attentionMsPerToken, maxBatchedTokens } = this.#hardware
    const batch = this.#decoding.length
    let prefilled = 0
    for (const entry of this.#prefilling) {
      const chunk = Math.min(entry.left, maxBatchedTokens - prefilled)
      entry.left -= chunk
      prefilled += chunk
      if (prefilled === maxBatchedTokens) break
    }
    const seconds =
      (iterationMs + attentionMsPerToken * this.#heldTokens + prefillMsPerToken * (prefilled + batch)) / 1000
    // Iterations that only decode are all alike until a request ends, so they are taken together.
    const next = this.#prefilling.length === 0 ? this.#decoding[batch - 1] : undefined
    const count = next ? Math.min(next.endsAt - this.#iterations, Math.ceil((until - this.#clock) / seconds)) : 1
    this.#iterations += count
    this.#clock += count * seconds
    this.totals.tokens += count * batch
    this.totals.tokenSeconds += count * batch * seconds
    for (let first = this.#prefilling[0]; first?.left === 0; first = this.#prefilling[0]) {
      this.#prefilling.shift()
      this.#beginDecoding(first.request)
    }
    for (let last = this.#decoding.at(-1); last && last.endsAt <= this.#iterations; last = this.#decoding.at(-1)) {
      this.#decoding.pop()
      this.#finish(last.request)
    }
  }

  #beginDecoding(request: Request): void {
    this.totals.started++
    this.totals.ttft += this.#clock - request.at
    this.#listener?.firstToken(request, this.#clock)
    const decoding = this.#decoding
    const entry = { request, endsAt: this.#iterations + request.output - 1 }
    let index = decoding.length
    for (; index > 0; index--) {
      const before = decoding[index - 1]
      if (!before || before.endsAt >= entry.endsAt) break
      decoding[index] = before
    }
    decoding[index] = entry
  }

  #finish(request: Request): void {
    this.#heldTokens -= request.prompt + request.output
    this.totals.finished++
    this.totals.prompt += request.prompt
    this.totals.output += request.output
    this.#listener?.finished(request, this.#clock)
  }
}
