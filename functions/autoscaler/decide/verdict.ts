/** A replica count, and why. */
export interface Decision {
  readonly replicas: number
  /** Without live figures, or the status would be rewritten every cycle. */
  readonly why: string
  /** The model is waiting for an earlier decision to take effect. */
  readonly isHeld: boolean
  /** What was wrong with the data, which kept the model from shrinking. */
  readonly gap: string | undefined
}

export interface NoDecision {
  readonly replicas?: undefined
  readonly cause: 'prometheus' | 'samples' | 'config' | 'analyzer'
  readonly why: string
}

export type Verdict = Decision | NoDecision
