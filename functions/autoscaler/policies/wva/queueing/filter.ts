import type { Sample } from '../../../model/sample.ts'
import { type Parameters, performanceAt, rateRange } from './model.ts'

/* An extended Kalman filter that fits the three parameters to the two latencies that a replica reports. */

type Triple<T = number> = [T, T, T]
type Pair<T = number> = [T, T]
type Axis = 0 | 1 | 2
type Observation = Pick<Sample, 'arrival' | 'avgIn' | 'avgOut' | 'ttft' | 'itl'>

export interface Estimate {
  readonly x: Parameters
  /** The covariance of `x`. */
  readonly p: Triple<Triple>
}

/** What stays the same through one cycle's steps. */
interface Setup {
  readonly maxBatch: number
  readonly processNoise: Triple
  readonly measurementNoise: Pair
  bound(x: Parameters): Parameters
}

const FALLBACK: Parameters = [5, 0.05, 0.00005]
const DRIFT = 0.05
/** Latencies are taken to be within 5 %, 19 times in 20. */
const MEASUREMENT_ERROR = 0.05 / 1.96
/** The 97.5th percentile of chi-squared with two degrees of freedom. */
const OUTLIER = 7.378

const triple = <T>(of: (axis: Axis) => T): Triple<T> => [of(0), of(1), of(2)]
const dot = (a: Triple, b: Triple): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
const varianceOf = (x: Parameters): Triple => triple((axis) => (DRIFT * x[axis]) ** 2)
const latenciesOf = ({ ttft, itl }: Observation): Pair => [ttft * 1000, itl * 1000]

/** Takes one step for each complete sample. `undefined` when there is nothing to learn from. */
export function tune(
  stored: Estimate | undefined,
  samples: readonly Observation[],
  maxBatch: number,
): Estimate | undefined {
  const complete = samples.filter(
    ({ arrival, avgIn, avgOut, ttft, itl }) => Math.min(arrival, avgIn, avgOut, ttft, itl) > 0,
  )
  const [first] = complete
  if (!first) return undefined
  const guess = stored ? undefined : guessFrom(first)
  const centre = guess ?? FALLBACK
  const bound = (x: Parameters): Parameters =>
    triple((axis) => Math.min(Math.max(x[axis], 0.01 * centre[axis]), 100 * centre[axis]))
  const x = bound(stored?.x ?? centre)
  if (!predict(x, first, maxBatch)) return undefined
  const processNoise = varianceOf(x)
  const [ttft, itl] = latenciesOf(first)
  const measurementNoise: Pair = [(MEASUREMENT_ERROR * ttft) ** 2, (MEASUREMENT_ERROR * itl) ** 2]
  const p = stored?.p ?? triple((row) => triple((column) => (row === column ? processNoise[row] : 0)))
  const setup = { maxBatch, processNoise, measurementNoise, bound }
  return complete.reduce<Estimate>((estimate, sample) => step(estimate, sample, setup) ?? estimate, { x, p })
}

/** Solves for a server that is nearly idle. */
function guessFrom(sample: Observation): Parameters | undefined {
  const [ttft, itl] = latenciesOf(sample)
  const alpha = 0.9 * itl
  const perToken = (ttft - alpha) / sample.avgIn
  const gamma = (itl - alpha - perToken) / (sample.avgIn + (sample.avgOut + 1) / 2 - 1)
  const guess: Parameters = [alpha, perToken - gamma, gamma]
  return guess.every((value) => value > 0 && Number.isFinite(value)) ? guess : undefined
}

function predict(parameters: Parameters, { arrival, avgIn, avgOut }: Observation, maxBatch: number): Pair | undefined {
  const server = { parameters, avgIn, avgOut, maxBatch, maxQueue: 10 * maxBatch }
  const rate = arrival / 1000
  if (rate > rateRange(server)[1]) return undefined
  const { untilPrefilled, itl } = performanceAt(server, rate)
  return [untilPrefilled, itl]
}

/** `undefined` for an outlier, or a rate that the model cannot serve. */
function step({ x, p: earlier }: Estimate, sample: Observation, setup: Setup): Estimate | undefined {
  const { maxBatch, processNoise, measurementNoise, bound } = setup
  // A prediction that cannot be made is NaN, which the outlier test below refuses.
  const at = (point: Parameters): Pair => predict(point, sample, maxBatch) ?? [Number.NaN, Number.NaN]
  const slopes = triple((axis): Pair => {
    const delta = 0.01 * x[axis]
    const nudged = (by: number): Pair => at(triple((other) => x[other] + (other === axis ? by : 0)))
    const [above, below] = [nudged(delta), nudged(-delta)]
    return [(above[0] - below[0]) / (2 * delta), (above[1] - below[1]) / (2 * delta)]
  })
  const [h0, h1] = [triple((axis) => slopes[axis][0]), triple((axis) => slopes[axis][1])]
  const p = triple((row) => triple((column) => earlier[row][column] + (row === column ? processNoise[row] : 0)))
  const [ph0, ph1] = [triple((row) => dot(p[row], h0)), triple((row) => dot(p[row], h1))]

  // The covariance of the surprise is [[a, b], [c, d]]; `divide` multiplies a row by its inverse.
  const [a, b] = [dot(h0, ph0) + measurementNoise[0], dot(h0, ph1)]
  const [c, d] = [dot(h1, ph0), dot(h1, ph1) + measurementNoise[1]]
  const determinant = a * d - b * c
  const divide = ([u, v]: Pair): Pair => [(u * d - v * c) / determinant, (v * a - u * b) / determinant]
  const [observed, predicted] = [latenciesOf(sample), at(x)]
  const surprise: Pair = [observed[0] - predicted[0], observed[1] - predicted[1]]
  const timesSurprise = ([u, v]: Pair): number => u * surprise[0] + v * surprise[1]
  if (!(timesSurprise(divide(surprise)) < OUTLIER)) return undefined

  const gain = triple((row) => divide([ph0[row], ph1[row]]))
  const kept = triple((row) =>
    triple((axis) => Number(row === axis) - gain[row][0] * h0[axis] - gain[row][1] * h1[axis]),
  )
  const next = {
    x: bound(triple((row) => x[row] + timesSurprise(gain[row]))),
    p: triple((row) =>
      triple((column) =>
        dot(
          kept[row],
          triple((axis) => p[axis][column]),
        ),
      ),
    ),
  }
  return [...next.x, ...next.p.flat()].every(Number.isFinite) ? next : undefined
}
