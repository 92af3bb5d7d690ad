import type { Request } from './load.ts'
import { RequestQueue } from './request-queue.ts'

/** One replica's speed and room. */
export interface Hardware {
  /** An iteration of an empty batch, which is mostly reading the weights. */
  readonly iterationMs: number
  readonly prefillMsPerToken: number
  /** Added to an iteration for each request that generates a token in it. */
  readonly decodeMsPerToken: number
  /** Added to an iteration for each token in the KV cache. */
  readonly attentionMsPerToken: number
  readonly kvTokens: number
  readonly maxSequences: number
  readonly maxBatchedTokens: number
  /** The share of each prompt that is found in the prefix cache. It takes memory, and no time. */
  readonly prefixHitRate?: number | undefined
}

export interface Listener {
  firstToken(request: Request, at: number): void
  finished(request: Request, at: number, firstTokenAt: number): void
}

/** Running totals, as vLLM's counters and histograms keep them. */
export const NO_TOTALS = {
  /** Requests that have had a first token, with the sums of their waits and of their prompts. */
  started: 0,
  ttft: 0,
  prefilled: 0,
  /** Requests that have ended, with the sums of their lengths. */
  finished: 0,
  prompt: 0,
  output: 0,
  arrived: 0,
  /** Tokens after a request's first, and the time between them. */
  tokens: 0,
  tokenSeconds: 0,
  preemptions: 0,
}

/** A request that has been admitted. */
interface Sequence {
  readonly request: Request
  /** The last one admitted is the first to be preempted. */
  order: number
  /** The tokens that it had generated when it was last admitted. */
  generated: number
  /** The tokens to compute before it decodes. */
  left: number
  /** The iteration of its last token, once it decodes. */
  endsAt: number
  firstTokenAt: number
}

/**
 * A model of one vLLM server: continuous batching, chunked prefill, and a first-come queue. A request's KV memory grows
 * with each token, and when that runs out the youngest request is preempted, to be computed again.
 */
export class Server {
  readonly totals = { ...NO_TOTALS }
  /** Prompt tokens that are queued or being computed. */
  pendingPrefill = 0
  readonly #hardware: Hardware
  readonly #listener: Listener | undefined
  readonly #queue = new RequestQueue()
  /** These go before the queue, the last first. */
  readonly #preempted: Sequence[] = []
  readonly #prefilling: Sequence[] = []
  /** The one that ends first is last. */
  readonly #decoding: Sequence[] = []
  #admitted = 0
  #iterations = 0
  #clock = 0
  #heldTokens = 0

  constructor(hardware: Hardware, listener?: Listener) {
    // A copy of one shape for every server, which keeps the hot loop fast.
    const { iterationMs, prefillMsPerToken, decodeMsPerToken, attentionMsPerToken } = hardware
    const { kvTokens, maxSequences, maxBatchedTokens, prefixHitRate = 0 } = hardware
    const speeds = { iterationMs, prefillMsPerToken, decodeMsPerToken, attentionMsPerToken }
    this.#hardware = { ...speeds, kvTokens, maxSequences, maxBatchedTokens, prefixHitRate }
    this.#listener = listener
  }

  /** As vLLM's gauge, it leaves out a request that only waits for the iteration under way to end. */
  get waiting(): number {
    return this.#queue.length + this.#preempted.length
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
    this.pendingPrefill += request.prompt
    this.#queue.push(request)
    this.#admit()
  }

  /** Runs every iteration that begins before `until`. */
  advance(until: number): void {
    while (this.#clock < until && this.running > 0) {
      if (this.#prefilling.length > 0) this.#prefill()
      else this.#decode(until)
      this.#retire()
      if (!this.#makeRoom()) this.#admit()
    }
    if (this.#clock < until) this.#clock = until
  }

  /** Drops the queued requests that arrived before a time. */
  abandon(before: number): Request[] {
    const dropped: Request[] = []
    while (this.#queue.length > 0 && this.#queue.nextAt < before) dropped.push(this.#queue.shift())
    for (const { prompt } of dropped) this.pendingPrefill -= prompt
    return dropped
  }

  /** Admits what the next iteration has tokens, memory and a place in the batch for. */
  #admit(): void {
    if (this.waiting === 0) return
    const { kvTokens, maxSequences, maxBatchedTokens, prefixHitRate = 0 } = this.#hardware
    let budget = maxBatchedTokens - this.#decoding.length
    for (const { left } of this.#prefilling) budget -= left
    while (this.waiting > 0 && budget > 0 && this.running < maxSequences) {
      const again = this.#preempted.at(-1)
      const tokens = again ? again.request.prompt + again.generated : this.#queue.nextPrompt
      // A request that is larger than the whole cache runs alone.
      if (this.running > 0 && this.#heldTokens + tokens + this.running >= kvTokens) break
      const sequence = this.#preempted.pop() ?? sequenceOf(this.#queue.shift())
      sequence.order = this.#admitted++
      sequence.left = Math.max(1, tokens - Math.floor(prefixHitRate * sequence.request.prompt))
      this.pendingPrefill -= tokens - sequence.left
      this.#heldTokens += tokens
      this.#prefilling.push(sequence)
      budget -= sequence.left
    }
  }

  /** One iteration, in which prompts get the tokens that decoding leaves. */
  #prefill(): void {
    const { prefillMsPerToken, maxBatchedTokens } = this.#hardware
    const budget = Math.max(1, maxBatchedTokens - this.#decoding.length)
    let computed = 0
    for (const sequence of this.#prefilling) {
      const chunk = Math.min(sequence.left, budget - computed)
      sequence.left -= chunk
      computed += chunk
    }
    this.pendingPrefill -= computed
    this.#pass(1, this.#decodeMs() + prefillMsPerToken * computed)
    for (let first = this.#prefilling[0]; first?.left === 0; first = this.#prefilling[0]) {
      this.#prefilling.shift()
      this.#beginDecoding(first)
    }
  }

  /** Iterations that only decode differ just by the growing cache, so they are taken together until something changes. */
  #decode(until: number): void {
    const { attentionMsPerToken, kvTokens } = this.#hardware
    const batch = this.#decoding.length
    const [firstMs, slowingMs] = [this.#decodeMs(), attentionMsPerToken * batch]
    const leftMs = 1000 * (until - this.#clock)
    const toEnd = (this.#decoding[batch - 1]?.endsAt ?? 0) - this.#iterations
    const toFull = batch > 1 ? Math.floor((kvTokens - this.#heldTokens) / batch) : toEnd
    const most = Math.min(toEnd, toFull)
    const count = Math.max(1, Math.min(most, Math.floor(leftMs / (firstMs + (slowingMs * most) / 2))))
    this.#pass(count, count * (firstMs + (slowingMs * (count - 1)) / 2))
  }

  #decodeMs(): number {
    const { iterationMs, decodeMsPerToken, attentionMsPerToken } = this.#hardware
    return iterationMs + attentionMsPerToken * this.#heldTokens + decodeMsPerToken * this.#decoding.length
  }

  #pass(iterations: number, ms: number): void {
    const batch = this.#decoding.length
    this.#iterations += iterations
    this.#clock += ms / 1000
    this.#heldTokens += iterations * batch
    this.totals.tokens += iterations * batch
    this.totals.tokenSeconds += (batch * ms) / 1000
  }

  #beginDecoding(sequence: Sequence): void {
    const { request, generated } = sequence
    if (generated === 0) {
      sequence.firstTokenAt = this.#clock
      this.totals.started++
      this.totals.ttft += this.#clock - request.at
      this.totals.prefilled += request.prompt
      this.#listener?.firstToken(request, this.#clock)
    }
    this.#heldTokens++
    sequence.endsAt = this.#iterations + lengthOf(request) - generated - 1
    const decoding = this.#decoding
    let index = decoding.length
    for (; index > 0; index--) {
      const before = decoding[index - 1]
      if (!before || before.endsAt >= sequence.endsAt) break
      decoding[index] = before
    }
    decoding[index] = sequence
  }

  #retire(): void {
    for (let last = this.#decoding.at(-1); last && last.endsAt <= this.#iterations; last = this.#decoding.at(-1)) {
      const { request, firstTokenAt } = last
      this.#decoding.pop()
      this.#heldTokens -= request.prompt + lengthOf(request)
      this.totals.finished++
      this.totals.prompt += request.prompt
      this.totals.output += request.output
      this.#listener?.finished(request, this.#clock, firstTokenAt)
    }
  }

  /** Preempts until each request that decodes has room for a token. Says whether it had to. */
  #makeRoom(): boolean {
    const before = this.totals.preemptions
    while (this.running > 1 && this.#heldTokens + this.#decoding.length > this.#hardware.kvTokens) {
      const sequence = this.#prefilling.pop() ?? this.#takeYoungest()
      const tokens = sequence.request.prompt + sequence.generated
      this.#heldTokens -= tokens
      this.pendingPrefill += tokens - sequence.left
      this.#preempted.push(sequence)
      this.totals.preemptions++
    }
    return this.totals.preemptions > before
  }

  #takeYoungest(): Sequence {
    const youngest = this.#decoding.reduce((a, b) => (a.order > b.order ? a : b))
    this.#decoding.splice(this.#decoding.indexOf(youngest), 1)
    youngest.generated = lengthOf(youngest.request) - (youngest.endsAt - this.#iterations)
    return youngest
  }
}

function sequenceOf(request: Request): Sequence {
  return { request, order: 0, generated: 0, left: 0, endsAt: 0, firstTokenAt: 0 }
}

/** A request with no output still has its prompt computed, which yields one token. */
function lengthOf({ output }: Request): number {
  return Math.max(1, output)
}
