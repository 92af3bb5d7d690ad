import { type Moments, observe, solve } from '../../../model/regression.ts'
import { sum } from '../../../model/sum.ts'
import type { History, Observation } from './gather.ts'

/** One engine in one period, as its decoding requests saw it. */
export interface Point {
  /** The mean time between tokens, which is that of an iteration. */
  readonly iterationMs: number
  /** In an iteration: prompt tokens that missed the prefix cache, and one token for each running request. */
  readonly computed: number
  readonly cached: number
  /** Only where requests did not queue. */
  readonly prefillMsPerToken: number | undefined
}

const FEWEST_REQUESTS = 10
const FEWEST_SCRAPES_SHARE = 0.8
const QUEUE_TO_IGNORE = 0.05
/** Above this share of an engine's time, prompts mostly wait for each other, and the estimate rests on their spread. */
const MOST_PREFILL_SHARE = 0.4
/** (1 + the squared coefficient of variation) / 2, for lengths that are as spread as a chat service's. */
const WAIT_FACTOR = 0.8

/**
 * A first token takes the rest of the iteration under way, one of its own, and its prefill, for which it queues as in
 * M/G/1: with `s` for one prefill and `r` for `rate * s`, that part is `s * (1 + WAIT_FACTOR * r / (1 - r))`.
 */
function prefillMs(firstTokenMs: number, iterationMs: number, running: number, perMs: number): number | undefined {
  let own = 0
  for (let round = 0; round < 20; round++) {
    const share = Math.min(0.9, perMs * own)
    const left = firstTokenMs - iterationMs * (1 - share) * (1.5 - 0.5 * Math.exp(-running))
    own = (own + Math.max(0, left) / (1 + (WAIT_FACTOR * share) / (1 - share))) / 2
  }
  return own > 0 && perMs * own <= MOST_PREFILL_SHARE ? own : undefined
}

/** The tokens in the KV cache for each running request, from the lengths alone. */
export const contextOf = ({ prompt = 0, output = 0 }: Observation): number => prompt + output / 2

/** Periods that a replica lived through, with enough requests for their means to be steady. */
function isTelling(observation: Observation, { periods, scrapeMs }: History): boolean {
  const { scrapes = 0, finished = 0, prompt, output, betweenTokens, running } = observation
  const isWhole = scrapes >= (FEWEST_SCRAPES_SHARE * periods.stepMs) / scrapeMs
  const isBusy = (finished * periods.stepMs) / 1000 >= FEWEST_REQUESTS
  return isWhole && isBusy && Boolean(betweenTokens && prompt && output && running)
}

/** By Little's law, which counts every token where the gauge has a few samples. */
const batchOf = ({ finished = 0, output = 1, betweenTokens = 0, engines = 1 }: Observation): number =>
  (finished / engines) * (output - 1) * betweenTokens

/**
 * Gauges have few samples in a period, and noise in a feature shrinks its coefficient. So they only correct, over all
 * periods together, what the counters give. `kvTokens` is one engine's, where the server states it.
 */
export function pointsOf(all: readonly Observation[], kvTokens: number | undefined, history: History): Point[] {
  const observations = all.filter((each) => isTelling(each, history))
  const inCache = sum(observations, ({ kvUsage = 0, engines = 1 }) => kvUsage * engines * (kvTokens ?? 0))
  const contextScale = inCache / sum(observations, (each) => (each.running ?? 0) * contextOf(each)) || 1
  let moments: Moments = []
  for (const each of observations) {
    const { running = 1, runningVariance = 0, scrapes = 2 } = each
    moments = observe(moments, [1, batchOf(each)], ((runningVariance / running) * scrapes) / Math.max(1, scrapes - 1))
  }
  const [spread = 0, spreadPerRequest = 0] = solve(moments)

  return observations.map((each) => {
    const { finished = 0, prompt = 0, betweenTokens = 0, firstToken, hitRate = 0, engines = 1 } = each
    const { running = 0, waiting = 0 } = each
    const [iterationMs, perMs] = [1000 * betweenTokens, finished / engines / 1000]
    const uncached = prompt * (1 - Math.min(1, hitRate))
    // More tokens come from a large batch, so the mean token sees one that is larger by its variance over its mean.
    const batch = Math.max(1, batchOf(each) * (1 + spreadPerRequest) + spread)
    const ownMs =
      firstToken && uncached >= 1 && waiting / engines <= QUEUE_TO_IGNORE
        ? prefillMs(1000 * firstToken, iterationMs, running / engines, perMs)
        : undefined
    return {
      iterationMs,
      computed: perMs * uncached * iterationMs + batch,
      cached: batch * contextOf(each) * contextScale,
      prefillMsPerToken: ownMs && ownMs / uncached,
    }
  })
}
