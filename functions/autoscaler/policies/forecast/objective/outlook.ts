import { hasLearned, isWatchedSince, type Tick } from '../../../model/memory.ts'
import { sum } from '../../../model/sum.ts'
import { MINUTE_MS, toward } from './fading.ts'
import type { Outlook } from './learned.ts'
import { USUAL_WORK } from './throughput.ts'

export interface Arriving {
  /** Requests a second: over the window, and as the trend has them for `leadMs` from now. */
  readonly meanRate: number
  readonly expected: number
  readonly leadMs: number
  /** Absent when no request finished. */
  readonly workPerRequest: number | undefined
}

/** The trend competes with moving averages over these times. */
const AVERAGES_MS = [3.5, 30, 180].map((minutes) => minutes * MINUTE_MS)
const SCORES_MS = 80 * MINUTE_MS
/** A predictor's weight falls with this power of its error, so the best one or two decide. */
const FAVOUR = 11
const LENGTHS_MS = 2.7 * MINUTE_MS
/** The trend overrules the blend once it is this many scatters above or below it: the load has changed for good. */
const [RISE, FALL] = [5.7, 4.4]

/** Traffic that scatters by less than this share is smooth: a rise that lasts two cycles there is no burst. */
const SMOOTH = 0.12

/** A peak is demand above what it was both this share of the lead earlier and later. No start could have met it. */
const PEAK_WIDTH = 0.56
/** Noise makes a peak in one cycle of three, and a scatter is taken over those. */
const CYCLES_PER_PEAK = 3
const PEAK_MEMORIES = [
  { ms: 30 * MINUTE_MS, weight: 0.44 },
  { ms: 480 * MINUTE_MS, weight: 0.56 },
]
/** Peaks grow with this power of the level. */
const PEAK_GROWTH = 0.3
const MOST_GROWTH = 3
/** Even a smooth load scatters by this share. */
const LEAST_SCATTER = 0.015

/** How far demand at this level strays upwards, too briefly for replicas to follow. */
export function scatterOf(peaks: Outlook['peaks'], level: number): number {
  const variance = sum([...peaks.entries()], ([index, [levelSquare, square]]) => {
    const growth = levelSquare > 0 ? Math.min(MOST_GROWTH, level / Math.sqrt(levelSquare)) : 1
    return (PEAK_MEMORIES[index]?.weight ?? 0) * square * growth ** (2 * PEAK_GROWTH)
  })
  return Math.sqrt(variance + (LEAST_SCATTER * level) ** 2)
}

/** Real requests can be ten times the assumed size or a tenth of it. Their rates so far still hold. */
function atRealSize(assumed: Outlook, workPerRequest: number): Outlook {
  const factor = workPerRequest / assumed.workPerRequest
  const { isAssumed: _, level, recent, scores, peaks, ...rest } = assumed
  return {
    ...rest,
    workPerRequest,
    level: factor * level,
    recent: recent.map(([at, demand, predictions]) => [at, factor * demand, predictions.map((each) => factor * each)]),
    scores: scores.map((square) => factor ** 2 * square),
    peaks: peaks.map(([levelSquare, square]) => [factor ** 2 * levelSquare, factor ** 2 * square]),
  }
}

export function learnOutlook(stored: Outlook | undefined, arriving: Arriving, tick: Tick): Outlook {
  const known = stored?.isAssumed && arriving.workPerRequest ? atRealSize(stored, arriving.workPerRequest) : stored
  if (known && hasLearned(known, tick)) return known
  const assumed = arriving.workPerRequest === undefined && (!known || known.isAssumed) && { isAssumed: true as const }
  const { now, periodMs } = tick
  const { leadMs, workPerRequest: latest = known?.workPerRequest ?? USUAL_WORK } = arriving
  const age = (known?.age ?? 0) + periodMs / MINUTE_MS
  const workPerRequest = toward(known?.workPerRequest, latest, LENGTHS_MS, tick)
  const demand = arriving.meanRate * latest
  const [, , [, ...before] = []] = known?.recent.at(-1) ?? []
  const trend = arriving.expected * workPerRequest
  const predictions = [
    trend,
    ...AVERAGES_MS.map((ms, index) => toward(before[index], demand, Math.min(age * MINUTE_MS, ms), tick)),
  ]

  // What was expected before an outage is no test of a predictor.
  const recent = known && isWatchedSince(known.at, tick) ? known.recent : []
  const ago = (ms: number): Outlook['recent'][number] | undefined => recent.findLast(([at]) => now - at >= ms)
  const due = ago(leadMs)?.[2]
  const scores = predictions.map((_each, index) => {
    const score = known?.scores[index] ?? 0
    return due ? toward(score, ((due[index] ?? 0) - demand) ** 2, SCORES_MS, tick) : score
  })
  const [middle, first] = [1, 2].map((steps) => ago(steps * PEAK_WIDTH * leadMs)?.[1])
  const { peaks, peaksAge } =
    known && middle !== undefined && first !== undefined
      ? learnPeaks(known, Math.max(0, middle - Math.max(first, demand)), tick)
      : (known ?? { peaks: [], peaksAge: 0 })

  const lasting = Math.min(demand, recent.at(-1)?.[1] ?? demand)
  const level = levelOf(blendOf(predictions, scores), trend, lasting, peaks)
  const kept = recent.filter(([at]) => now - at < Math.max(1, 2 * PEAK_WIDTH) * leadMs + periodMs)
  return {
    at: now,
    age,
    peaksAge,
    workPerRequest,
    ...assumed,
    level,
    recent: [...kept, [now, demand, predictions]],
    scores,
    peaks,
  }
}

/** Nearly 0 while a value is well within a bound, and nearly 1 well past it. */
const past = (value: number, bound: number): number => (value === 0 ? 0 : 1 / (1 + (bound / value) ** 4))

function levelOf(blend: number, trend: number, lasting: number, peaks: Outlook['peaks']): number {
  const scatter = scatterOf(peaks, blend)
  const level = blend + (trend - blend) * past(trend - blend, (trend > blend ? RISE : FALL) * scatter)
  return level + Math.max(0, lasting - level) * past(SMOOTH * blend, scatter)
}

function learnPeaks(known: Outlook, peak: number, tick: Tick): Pick<Outlook, 'peaks' | 'peaksAge'> {
  const peaksAge = known.peaksAge + tick.periodMs / MINUTE_MS
  const peaks = PEAK_MEMORIES.map(({ ms }, index): [number, number] => {
    const [levelSquare, square] = known.peaks[index] ?? []
    const memory = Math.min(ms, peaksAge * MINUTE_MS)
    return [
      toward(levelSquare, known.level ** 2, memory, tick),
      toward(square, CYCLES_PER_PEAK * peak ** 2, memory, tick),
    ]
  })
  return { peaks, peaksAge }
}

/** Before any has been tested, the first predictor decides. */
function blendOf(predictions: readonly number[], scores: readonly number[]): number {
  const least = Math.min(...scores)
  if (least === 0) return predictions[scores.indexOf(0)] ?? 0
  const weightOf = (index: number): number => (least / (scores[index] ?? least)) ** FAVOUR
  const indices = [...predictions.keys()]
  return sum(indices, (index) => weightOf(index) * (predictions[index] ?? 0)) / sum(indices, weightOf)
}
