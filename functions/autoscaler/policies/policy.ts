import type { Config } from '../config/config.ts'
import type { FieldSet, Thresholds } from '../config/thresholds.ts'
import type { Learning, Section } from '../model/memory.ts'
import type { Proposal } from '../model/proposal.ts'
import { Reason } from '../model/reason.ts'
import type { ObservedModel, ObservedVariant, Sample, Signal } from '../model/sample.ts'
import type { ServedVariant, ServerTraits } from '../model/server.ts'
import type { ModelRef } from '../model/variant.ts'

/** A way to tell how many replicas a model needs. `index.ts` lists them. */
export interface Policy<Settings = unknown> {
  /** What `policy` in the ConfigMap, `simulate` and `explain` call it. */
  readonly name: string
  readonly settings: PolicySettings<Settings>
  /** Of the demand and capacity in its analysis, if it makes one. The gauges of load go by it. */
  readonly unit?: 'tokens' | 'requests a second'
  /** What Prometheus is asked for, beyond `kv`, `queue` and the `COMMON_SIGNALS`. */
  readonly signals: readonly Signal[]
  /** What it needs only under some settings. */
  moreSignals?(settings: Settings): readonly Signal[]
  /** The sections of learned state that it keeps from cycle to cycle. */
  readonly learns?: readonly Section[]
  /** `decide` is called for each role of a model by itself, and a gap in one role's data does not hold the others. */
  readonly isPerRole?: boolean
  /** It waits before it shrinks, so the guard adds no wait of its own. */
  readonly delaysShrinking?: boolean
  /** Settings for `simulate --tune` to try. */
  readonly tunings?: readonly Readonly<Record<string, number>>[]
  /** Pure but for what it notes in the cycle. If it throws, this model gets no decision and the others are unharmed. */
  decide(model: PolicyInput, settings: Settings, cycle: Cycle): Proposal
  /** What it assumes in place of signals that this variant's server never has, for `explain`. */
  assumes?(member: ObservedVariant, signals: readonly Signal[]): readonly Reason[]
  /** The names of series that a replica should have and lacks, for `doctor`. */
  missingFrom?(sample: Sample, server: ServerTraits, signals: readonly Signal[]): readonly (string | undefined)[]
}

export function signalsOf(policy: Policy, config: Config, model: ModelRef): readonly Signal[] {
  const settings = policy.moreSignals && policy.settings.resolve(config, model)
  if (!policy.moreSignals || settings instanceof Reason) return policy.signals
  return [...policy.signals, ...policy.moreSignals(settings)]
}

/** At least one of the members has samples. */
export interface PolicyInput extends ObservedModel {
  /** Set while data is missing. The guard then lets nothing shrink, so a policy should not count on shrinking. */
  readonly gap: Reason | undefined
}

export interface Cycle extends Learning {
  /** Every variant, also those scaled to zero, by model and name. */
  readonly fleet: readonly ServedVariant[]
  /** One instance for the whole cycle, for what a policy shares among its models. */
  shared<Shared extends object>(type: new (cycle: Cycle) => Shared): Shared
}

/** A value that `explain` lists. */
export interface ShownSetting {
  readonly name: string
  readonly value: string | number | boolean
  /** The ConfigMap field that it comes from, if that is not `name`. */
  readonly field?: string
}

export interface PolicySettings<Settings> {
  readonly fieldSet?: FieldSet
  /** A model's settings, or why it has none. */
  resolve(config: Config, model: ModelRef): Settings | Reason
  show(settings: Settings): ShownSetting[]
}

export function shown(values: Readonly<Record<string, ShownSetting['value']>>): ShownSetting[] {
  return Object.entries(values).map(([name, value]) => ({ name, value }))
}

/** Settings that are fields of the thresholds ConfigMap. By default `explain` lists those that the policy adds. */
export function settingsInThresholds<Values extends { [Name in keyof Values]: ShownSetting['value'] }>(
  fieldSet: FieldSet<Values> & { show?(settings: Values & Thresholds): ShownSetting[] },
): PolicySettings<Values & Thresholds> {
  const names = Object.keys(fieldSet.fields) as (keyof Values & string)[]
  return {
    fieldSet,
    resolve(config, model) {
      const thresholds = config.thresholds(model)
      // The config was parsed with the field sets of all policies, this one among them.
      return thresholds instanceof Reason ? thresholds : (thresholds as Values & Thresholds)
    },
    show: fieldSet.show ?? ((settings: Values) => names.map((name) => ({ name, value: settings[name] }))),
  }
}
