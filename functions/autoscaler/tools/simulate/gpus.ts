import type { Hardware } from './server.ts'

export type Speeds = Omit<Hardware, 'prefixHitRate'>

export interface Gpu extends Speeds {
  readonly cost: number
  /** No measurement was found for it, so its speeds follow from its data sheet. */
  readonly isEstimate: boolean
}

export const BATCH_LIMITS = { maxSequences: 256, maxBatchedTokens: 2048 }

/**
 * For a model of 8 billion parameters at 16 bits, slowest first. The A100 has 40 GB. Its speeds and the H100's are fitted
 * to vLLM serving Llama-3-8B in Argonne National Laboratory's LLM-Inference-Bench.
 */
export const GPUS = {
  L4: {
    ...{ iterationMs: 58, prefillMsPerToken: 0.2, decodeMsPerToken: 0.2, attentionMsPerToken: 0.00048 },
    ...{ ...BATCH_LIMITS, kvTokens: 48_000, cost: 0.8, isEstimate: true },
  },
  A100: {
    ...{ iterationMs: 14.1, prefillMsPerToken: 0.08, decodeMsPerToken: 0.069, attentionMsPerToken: 0.000125 },
    ...{ ...BATCH_LIMITS, kvTokens: 160_000, cost: 3, isEstimate: false },
  },
  H100: {
    ...{ iterationMs: 7.72, prefillMsPerToken: 0.03, decodeMsPerToken: 0.042, attentionMsPerToken: 0.000057 },
    ...{ ...BATCH_LIMITS, kvTokens: 400_000, cost: 6, isEstimate: false },
  },
} as const satisfies Record<string, Gpu>

export function gpuNamed(name: string): Gpu | undefined {
  return Object.entries(GPUS).find(([known]) => known === name.toUpperCase())?.[1]
}
