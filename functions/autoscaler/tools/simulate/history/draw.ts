import { emptyLoad, type Load } from '../load.ts'
import { seeded } from '../random.ts'
import { MOST_REQUESTS } from '../window.ts'
import type { History } from './gather.ts'
import type { Lengths, Side } from './lengths.ts'

/** Whether any replica was scraped in each step. */
export function scrapedSteps({ steps, workloads }: History): boolean[] {
  return Array.from({ length: steps.count }, (_, step) => workloads.some(({ pods }) => (pods[step] ?? 0) > 0))
}

/**
 * The whole requests that arrived in each step. Servers count a request when it ends, so under overload their rate is
 * the fleet's capacity, and the rest of the demand shows as a growing queue.
 */
export function arrivalsOf(history: History): number[] {
  const { finished, unfinished } = history
  const isScraped = scrapedSteps(history)
  let owed = 0
  return isScraped.map((isKnown, step) => {
    const growth = isKnown && isScraped[step - 1] ? (unfinished[step] ?? 0) - (unfinished[step - 1] ?? 0) : 0
    const due = owed + (finished[step] ?? 0) + growth
    const count = Math.max(0, Math.round(due))
    owed = due - count
    return count
  })
}

/** Each step's requests arrive at random within it, as a Poisson process with that count does. */
export function drawLoad(history: History, lengths: Readonly<Record<Side, Lengths>>, seed: number): Load {
  const { steps, periods } = history
  const arrivals = arrivalsOf(history)
  const total = arrivals.reduce((a, b) => a + b, 0)
  if (total > MOST_REQUESTS)
    throw new Error(`the history has ${total} requests: take at most ${MOST_REQUESTS} with --from and --to`)
  const [load, random] = [emptyLoad(total), seeded(seed)]
  let next = 0
  for (const [step, count] of arrivals.entries()) {
    const period = Math.min(periods.count - 1, Math.floor((step * steps.stepMs) / periods.stepMs))
    const start = next
    for (; next < start + count; next++) {
      load.at[next] = Math.floor((step + random()) * steps.stepMs)
      load.prompt[next] = lengths.prompt.draws[period]?.(random) ?? 1
      load.output[next] = lengths.output.draws[period]?.(random) ?? 1
    }
    load.at.subarray(start, next).sort()
  }
  const first = load.at[0] ?? 0
  for (let index = 0; index < total; index++) load.at[index] = ((load.at[index] ?? 0) - first) / 1000
  return load
}
