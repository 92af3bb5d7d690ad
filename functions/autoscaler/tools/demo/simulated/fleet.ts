import { GPUS } from '../../simulate/gpus.ts'
import type { Hardware } from '../../simulate/server.ts'

export const MODEL = 'meta-llama/Llama-3.1-8B-Instruct'

export const CHEAP = { name: 'llama-spot', cost: 0.3, maxReplicas: 8, startupTime: '5s' }
export const EXPENSIVE = { name: 'llama-on-demand', cost: 0.8, maxReplicas: 8, startupTime: '5s' }

export const FIRST_TOKEN_SECONDS = 2
export const MODEL_LOAD_MS = 2000

/** Short requests and a small cache, so that a replica is full at about 30 requests a second. */
export const REQUEST = { prompt: 100, output: 10 }
export const HARDWARE: Hardware = { ...GPUS.L4, kvTokens: 6000 }

/** In requests a second. */
export const LOADS = { calm: 8, busy: 45, peak: 135 }

/** From one load to another in a straight line, and then level. */
export function ramp(from: number, to: number, lengthSeconds: number): (seconds: number) => number {
  return (seconds) => Math.round(from + (to - from) * Math.min(1, seconds / lengthSeconds))
}
