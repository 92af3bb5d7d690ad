import { type Ending, Outcome, PermanentError } from '../../api/outcome.ts'

type Verb = 'ready' | 'wait' | 'done' | 'idle'

/** The outcomes that one run has made. One does nothing until it is returned, and a `return` is easy to forget. */
export class Outcomes {
  readonly #made = new Map<unknown, Verb>()

  make(verb: Verb, ending?: Ending): Outcome {
    const outcome = new Outcome(ending)
    // A bare `c.done()` asks for what returning nothing does.
    if (ending) this.#made.set(outcome, verb)
    return outcome
  }

  /** Throws if an outcome was lost. Going on past a `c.wait` would prune children, or remove a finalizer. */
  endingOf(returned: unknown): Ending {
    const verbs = [...this.#made.values()]
    const isWaitLost = verbs.includes('wait') && this.#made.get(returned) !== 'wait'
    const lost = isWaitLost ? 'wait' : returned instanceof Outcome ? undefined : verbs[0]
    if (!lost) return Outcome.endingOf(returned)
    throw new PermanentError(
      'OutcomeNotReturned',
      `c.${lost}(…) was called and not returned: write return c.${lost}(…)`,
    )
  }
}
