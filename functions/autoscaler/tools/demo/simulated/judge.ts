import { broken } from '../promises.ts'
import { CHEAP, EXPENSIVE } from './fleet.ts'

/** The ready replicas of the two variants at one moment. */
export interface Count {
  readonly cheap: number
  readonly expensive: number
}

/** What is missing from the story that the demo promises. Empty when all of it happened. */
export function judge(history: readonly Count[]): string[] {
  const steps = history.slice(1).map((after, index) => ({ before: history[index] ?? after, after }))
  const firstStep = (side: keyof Count, direction: 1 | -1): (typeof steps)[number] | undefined =>
    steps.find(({ before, after }) => Math.sign(after[side] - before[side]) === direction)
  const [expensiveUp, cheapDown] = [firstStep('expensive', 1), firstStep('cheap', -1)]
  const last = history.at(-1)
  return broken([
    [firstStep('cheap', 1), 'the cheap variant never grew'],
    [expensiveUp, 'the expensive variant never grew'],
    [
      !expensiveUp || expensiveUp.before.cheap === CHEAP.max,
      'the expensive variant grew before the cheap one was full',
    ],
    [
      !cheapDown || cheapDown.before.expensive === EXPENSIVE.min,
      'the cheap variant shrank before the expensive one was at its minimum',
    ],
    [last?.cheap === CHEAP.min && last.expensive === EXPENSIVE.min, 'the variants did not return to their minimum'],
  ])
}
