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
/** Alpha's least share of the time between tokens, in a first guess. */
const LEAST_FIXED_SHARE = 0.1
/** How far off each parameter's first guess may be, as a share of it. */
const FIRST_ERROR: Triple = [0.1, 0.2, 0.5]
/** How far the parameters may drift in one cycle. A faster filter follows the noise, and the replica count with it. */
const DRIFT = 0.002
/**
 * Standard errors, as shares of each latency. The time to first token is a mean of far fewer values, and depends on
 * which prefills happen to overlap.
 */
const TTFT_ERROR = 0.2
const ITL_ERROR = 0.025
/** The 97.5th percentile of chi-squared with two degrees of freedom. */
const OUTLIER = 7.378

const triple = <T>(of: (axis: Axis) => T): Triple<T> => [of(0), of(1), of(2)]
const dot = (a: Triple, b: Triple): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
const isComplete = ({ arrival, avgIn, avgOut, ttft, itl }: Observation): boolean =>
  Math.min(arrival, avgIn, avgOut, ttft, itl) > 0
const latenciesOf = ({ ttft, itl }: Observation): Pair => [ttft * 1000, itl * 1000]

/** Takes one step for each complete sample. `undefined` when there is nothing to learn from. */
export function tune(
  stored: Estimate | undefined,
  samples: readonly Observation[],
  maxBatch: number,
): Estimate | undefined {
  const complete = samples.filter(isComplete)
  // The model leaves out waiting for another request's prefill, so it best describes the replica that waited least.
  const [first] = complete.toSorted((a, b) => a.ttft / a.avgIn - b.ttft / b.avgIn)
  if (!first) return undefined
  const guess = stored ? undefined : guessFrom(first)
  const centre = guess ?? FALLBACK
  const bound = (x: Parameters): Parameters =>
    triple((axis) => Math.min(Math.max(x[axis], 0.01 * centre[axis]), 100 * centre[axis]))
  const x = bound(stored?.x ?? centre)
  if (!predict(x, first, maxBatch)) return undefined
  const processNoise = triple((axis) => (DRIFT * x[axis]) ** 2 / complete.length)
  const [ttft, itl] = latenciesOf(first)
  const measurementNoise: Pair = [(TTFT_ERROR * ttft) ** 2, (ITL_ERROR * itl) ** 2]
  const p = stored?.p ?? triple((row) => triple((column) => (row === column ? (FIRST_ERROR[row] * x[row]) ** 2 : 0)))
  const setup = { maxBatch, processNoise, measurementNoise, bound }
  return complete.reduce<Estimate>((estimate, sample) => step(estimate, sample, setup) ?? estimate, { x, p })
}

/** Whether it mispredicts the time between tokens of every replica. The filter would reject them all, for good. */
export function isRefuted({ x }: Estimate, samples: readonly Observation[], maxBatch: number): boolean {
  return samples.filter(isComplete).every((sample) => {
    const [, predicted = Number.NaN] = predict(x, sample, maxBatch) ?? []
    return Math.abs(predicted / latenciesOf(sample)[1] - 1) > 2 * ITL_ERROR
  })
}

/**
 * Solves the model for one sample, at its load. Taking a busy server for an idle one would count the whole batch's work
 * as each request's, and the filter would then reject every later sample as an outlier.
 */
function guessFrom(sample: Observation): Parameters | undefined {
  const { arrival, avgIn, avgOut } = sample
  const [ttft, itl] = latenciesOf(sample)
  // A request runs beside as many others as Little's law gives.
  const batch = 1 + (arrival / 1000) * (ttft + avgOut * itl)
  // Two latencies cannot give three parameters, so gamma starts at its usual ratio to beta.
  const ratio = FALLBACK[2] / FALLBACK[1]
  const attention = ratio * (avgIn + avgOut / 2)
  const itlPerBeta = 1 + attention + batch * ((avgIn + avgOut) / (avgOut + 1) + attention)
  const byPrefill = (ttft - itl) / ((1 + ratio) * avgIn - 1 - attention)
  const beta = Math.min(byPrefill, ((1 - LEAST_FIXED_SHARE) * itl) / itlPerBeta)
  const guess: Parameters = [itl - beta * itlPerBeta, beta, ratio * beta]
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
