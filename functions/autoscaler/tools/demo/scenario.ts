export const NAMESPACE = 'llm'
export const MODEL = 'meta-llama/Llama-3.1-8B-Instruct'

export interface DemoVariant {
  readonly name: string
  readonly accelerator: string
  readonly gpu: 'L4' | 'H100'
  readonly cost: number
  readonly min: number
  readonly max: number
  /** Requests that one replica's KV cache holds. */
  readonly capacity: number
}

export const CHEAP: DemoVariant = {
  name: 'llama-l4',
  accelerator: 'NVIDIA-L4',
  gpu: 'L4',
  cost: 10,
  min: 1,
  max: 3,
  capacity: 40,
}
export const DEAR: DemoVariant = {
  name: 'llama-h100',
  accelerator: 'NVIDIA-H100-80GB-HBM3',
  gpu: 'H100',
  cost: 40,
  min: 1,
  max: 3,
  capacity: 80,
}
export const VARIANTS = [CHEAP, DEAR]

export const MODEL_LOAD_MS = 2000

/** The production defaults, shortened from minutes to seconds. */
export const SETTINGS = { GLOBAL_OPT_INTERVAL: '2s', SATURATION_WINDOW: '4s' }

/** The servers run as many times faster as the cycle does. */
export const SPEED = 15
export const REQUEST = { prompt: 200, output: 30 }

const CALM_LOAD = 30
/** More than the cheap variant can take at its maximum, and within what both can. */
const PEAK_LOAD = 220
const RISE_SECONDS = 20
const CALM_SECONDS = 4

/**
 * Requests in flight at a time. The peak lasts until `fallsAt`, which the demo sets once the fleet has caught up, so
 * that a slow machine sees the same story.
 */
export function loadAt(seconds: number, fallsAt: number | undefined): number {
  // The percentage analyzer takes replicas to be alike. On a gradual fall it can give up a large one a moment too early
  // and add it again, depending on when a scrape lands, so the load drops at once.
  if (fallsAt !== undefined && seconds >= fallsAt) return CALM_LOAD
  const level = Math.min((seconds - CALM_SECONDS) / RISE_SECONDS, 1)
  return Math.round(CALM_LOAD + (PEAK_LOAD - CALM_LOAD) * Math.max(level, 0))
}

export function isPeak(load: number): boolean {
  return load === PEAK_LOAD
}

export function isCalm(load: number): boolean {
  return load === CALM_LOAD
}
