import { groupBy } from 'ebbtide'
import { sum } from '../../../model/sum.ts'
import { normalFrom } from '../random.ts'
import { MOST_TOKENS } from '../trace/numbers.ts'
import type { Buckets, History, Observation } from './gather.ts'

export type Side = 'prompt' | 'output'
type Draw = (random: () => number) => number

export interface Lengths {
  readonly from: 'histogram' | 'mean' | 'assumption'
  /** One for each period. */
  readonly draws: readonly Draw[]
}

/** The mean lengths and the spread of the built-in scenarios. */
export const ASSUMED_LENGTHS = { prompt: 1000, output: 200 } as const
export const ASSUMED_SPREAD = 0.7

/** Over all requests, so that a busy replica counts for more. */
export function meanPerRequest(observations: readonly Observation[], signal: Side | 'hitRate'): number | undefined {
  const known = observations.filter((each) => each[signal] !== undefined)
  const weight = (each: Observation): number => (each.finished ?? 0) * (signal === 'hitRate' ? (each.prompt ?? 1) : 1)
  const total = sum(known, weight)
  return total > 0 ? sum(known, (each) => weight(each) * (each[signal] ?? 0)) / total : undefined
}

function logNormal(mean: number): Draw {
  return (random) => mean * Math.exp(ASSUMED_SPREAD * normalFrom(random) - ASSUMED_SPREAD ** 2 / 2)
}

interface Part {
  readonly low: number
  readonly width: number
  readonly share: number
  /** The shares of this part and all below it. */
  readonly upTo: number
}

function partsOf(buckets: Buckets, period: number): Part[] {
  const bounds = [...buckets.keys()].sort((a, b) => a - b)
  let upTo = 0
  return bounds.map((bound, index) => {
    const low = bounds[index - 1] ?? 0
    const share = Math.max(0, (buckets.get(bound)?.[period] ?? 0) - upTo)
    upTo += share
    return { low, width: Number.isFinite(bound) ? bound - low : Math.max(low, 1), share, upTo }
  })
}

/** Turns the logarithm of the ratio of two neighbours' densities into the log-odds of the mean's place between them. */
const LEAN_PER_SLOPE = 1 / 7
const MOST_LEAN = 8

/** Keeps each bucket's share. Buckets are wide, so lengths lean to the denser neighbour, and as far as the mean needs. */
function fromParts(parts: readonly Part[], mean: number): Draw | undefined {
  const total = parts.at(-1)?.upTo ?? 0
  if (total === 0) return undefined
  const densityAt = (index: number): number => ((parts[index]?.share ?? 0) + total / 1000) / (parts[index]?.width ?? 1)
  const leaning = (lean: number): (Part & { place: number })[] =>
    parts.map((part, index) => {
      const slope = Math.log(densityAt(Math.min(parts.length - 1, index + 1)) / densityAt(Math.max(0, index - 1)))
      return { ...part, place: 1 / (1 + Math.exp(-lean - LEAN_PER_SLOPE * slope)) }
    })
  const meanAt = (lean: number): number => sum(leaning(lean), (p) => p.share * (p.low + p.place * p.width)) / total
  let lean = 0
  for (let step = MOST_LEAN / 2; step > 0.001; step /= 2) lean += meanAt(lean) < mean ? step : -step
  // More than 1 where the last bucket, which has no end, holds longer requests than was guessed.
  const [placed, scale] = [leaning(lean), mean / meanAt(lean)]
  return (random) => {
    const chosen = random() * total
    const { low = 0, width = 0, place = 0.5 } = placed.find(({ upTo }) => upTo >= chosen) ?? {}
    // Beta distributions whose mean is `place`, with no spike at either end.
    const within = place < 0.5 ? 1 - random() ** (place / (1 - place)) : random() ** ((1 - place) / place)
    return scale * (low + width * within)
  }
}

export function lengthsOf({ periods, buckets, workloads }: History, side: Side): Lengths {
  const observations = workloads.flatMap((each) => each.observations)
  const overall = meanPerRequest(observations, side)
  const byPeriod = groupBy(observations, ({ period }) => period)
  const draws = Array.from({ length: periods.count }, (_, period): Draw => {
    const mean = meanPerRequest(byPeriod.get(period) ?? [], side) ?? overall ?? ASSUMED_LENGTHS[side]
    const draw = fromParts(partsOf(buckets[side], period), mean) ?? logNormal(mean)
    return (random) => Math.min(MOST_TOKENS, Math.max(1, Math.round(draw(random))))
  })
  return { from: overall === undefined ? 'assumption' : buckets[side].size > 0 ? 'histogram' : 'mean', draws }
}
