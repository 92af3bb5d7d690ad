import type { Hardware } from './server.ts'

const BATCH = { maxSequences: 256, maxBatchedTokens: 2048 }

/** Round figures for a model of 8 billion parameters at 16 bits, slowest first. They are estimates, not measurements. */
export const GPUS = {
  L4: { ...BATCH, cost: 0.8, iterationMs: 50, prefillMsPerToken: 0.2, attentionMsPerToken: 0.0004, kvTokens: 48_000 },
  A100: { ...BATCH, cost: 3, iterationMs: 12, prefillMsPerToken: 0.08, attentionMsPerToken: 0.0001, kvTokens: 160_000 },
  H100: { ...BATCH, cost: 6, iterationMs: 7, prefillMsPerToken: 0.03, attentionMsPerToken: 0.00005, kvTokens: 400_000 },
} as const satisfies Record<string, Hardware & { cost: number }>
