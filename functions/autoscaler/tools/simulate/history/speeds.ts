import { type Moments, observe, solve } from '../../../model/regression.ts'
import { sum } from '../../../model/sum.ts'
import { median } from './choose.ts'
import type { Point } from './points.ts'

export const SPEEDS = ['iterationMs', 'prefillMsPerToken', 'attentionMsPerToken'] as const
export type Speed = (typeof SPEEDS)[number]
export type Speeds = Readonly<Record<Speed, number>>

export interface SpeedFit {
  readonly speeds: Speeds
  readonly toldBy: Readonly<Record<Speed, 'time between tokens' | 'time to first token' | 'assumption'>>
  /** The mean share by which these speeds miss the time between tokens. */
  readonly error: number | undefined
  readonly points: number
}

const FEWEST_POINTS = 8
/** A feature must vary by this share of its size apart from the others, which is more than sampling gauges adds. */
const LEAST_OWN_VARIATION = 0.12
const MOST_STANDARD_ERROR = 0.25
/** A smaller part of an iteration than this is lost among the model's own errors. */
const LEAST_SHARE = 0.1
/** Coordinate descent is slow on features that move together. */
const ROUNDS = 50

const featureOf = (point: Point, speed: Speed): number =>
  speed === 'iterationMs' ? 1 : speed === 'prefillMsPerToken' ? point.computed : point.cached

const predict = (point: Point, speeds: Speeds, of: readonly Speed[] = SPEEDS): number =>
  sum(of, (speed) => speeds[speed] * featureOf(point, speed))

/** The share of an iteration that these speeds explain, at the point that this share of all points lie below. */
function shareOf(points: readonly Point[], speeds: Speeds, of: readonly Speed[], quantile: number): number {
  const shares = points.map((point) => predict(point, speeds, of) / point.iterationMs).sort((a, b) => a - b)
  return shares[Math.floor(quantile * shares.length)] ?? 0
}

/** The part of a feature's sum of squares that the others cannot explain, by eliminating each of them. */
function ownSquares(moments: Moments, index: number): number {
  let rows = moments
  for (const other of moments.keys()) {
    const pivot = rows[other] ?? []
    const size = pivot[other] ?? 0
    if (other !== index && size > 1e-12 * (moments[other]?.[other] ?? 0))
      rows = rows.map((row) => row.map((value, column) => value - ((row[other] ?? 0) * (pivot[column] ?? 0)) / size))
  }
  return Math.max(0, rows[index]?.[index] ?? 0)
}

/** Fits the free speeds for the least relative error, and says which of them the points cannot tell. */
function regress(points: readonly Point[], given: Speeds, free: readonly Speed[]): { speeds: Speeds; untold: Speed[] } {
  const fixed = SPEEDS.filter((speed) => !free.includes(speed))
  let moments: Moments = []
  for (const point of points) {
    const features = free.map((speed) => featureOf(point, speed))
    const rest = point.iterationMs - predict(point, given, fixed)
    moments = observe(moments, features, rest, { weight: point.iterationMs ** -2 })
  }
  let fitted = free.map((speed) => given[speed])
  for (let round = 0; round < ROUNDS; round++) fitted = solve(moments, fitted)
  const speeds = { ...given, ...Object.fromEntries(free.map((speed, index) => [speed, fitted[index]])) }
  const variance = sum(points, (point) => (predict(point, speeds) / point.iterationMs - 1) ** 2) / points.length
  const untold = free.filter((speed, index) => {
    const own = ownSquares(moments, index)
    const varies = own >= LEAST_OWN_VARIATION ** 2 * (moments[index]?.[index] ?? 0)
    // Attention can really cost next to nothing, and no fleet takes 0 for the others.
    const size = speed === 'attentionMsPerToken' ? Math.max(speeds[speed], given[speed]) : speeds[speed]
    const matters = shareOf(points, { ...speeds, [speed]: size }, [speed], 0.9) >= LEAST_SHARE
    return !(varies && matters && Math.sqrt(variance / own) < MOST_STANDARD_ERROR * size)
  })
  return { speeds, untold }
}

/**
 * While lengths are steady, the tokens computed and the tokens in the cache rise together, and the time between tokens
 * cannot tell their costs apart. Then prefill comes from the time to the first token. What is still open keeps the
 * proportions of `like`.
 */
export function fitSpeeds(points: readonly Point[], like: Speeds): SpeedFit {
  const scale = median(points.map((point) => point.iterationMs / predict(point, like))) ?? 1
  const assumed: Speeds = { ...like, ...Object.fromEntries(SPEEDS.map((speed) => [speed, scale * like[speed]])) }
  const firstTokens = points.flatMap(({ prefillMsPerToken }) => prefillMsPerToken ?? [])
  const prefill = firstTokens.length >= FEWEST_POINTS ? median(firstTokens) : undefined
  const given = { ...assumed, prefillMsPerToken: prefill ?? assumed.prefillMsPerToken }

  const outcome = (speeds: Speeds, fitted: readonly Speed[], usesFirstTokens: boolean): SpeedFit => {
    const toldBy = (speed: Speed): SpeedFit['toldBy'][Speed] => {
      if (fitted.includes(speed)) return 'time between tokens'
      return speed === 'prefillMsPerToken' && usesFirstTokens ? 'time to first token' : 'assumption'
    }
    const missed = sum(points, (point) => Math.abs(predict(point, speeds) / point.iterationMs - 1))
    return {
      speeds,
      toldBy: {
        iterationMs: toldBy('iterationMs'),
        prefillMsPerToken: toldBy('prefillMsPerToken'),
        attentionMsPerToken: toldBy('attentionMsPerToken'),
      },
      error: points.length > 0 ? missed / points.length : undefined,
      points: points.length,
    }
  }
  if (points.length < FEWEST_POINTS) return outcome(assumed, [], false)

  const attempts: Speed[][] = [[...SPEEDS], ['iterationMs', 'attentionMsPerToken'], ['iterationMs']]
  for (const free of attempts) {
    const { speeds, untold } = regress(points, given, free)
    if (untold.length > 0) continue
    // What is fitted beside an assumption is as much an assumption, unless that hardly counts at the lightest load.
    const guessed = SPEEDS.filter((speed) => !free.includes(speed) && !(speed === 'prefillMsPerToken' && prefill))
    const isClear = shareOf(points, speeds, guessed, 0.1) < LEAST_SHARE
    const fitted = guessed.length === 0 ? free : isClear ? (['iterationMs'] as const) : []
    return outcome(speeds, fitted, prefill !== undefined)
  }
  return outcome(assumed, [], false)
}
