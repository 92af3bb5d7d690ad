import { whyNeverIdle } from '../../allocate/scale-to-zero.ts'
import type { Config } from '../../config/config.ts'
import { decideCycle } from '../../cycle/decide.ts'
import type { Snapshot } from '../../cycle/snapshot.ts'
import type { Fleet } from '../../declarations/fleet.ts'
import { substitutesFor } from '../../metrics/fill-in.ts'
import type { Outcome } from '../../model/decision.ts'
import { Reason } from '../../model/reason.ts'
import type { ObservedVariant, Reading } from '../../model/sample.ts'
import type { Limits, ServerSetup } from '../../model/server.ts'
import type { Mode, Variant } from '../../model/variant.ts'
import { policyNamed } from '../../policies/index.ts'
import { signalsOf } from '../../policies/policy.ts'
import { alignColumns } from '../table.ts'

interface Threshold {
  readonly name: string
  readonly value: string | number | boolean
  readonly from: string
}

export interface Explanation {
  readonly variant: string
  readonly rule: string
  /** The same as a code with figures, for programs. */
  readonly reason?: Reason | undefined
  readonly policy?: string
  readonly mode?: Mode | undefined
  readonly current?: number
  readonly loading?: number
  /** The last decision that the autoscaler stored, and what a cycle would decide now. */
  readonly stored?: number | undefined
  readonly desired?: number | undefined
  readonly limit?: string | undefined
  /** Why its model is short of capacity, if it is. */
  readonly shortage?: string | undefined
  /** Why no size would meet its model's objective, if none would. */
  readonly outOfReach?: string | undefined
  readonly figures?: Readonly<Record<string, number>> | undefined
  readonly server?: Pick<ServerSetup, 'name' | 'toldBy'> & Pick<Limits, 'engines' | 'maxSequences' | 'maxBatchedTokens'>
  /** What the server does not report or its flags do not say, and what is used in its place. */
  readonly assumed: readonly string[]
  readonly samples: readonly Reading[]
  readonly thresholds: readonly Threshold[]
}

/** What a cycle would decide for each variant, and from what. */
export function explainFleet({ members }: Fleet, snapshot: Snapshot): Explanation[] {
  const { config, variants } = snapshot
  const { outcomes, models } = decideCycle(snapshot)
  const unobserved = variants.map(
    (variant): ObservedVariant => ({ variant, samples: [], readings: [], gap: undefined }),
  )
  const observed = new Map(
    [...unobserved, ...models.flatMap((model) => model.members)].map((each) => [each.variant.id, each]),
  )
  const declared = new Map(variants.map((variant) => [variant.id, variant]))
  return members.map(({ declaration: { id }, resolution }): Explanation => {
    const member = observed.get(id)
    if (!member) return { variant: id, rule: resolution.problem ?? '', assumed: [], samples: [], thresholds: [] }
    // Policies are shown only the replicas that are usable.
    const variant = { ...(declared.get(id) ?? member.variant), server: member.variant.server }
    const {
      name,
      toldBy,
      limits: { engines, maxSequences, maxBatchedTokens },
    } = variant.server
    const outcome = outcomes.get(id)
    const reason = outcome ? (outcome.bound ?? outcome.reason) : variant.max === 0 ? variant.whyMax : undefined
    return {
      variant: id,
      policy: config.policyOf(variant),
      current: variant.target.current,
      loading: member.variant.target.pending,
      stored: variant.decided,
      desired: outcome?.replicas,
      mode: variant.model?.mode,
      rule: reason?.describe() ?? 'Scaled to zero until requests wait for the model',
      reason,
      limit: limitOn(variant, outcome),
      shortage: outcome?.shortage?.describe(),
      outOfReach: outcome?.outOfReach?.describe(),
      figures: outcome?.replicas === undefined ? undefined : outcome.figures,
      server: { name, toldBy, engines, maxSequences, maxBatchedTokens },
      assumed: assumptionsFor(member, config).map((reason) => reason.describe()),
      samples: member.readings,
      thresholds: thresholdsOf(variant, config),
    }
  })
}

function assumptionsFor(member: ObservedVariant, config: Config): Reason[] {
  const { variant } = member
  const policy = policyNamed(config.policyOf(variant))
  const signals = signalsOf(policy, config, variant)
  return [
    ...variant.server.problems,
    ...variant.server.assumptions,
    ...substitutesFor(member, signals),
    ...(policy.assumes?.(member, signals) ?? []),
    ...(config.scaleToZero(variant).isEnabled ? whyNeverIdle(variant.server) : []),
  ]
}

function limitOn({ min, max }: Variant, outcome: Outcome | undefined): string | undefined {
  if (outcome?.replicas === undefined) return outcome?.limit?.describe()
  if (outcome.isLimited) return 'free GPUs'
  if (outcome.limit) return outcome.limit.describe()
  if (outcome.replicas === max) return `at maxReplicas (${max})`
  if (outcome.gap) return `no shrinking, as ${outcome.gap.describe()}`
  if (outcome.isHeld) return 'an earlier decision has not taken effect'
  return outcome.replicas === min ? `at minReplicas (${min})` : undefined
}

function thresholdsOf(variant: Variant, config: Config): Threshold[] {
  const { settings } = policyNamed(config.policyOf(variant))
  const resolved = settings.resolve(config, variant)
  if (resolved instanceof Reason) return []
  return settings
    .show(resolved)
    .map(({ name, value, field = name }) => ({ name, value, from: config.originOf(variant, field) ?? 'built in' }))
}

function numbersIn(values: object): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    typeof value === 'number' ? `${name} ${Number(value.toFixed(3))}` : [],
  )
}

export function formatExplanation({
  variant,
  policy,
  mode,
  current,
  loading,
  stored,
  desired,
  rule,
  limit,
  shortage,
  outOfReach,
  figures,
  server,
  assumed,
  samples,
  thresholds,
}: Explanation): string {
  const section = (title: string, rows: readonly string[][]): string[] =>
    rows.length === 0 ? [] : [`  ${title}`, ...alignColumns(rows).map((line) => `    ${line}`)]
  return [
    policy
      ? `${variant} (${mode ?? policy}): ${current} replicas, ${loading} loading; last decided ${stored ?? 'nothing'}; would decide ${desired ?? 'nothing'}`
      : variant,
    `  Rule: ${rule}`,
    `  Limit: ${limit ?? 'none'}`,
    ...(shortage ? [`  Shortage: ${shortage}`] : []),
    ...(outOfReach ? [`  Objective: ${outOfReach}`] : []),
    ...(figures ? [`  Figures: ${numbersIn(figures).join(', ')}`] : []),
    ...(server ? [`  Server: ${server.name}, by ${server.toldBy}; ${numbersIn(server).join(', ')}`] : []),
    ...section(
      'Assumed',
      assumed.map((line) => [line]),
    ),
    ...section(
      'Samples',
      samples.map((sample) => [sample.pod, numbersIn(sample).join(', ')]),
    ),
    ...section(
      'Thresholds',
      thresholds.map(({ name, value, from }) => [name, String(value), from]),
    ),
  ].join('\n')
}
