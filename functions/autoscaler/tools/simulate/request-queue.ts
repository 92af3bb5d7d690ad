import type { Request } from './load.ts'

const CHUNK = 3 * 256

/** First come, first served. It keeps numbers and no objects, as a fleet that is too small queues millions. */
export class RequestQueue {
  length = 0
  readonly #chunks: Float64Array[] = []
  #read = 0
  #written = CHUNK

  push({ at, prompt, output }: Request): void {
    let chunk = this.#chunks.at(-1)
    if (!chunk || this.#written === CHUNK) {
      chunk = new Float64Array(CHUNK)
      this.#chunks.push(chunk)
      this.#written = 0
    }
    chunk[this.#written++] = at
    chunk[this.#written++] = prompt
    chunk[this.#written++] = output
    this.length++
  }

  /** These two are of the first request, which must exist. */
  get nextAt(): number {
    return this.#chunks[0]?.[this.#read] ?? 0
  }

  get nextPrompt(): number {
    return this.#chunks[0]?.[this.#read + 1] ?? 0
  }

  shift(): Request {
    const chunk = this.#chunks[0]
    if (!chunk || this.length === 0) throw new RangeError('the queue is empty')
    const request = { at: chunk[this.#read++] ?? 0, prompt: chunk[this.#read++] ?? 0, output: chunk[this.#read++] ?? 0 }
    if (--this.length === 0) this.#read = this.#written = 0
    else if (this.#read === CHUNK) {
      this.#chunks.shift()
      this.#read = 0
    }
    return request
  }
}
