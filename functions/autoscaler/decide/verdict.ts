import type { Mode } from '../config/config.ts'

/** A replica count, and why. */
export interface Decision {
  readonly replicas: number
  readonly mode: Mode
  /** Without live figures, or the status would be rewritten every cycle. */
  readonly why: string
  /** What was wrong with the data, which kept the model from shrinking. */
  readonly gap: string | undefined
  /** The model is waiting for an earlier decision to take effect. */
  readonly isHeld?: boolean
  /** It would have more replicas if GPUs were free. */
  readonly isLimited?: boolean
  /** The model has been idle for its retention period. */
  readonly isIdle?: boolean
  /** The live figures behind it, for `explain`. They are never stored. */
  readonly figures?: Readonly<Record<string, number>>
}

export interface NoDecision {
  readonly replicas?: undefined
  readonly cause: 'prometheus' | 'samples' | 'config' | 'analyzer'
  readonly why: string
}

export type Verdict = Decision | NoDecision

/** By variant id. */
export type Verdicts = Map<string, Verdict>
