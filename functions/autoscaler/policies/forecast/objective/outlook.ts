import { hasLearned, type Tick } from '../../../model/memory.ts'
import { sum } from '../../../model/sum.ts'
import type { Outlook } from './learned.ts'
import { k } from './tune.ts'

export interface Seen {
  readonly rate: number
  readonly expectedRate: number
  readonly workPerRequest: number | undefined
  readonly leadMs: number
}

const MIN = 60_000

export function scatterOf({ errors }: Pick<Outlook, 'errors'>, level: number): number {
  const [[fastLevel, fast] = [0, 0], [slowLevel, slow] = [0, 0]] = errors
  const scaled = (square: number, at: number): number => square * (at > 0 ? Math.min(k('lmax', 9), level ** 2 / at) ** k('lp', 0.5) : 1)
  return Math.sqrt(k('fast', 0.3) * scaled(fast, fastLevel) + (1 - k('fast', 0.3)) * scaled(slow, slowLevel) + (k('s0', 0.06) * level) ** 2)
}

export function learnOutlook(known: any, seen: Seen, tick: Tick): any {
  if (known && hasLearned(known, tick)) return known
  const { now, periodMs } = tick
  const { leadMs, workPerRequest: latest = known?.workPerRequest ?? 1536 } = seen
  const ageMs = (known?.ageMs ?? 0) + periodMs
  const toward = (before: number | undefined, value: number, ms: number): number =>
    before === undefined ? value : before + Math.min(1, periodMs / ms) * (value - before)
  const workPerRequest = toward(known?.workPerRequest, latest, k('tsm', 1) * MIN)
  const demand = seen.rate * latest * (1 - k('occ', 0.7)) + k('occ', 0.7) * Math.max(0, (seen as any).carried + (seen as any).piling * latest)
  const open: number[][] = known?.open ?? []
  const [, , , ...before] = open.at(-1) ?? []
  const ratio = toward(known?.ratio, seen.rate * latest, k('rMin', 2) * MIN)
  const lately = toward(known?.lately, demand, k('rMin', 2) * MIN)
  const prompt = seen.expectedRate * workPerRequest * (ratio > 0 ? (lately / ratio) ** k('anchor', 0.5) : 1)
  const parts = [prompt, ...[k('a1', 4), k('a2', 20), k('a3', 180)].map((minutes, index) => toward(before[index], demand, Math.min(ageMs, minutes * MIN)))]
  let { scores = parts.map(() => 0), errors = [], samples = 0 } = known ?? {}
  const [, , ...made] = open.findLast(([at = 0]) => now - at >= leadMs) ?? []
  if (made.length) scores = made.map((each, index) => toward(scores[index], (each - demand) ** 2, k('scMin', 120) * MIN))
  const gap = k('gap', 1) * leadMs
  const middle = open.findLast(([at = 0]) => now - at >= gap)
  const first = open.findLast(([at = 0]) => now - at >= 2 * gap)
  if (middle && first) {
    const peak = Math.max(0, (middle[1] ?? 0) - Math.max(demand, first[1] ?? 0))
    samples += periodMs
    errors = [k('e1', 30), k('e2', 240)].map((minutes, index) => {
      const [level, square] = errors[index] ?? []
      const ms = Math.min(minutes * MIN, samples)
      return [toward(level, (known.level ?? 0) ** 2, ms), toward(square, 3 * peak ** 2, ms)]
    })
  }
  const least = Math.min(...scores)
  const weights = scores.map((score, index) => (least > 0 ? (least / score) ** k('pow', 10) : index === 0 ? 1 : 0))
  const blended = sum([...parts.entries()], ([index, value]) => value * (weights[index] ?? 0)) / sum(weights, (each) => each)
  const away = prompt - blended
  const usual = (away > 0 ? k('jump', 4) : k('fall', 4)) * scatterOf({ errors }, blended)
  const trust = 1 - 1 / (1 + (away / (usual || 1e-9)) ** 4)
  const level = blended + trust * away
  ;(globalThis as any).dbg = { weights, blended, prompt, demand }
  return { at: now, ratio, lately, ageMs, workPerRequest, level, samples, open: [...open.filter(([at = 0]) => now - at < Math.max(leadMs, 2 * gap) + periodMs), [now, demand, ...parts]], scores, errors }
}
