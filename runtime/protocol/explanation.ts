import { z } from 'zod'
import { Read, Write } from './result.ts'

export const LastRun = z.object({
  cause: z.string(),
  startedAt: z.string(),
  durationMs: z.number(),
  /** `undelivered` when no result came back. */
  outcome: z.enum(['done', 'error', 'conflict', 'permanent', 'undelivered']),
  traceId: z.string(),
})

/** What the bridge can tell about one key without calling the function. */
export const Explanation = z.object({
  function: z.string(),
  key: z.string(),
  state: z.enum(['running', 'queued', 'delayed', 'idle', 'unknown']),
  /** Kinds that the function uses and the cluster does not serve. */
  missingKinds: z.array(z.string()),
  lastRun: LastRun.optional(),
  /** For a schedule: when its last successful run ended. */
  lastSuccessAt: z.string().optional(),
  /** For a schedule: why its ticks are skipped. */
  paused: z.enum(['suspended', 'idle']).optional(),
  lastError: z.object({ at: z.string(), message: z.string() }).optional(),
  failures: z.number(),
  slowed: z.boolean(),
  nextRun: z.object({ at: z.string(), cause: z.string() }).optional(),
  reads: z.array(Read).readonly(),
  writes: z.array(Write).readonly(),
})
export type Explanation = z.output<typeof Explanation>
export type RunOutcome = z.output<typeof LastRun>['outcome']
