import type { DemoVariant } from '../scenario.ts'

export const MODEL = 'meta-llama/Llama-3.1-8B-Instruct'

/** Its capacity is the requests that one replica's KV cache holds. */
export interface SimulatedVariant extends DemoVariant {
  readonly accelerator: string
  readonly gpu: 'L4' | 'H100'
}

export const CHEAP: SimulatedVariant = {
  name: 'llama-l4',
  accelerator: 'NVIDIA-L4',
  gpu: 'L4',
  cost: 10,
  min: 1,
  max: 3,
  capacity: 40,
}
export const EXPENSIVE: SimulatedVariant = {
  name: 'llama-h100',
  accelerator: 'NVIDIA-H100-80GB-HBM3',
  gpu: 'H100',
  cost: 40,
  min: 1,
  max: 3,
  capacity: 80,
}
export const VARIANTS = [CHEAP, EXPENSIVE]

export const MODEL_LOAD_MS = 2000

/** The servers run as many times faster as the demo's cycle does. */
export const SPEED = 15
/** A short answer adds little to the KV cache, so its use follows the requests in flight. */
export const REQUEST = { prompt: 200, output: 4 }

const CALM_LOAD = 30
/** More than the cheap variant can take at its maximum, and within what both can. */
export const PEAK_LOAD = 220
const RISE_SECONDS = 20
const CALM_SECONDS = 4

/** Requests in flight at a time: calm, a ramp, the peak until `fallsAt`, and calm again. */
export function loadAt(seconds: number, fallsAt: number | undefined): number {
  // The percentage policy takes replicas to be alike. On a gradual fall it can give up a large one a moment too early
  // and add it again, depending on when a scrape lands, so the load drops at once.
  if (fallsAt !== undefined && seconds >= fallsAt) return CALM_LOAD
  const level = Math.min((seconds - CALM_SECONDS) / RISE_SECONDS, 1)
  return Math.round(CALM_LOAD + (PEAK_LOAD - CALM_LOAD) * Math.max(level, 0))
}
