import type { Buckets } from '../../model/histogram.ts'
import type { Request } from './load.ts'
import type { Listener } from './server.ts'

/** vLLM's bounds. An objective of 2 s falls inside a bucket, so a policy has to estimate its misses, as in a cluster. */
export const FIRST_TOKEN_BOUNDS = [
  0.02, 0.04, 0.06, 0.08, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10, 20, 40, 80, 160, 640,
]
export const PER_TOKEN_BOUNDS = [0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75, 1, 2.5]

/** The mean time between a request's tokens. */
export function secondsPerToken({ output }: Request, finishedAt: number, firstTokenAt: number): number {
  return (finishedAt - firstTokenAt) / Math.max(1, output - 1)
}

/** Keeps one server's histograms, and passes each event on. */
export class Exporter implements Listener {
  /** By bucket, and not cumulative. */
  readonly firstTokens: number[] = [...FIRST_TOKEN_BOUNDS.map(() => 0), 0]
  readonly perToken: number[] = [...PER_TOKEN_BOUNDS.map(() => 0), 0]
  readonly #next: Listener

  constructor(next: Listener) {
    this.#next = next
  }

  firstToken(request: Request, at: number): void {
    count(this.firstTokens, FIRST_TOKEN_BOUNDS, at - request.at)
    this.#next.firstToken(request, at)
  }

  finished(request: Request, at: number, firstTokenAt: number): void {
    count(this.perToken, PER_TOKEN_BOUNDS, secondsPerToken(request, at, firstTokenAt))
    this.#next.finished(request, at, firstTokenAt)
  }
}

function count(counts: number[], bounds: readonly number[], seconds: number): void {
  let index = 0
  while (index < bounds.length && seconds > (bounds[index] ?? 0)) index++
  counts[index] = (counts[index] ?? 0) + 1
}

/** What was counted between two scrapes, times a factor. */
export function bucketsBetween(
  before: readonly number[],
  after: readonly number[],
  bounds: readonly number[],
  factor: number,
): Buckets {
  let total = 0
  return after.map((counted, index) => {
    total += counted - (before[index] ?? 0)
    return [bounds[index] ?? Number.POSITIVE_INFINITY, total * factor]
  })
}
