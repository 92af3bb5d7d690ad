import { broken } from '../promises.ts'
import type { Traffic } from './clients.ts'

export interface Course {
  /** The ready replicas, once for each time that they changed. */
  readonly history: readonly number[]
  /** The most requests that Prometheus saw waiting. */
  readonly longestQueue: number
  readonly traffic: Traffic
}

export const LEAST_PEAK = 3

/** What is missing from the course that the demo promises. Empty when all of it happened. */
export function judge({ history, longestQueue, traffic: { tokens, failures } }: Course): string[] {
  return broken([
    [tokens > 0, 'no token was streamed'],
    [failures.length === 0, `${failures.length} of the requests failed, the first because ${failures[0]}`],
    [longestQueue > 0, 'Prometheus saw no request wait'],
    [history[0] === 1, 'the Deployment did not start with 1 replica'],
    [Math.max(...history) >= LEAST_PEAK, `the Deployment did not grow to ${LEAST_PEAK} replicas`],
    [history.at(-1) === 1, 'the Deployment did not return to 1 replica'],
  ])
}
