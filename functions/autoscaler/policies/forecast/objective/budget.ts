import { hasLearned, type Tick } from '../../../model/memory.ts'
import type { Budget } from './learned.ts'
import { k } from './tune.ts'

export interface Attained {
  readonly rate: number
  readonly missedShare: number
  readonly isLight: boolean
  readonly isAtMaximum: boolean
  readonly isAtMinimum: boolean
}
const MIN = 60_000
export function learnBudget(known: any, seen: any, allowed: number, tick: Tick): any {
  if (known && hasLearned(known, tick)) return known
  const { now, periodMs } = tick
  const s = k('slope', 1)
  const ageMs = (known?.ageMs ?? 0) + periodMs
  const count = (seen.rate * periodMs) / 1000
  const add = (before = 0, more: number, minutes: number): number => Math.exp(-periodMs / (minutes * MIN)) * before + more
  const horizon = k('hor', 720)
  const requests = add(known?.requests, count, horizon)
  const missed = add(known?.missed, count * seen.missedShare, horizon)
  const watched = add(known?.watched, periodMs / MIN, horizon)
  const perMinute = requests / watched
  const isBehind = seen.hasQueue && (seen.had < k('behind', -0.5) || !!known?.isBehind)
  const asked = known?.margin ?? seen.had
  const had = seen.had < asked ? seen.had + k('lo', 0) * (asked - seen.had) : asked + k('hi', 0.3) * Math.min(3, seen.had - asked)
  const counted = isBehind || known?.isBehind || !known ? 0 : count
  const risk = add(known?.risk, counted * Math.exp(-s * Math.max(-1, had)), k('mem', 240))
  const lost = add(known?.lost, counted * seen.missedShare, k('mem', 240))
  const prior = k('pMin', 10) * perMinute * allowed + 1
  const odds = (lost + prior) / (risk + prior / k('A0', 0.3))
  const left = (allowed * requests - missed) / (allowed * perMinute * Math.max(watched, k('debtMin', 240)) || 1)
  const aim = Math.min(k('aimMax', 1.5), Math.max(k('aimMin', 0.5), k('aim', 1) + k('debt', 2) * left))
  const margin = Math.max(k('mMin', -0.5), Math.log(odds / (allowed * aim)) / s)
  return { at: now, ageMs, margin, requests, missed, watched, isBehind, risk, lost }
}
