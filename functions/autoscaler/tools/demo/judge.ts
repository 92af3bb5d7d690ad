import { CHEAP, DEAR } from './scenario.ts'

/** The ready replicas of the two variants at one moment. */
export interface Count {
  readonly cheap: number
  readonly dear: number
}

/** What is missing from the story that the demo promises. Empty when all of it happened. */
export function judge(history: readonly Count[]): string[] {
  const steps = history.slice(1).map((after, index) => ({ before: history[index] ?? after, after }))
  const firstStep = (side: keyof Count, direction: 1 | -1): (typeof steps)[number] | undefined =>
    steps.find(({ before, after }) => Math.sign(after[side] - before[side]) === direction)
  const [dearUp, cheapDown] = [firstStep('dear', 1), firstStep('cheap', -1)]
  const last = history.at(-1)
  const promises: [kept: unknown, otherwise: string][] = [
    [firstStep('cheap', 1), 'the cheap variant never grew'],
    [dearUp, 'the dear variant never grew'],
    [!dearUp || dearUp.before.cheap === CHEAP.max, 'the dear variant grew before the cheap one was full'],
    [
      !cheapDown || cheapDown.before.dear === DEAR.min,
      'the cheap variant shrank before the dear one was at its minimum',
    ],
    [last?.cheap === CHEAP.min && last.dear === DEAR.min, 'the variants did not return to their minimum'],
  ]
  return promises.filter(([kept]) => !kept).map(([, otherwise]) => otherwise)
}
