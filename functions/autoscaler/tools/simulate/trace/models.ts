import type { Entry } from './row-reader.ts'
import { listed, quoted } from './table.ts'

const MOST_REMEMBERED = 1000

/** Picks one model's rows, and notices when there are several to pick from. */
export class ModelFilter {
  readonly #wanted: string | undefined
  readonly #seen = new Set<string>()
  #last = ''
  others = 0

  constructor(wanted: string | undefined) {
    this.#wanted = wanted
  }

  get name(): string | undefined {
    return this.#wanted ?? [...this.#seen][0]
  }

  takes({ model, isRejected }: Entry): boolean {
    // A rejected request may have asked for a model that does not exist.
    if (model !== this.#last && model !== '' && (!isRejected || model === this.#wanted)) {
      if (this.#seen.size < MOST_REMEMBERED || model === this.#wanted) this.#seen.add(model)
      this.#last = model
    }
    if (this.#wanted === undefined || model === this.#wanted) return true
    this.others++
    return false
  }

  checkOnlyOne(): void {
    if (this.#wanted === undefined && this.#seen.size > 1)
      throw new Error(
        `it has several models, such as ${listed([...this.#seen])}: choose one with --model, or give --all-models`,
      )
  }

  checkFound(): void {
    if (this.#wanted !== undefined && !this.#seen.has(this.#wanted))
      throw new Error(`--model is ${quoted(this.#wanted)}, but its models are ${listed([...this.#seen]) || 'unnamed'}`)
  }
}
