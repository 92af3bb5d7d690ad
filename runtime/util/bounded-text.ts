import { StringDecoder } from 'node:string_decoder'

/** Keeps the start of a stream of UTF-8. */
export class BoundedText {
  readonly #chunks: Buffer[] = []
  #room: number

  constructor(limitBytes: number) {
    this.#room = limitBytes
  }

  get isTruncated(): boolean {
    return this.#room < 0
  }

  add(chunk: Uint8Array): void {
    // A copy, as a view would hold on to all that it was cut from.
    if (this.#room > 0) this.#chunks.push(Buffer.from(chunk.subarray(0, this.#room)))
    this.#room -= chunk.length
  }

  /** Without the part of a character that the limit cut through. */
  text(): string {
    const bytes = Buffer.concat(this.#chunks)
    return this.isTruncated ? new StringDecoder().write(bytes) : bytes.toString()
  }
}
