import type { Figures } from './decision.ts'
import type { Reason } from './reason.ts'
import type { Role, Variant } from './variant.ts'

export interface Balance {
  /** Capacity to add. */
  readonly required: number
  /** Capacity that can go. */
  readonly spare: number
}

/** A model's demand against its capacity, in a unit of the policy's choice. */
export interface Analysis extends Balance {
  /** For one replica, by variant name. A variant whose capacity is 0 is not resized. */
  readonly capacity: ReadonlyMap<string, number>
  readonly supply: number
  readonly demand: number
  /** Only for a model that has prefill or decode variants. */
  readonly roles?: ReadonlyMap<Role, Balance> | undefined
}

interface Common {
  /** Multiplies the model's claim on scarce GPUs. 1 by default. */
  readonly weight?: number
  /** Data that this policy lacks, beyond what was observed to be missing. Nothing shrinks while there is a gap. */
  readonly gap?: Reason | undefined
}

/** Leaves the choice among the variants to allocation, which goes by cost. */
export interface CapacityProposal extends Common {
  readonly analysis: Analysis
  /** For `explain`, by variant name. By default, the demand and the supply. */
  readonly figures?: ReadonlyMap<string, Figures>
  /** The names of variants that are not to grow, as their new replicas do not start. */
  readonly stalled?: ReadonlySet<string>
  /** Why no number of replicas would meet the model's objective. */
  readonly outOfReach?: Reason | undefined
}

export interface ProposedReplicas {
  readonly replicas: number
  readonly reason: Reason
  /** How much room its replicas have left. When GPUs are scarce, the variant with the least grows first. */
  readonly headroom?: number
  readonly figures?: Figures
}

/** Names each variant's replicas. */
export interface ReplicasProposal extends Common {
  readonly analysis?: undefined
  /** By variant name. One that is left out gets no decision. */
  readonly replicas: ReadonlyMap<string, ProposedReplicas>
  /** The policy is waiting for an earlier decision to take effect. */
  readonly isHeld?: boolean
  /** It would add a replica if any variant had room. */
  readonly isShort?: boolean
}

/** What a policy wants for a model, before GPUs and the guard have had their say. */
export type Proposal = CapacityProposal | ReplicasProposal

/** A proposal, with the variants that it is for. */
export interface Plan<P extends Proposal = Proposal> {
  readonly policy: string
  readonly proposal: P
  /** By name. */
  readonly variants: readonly Variant[]
  readonly gap: Reason | undefined
}
