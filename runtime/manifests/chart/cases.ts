import { messageOf, UsageError } from '../../util/errors.ts'

/** For each question that was asked, the template condition under which the answer holds. */
export type Answers = ReadonlyMap<string, string>

/** Picks one of several conditions, of which exactly one holds for any values, and gives what goes with it. */
export type Ask = <T>(options: readonly (readonly [condition: string, value: T])[]) => T

export interface Case<T = unknown> {
  readonly answers: Answers
  readonly value: T
}

export interface Exploration<T> {
  readonly cases: Case<T>[]
  /** The answers for which there is nothing to install, each with the reason. */
  readonly refusals: Case<string>[]
}

export function holds(ask: Ask, condition: string): boolean {
  return ask([
    [condition, true],
    [`(not ${condition})`, false],
  ])
}

/** For a set's own code, which throws whatever it likes to refuse its settings. */
export function refusing<T>(call: () => T): T {
  try {
    return call()
  } catch (error) {
    throw new UsageError(messageOf(error))
  }
}

const MOST_CASES = 100_000

/** Runs `make` once for each way to answer the questions that it asks. */
export function explore<T>(make: (ask: Ask) => T): Exploration<T> {
  const found: Exploration<T> = { cases: [], refusals: [] }
  const pending: Answers[] = [new Map()]
  for (let given = pending.shift(); given; given = pending.shift()) {
    if (found.cases.length + pending.length > MOST_CASES)
      throw new RangeError(
        `the set's selection reads too many switches for a chart: they make over ${MOST_CASES} cases`,
      )
    const answers = new Map(given)
    const ask: Ask = (options) => {
      const conditions = options.map(([condition]) => condition)
      const question = conditions.join()
      if (!answers.has(question)) {
        for (const other of conditions.slice(1)) pending.push(new Map(answers).set(question, other))
        answers.set(question, conditions[0] ?? '')
      }
      const chosen = options.find(([condition]) => condition === answers.get(question))
      if (!chosen) throw new TypeError('a question needs an option')
      return chosen[1]
    }
    try {
      found.cases.push({ answers, value: make(ask) })
    } catch (error) {
      if (!(error instanceof UsageError)) throw error
      found.refusals.push({ answers, value: messageOf(error) })
    }
  }
  return found
}

/** A short template condition that holds in each of the `wanted` cases, and in none of the `others`. */
export function conditionFor(wanted: readonly Case[], others: readonly Case[]): string {
  type Term = readonly (readonly [question: string, answer: string])[]
  const rulesOut = (term: Term, { answers }: Case): boolean =>
    term.some(([question, answer]) => (answers.get(question) ?? answer) !== answer)
  const covers = (term: Term, { answers }: Case): boolean =>
    term.every(([question, answer]) => answers.get(question) === answer)
  let terms: Term[] = []
  for (const each of wanted) {
    if (terms.some((term) => covers(term, each))) continue
    let term: Term = [...each.answers]
    for (const part of term) {
      const shorter = term.filter((kept) => kept !== part)
      if (others.every((other) => rulesOut(shorter, other))) term = shorter
    }
    terms.push(term)
  }
  for (const term of terms) {
    const rest = terms.filter((kept) => kept !== term)
    if (wanted.every((each) => rest.some((kept) => covers(kept, each)))) terms = rest
  }
  const joined = (operator: string, parts: string[]): string =>
    parts.length > 1 ? `(${operator} ${parts.join(' ')})` : (parts[0] ?? 'true')
  const conjunction = (term: Term): string =>
    joined(
      'and',
      term.map(([, answer]) => answer),
    )
  return joined('or', terms.map(conjunction))
}
