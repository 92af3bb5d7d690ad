/** A message may quote a tenant's text, which must not make a status or a shared document too large to store. */
const LONGEST_WORDING = 2000

/** A code and its figures. Logic reads only those; the English message is made when it is shown. */
export class Reason {
  readonly code: string
  readonly figures: object
  readonly #describe: () => string

  constructor(code: string, figures: object, describe: () => string) {
    this.code = code
    this.figures = figures
    this.#describe = describe
  }

  /** In English, for a condition, an Event, the log or `explain`. */
  describe(): string {
    const words = this.#describe()
    return words.length > LONGEST_WORDING ? `${words.slice(0, LONGEST_WORDING)}...` : words
  }
}

type Wordings = Readonly<Record<string, (figures: never) => string>>
export type Reasons<W extends Wordings> = { readonly [Code in keyof W]: (...figures: Parameters<W[Code]>) => Reason }

/**
 * Turns a table of codes and their wordings into constructors. A wording should hold no figure that moves with the
 * load, or the status that shows it would be rewritten in every cycle.
 *
 * @example
 * const because = reasons({ QueueTooLong: ({ limit }: { limit: number }) => `Over ${limit} requests wait` })
 * because.QueueTooLong({ limit: 5 })
 */
export function reasons<W extends Wordings>(wordings: W): Reasons<W> {
  const constructors = Object.entries(wordings).map(([code, word]) => [
    code,
    (figures: object = {}): Reason => new Reason(code, figures, () => word(figures as never)),
  ])
  return Object.fromEntries(constructors)
}
