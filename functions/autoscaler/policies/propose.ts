import { groupBy, messageOf } from 'ebbtide'
import type { Config } from '../config/config.ts'
import type { NoDecision } from '../model/decision.ts'
import type { Plan, Proposal } from '../model/proposal.ts'
import { Reason, reasons } from '../model/reason.ts'
import { gapAmong, type ObservedModel, type ObservedVariant } from '../model/sample.ts'
import type { Cycle, Policy, PolicyInput } from './policy.ts'

const because = reasons({
  NoSamples: () => 'there are no samples',
  LeftOut: ({ policy }: { policy: string }) => `the ${policy} policy proposed nothing for it`,
  PolicyFailed: ({ error }: { error: string }) => error,
})

/** Each active variant of the model is either in one plan or undecided. */
export interface Proposed {
  readonly model: ObservedModel
  readonly policy: string
  readonly plans: readonly Plan[]
  /** By variant id. */
  readonly undecided: ReadonlyMap<string, NoDecision>
}

/** Asks a policy about a model. Variants with invalid config, or whose model has no samples, get no decision. */
export function propose(policy: Policy, model: ObservedModel, config: Config, cycle: Cycle): Proposed {
  const plans: Plan[] = []
  const undecided = new Map<string, NoDecision>()
  const groups = policy.isPerRole
    ? groupBy(model.members, ({ variant }) => variant.target.role).values()
    : [model.members]
  for (const group of groups) {
    const hasSamples = group.some(({ samples }) => samples.length > 0)
    const members = hasSamples ? group.filter(({ refusal }) => !refusal) : []
    for (const member of group) undecided.set(member.variant.id, unobserved(member, policy))
    if (!hasSamples) continue

    const gap = gapAmong(group)
    const answer = ask(policy, { ...model, members, gap }, config, cycle)
    if ('cause' in answer) {
      for (const { variant } of members) undecided.set(variant.id, answer)
      continue
    }
    const variants = members
      .map(({ variant }) => variant)
      .filter(({ name }) => answer.analysis || answer.replicas.has(name))
    for (const { id } of variants) undecided.delete(id)
    plans.push({ policy: policy.name, proposal: answer, variants, gap: gap ?? answer.gap })
  }
  return { model, policy: policy.name, plans, undecided }
}

function unobserved({ refusal, samples, gap }: ObservedVariant, { name }: Policy): NoDecision {
  if (samples.length > 0) return { cause: 'policy', reason: because.LeftOut({ policy: name }) }
  return { cause: refusal ?? 'samples', reason: gap ?? because.NoSamples() }
}

function ask(policy: Policy, model: PolicyInput, config: Config, cycle: Cycle): Proposal | NoDecision {
  try {
    const settings = policy.settings.resolve(config, model)
    if (settings instanceof Reason) return { cause: 'config', reason: settings }
    const proposal = policy.decide(model, settings, cycle)
    // One NaN would spread through the GPU budget to every other model.
    if (numbersIn(proposal).some(Number.isNaN)) throw new Error(`the ${policy.name} policy proposed NaN`)
    return proposal
  } catch (error) {
    return { cause: 'policy', reason: because.PolicyFailed({ error: messageOf(error) }) }
  }
}

function numbersIn(proposal: Proposal): number[] {
  if (!proposal.analysis) return [...proposal.replicas.values()].map(({ replicas }) => replicas)
  const { capacity, roles } = proposal.analysis
  const balances = [proposal.analysis, ...(roles?.values() ?? [])]
  return [...capacity.values(), ...balances.flatMap(({ required, spare }) => [required, spare])]
}
