import type { Tick } from '../../../model/memory.ts'

export const MINUTE_MS = 60_000

/** One cycle's step of a moving average that forgets over `ms`. It starts at its first value. */
export function toward(mean: number | undefined, value: number, ms: number, { periodMs }: Tick): number {
  return mean === undefined || periodMs >= ms ? value : mean + (periodMs / ms) * (value - mean)
}

/** The share of a sum that one cycle leaves, when it forgets over `ms`. */
export function keptOver(ms: number, { periodMs }: Tick): number {
  return Math.exp(-periodMs / ms)
}
