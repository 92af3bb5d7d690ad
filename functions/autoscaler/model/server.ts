import type { Variant } from './variant.ts'

/** What a replica's flags allow. */
export interface Limits {
  /** Requests that run at once. */
  readonly maxSequences: number
  /** Tokens computed in one step. */
  readonly maxBatchedTokens: number
  /** The size of the KV cache in tokens, or 0 when the server sizes it by itself. */
  readonly kvTokens: number
  /** Equal for two servers whose other flags give them the same cache on the same GPUs. */
  readonly cacheLayout: string
}

/** The model server that a variant runs, and how it is started. */
export interface ServerSetup {
  readonly limits: Limits
}

export interface ServedVariant extends Variant {
  readonly server: ServerSetup
}
