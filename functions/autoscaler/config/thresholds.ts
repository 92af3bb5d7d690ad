import { z } from 'zod'
import { fields, type MapData, overlay, type ParsedMap, type Problem, parseMap, unknownFields } from './entries.ts'
import { Limiter, type LimiterItem } from './limiters.ts'

const Parameters = z.looseObject({
  enabled: fields.boolean,
  score: fields.number,
  scaleUpThreshold: fields.number,
  scaleDownBoundary: fields.number,
})
const Analyzer = Parameters.extend({ name: fields.text, type: fields.text, parameters: fields.of(Parameters) })
export type AnalyzerItem = z.output<typeof Analyzer>

/** WVA 0.9 says `type` for `name`, and has the other fields under `parameters`. */
function flattened(item: AnalyzerItem): AnalyzerItem {
  const given = Object.entries(item.parameters ?? {}).filter(([, value]) => value !== undefined)
  return { ...item, ...Object.fromEntries(given), name: item.type ?? item.name }
}

/** The fields of `wva-saturation-scaling-config` that belong to no one policy. */
export interface Thresholds {
  /** A replica at or above this share of its KV cache is saturated. */
  readonly kvCacheThreshold: number
  /** A replica with this many waiting requests is saturated. */
  readonly queueLengthThreshold: number
  readonly priority: number
  /** A policy's name, or `default` for the installation's. */
  readonly policy: string
  /** These two are how WVA's config chooses the installation's policy. */
  readonly analyzerName: string
  readonly analyzers: readonly AnalyzerItem[]
  readonly enableLimiter: boolean
  readonly limiters: readonly LimiterItem[]
  /** Where it is set, it wins over the scale-to-zero ConfigMap. */
  readonly scaleToZero: { readonly enabled?: boolean | undefined }
}

export type Rule = readonly [holds: boolean, otherwise: string]

export interface Installation {
  /** Workloads are scaled with no HPA in between. */
  readonly actsDirectly?: boolean
}

/** The fields that one policy adds to `wva-saturation-scaling-config`. No two policies may use the same name. */
export interface FieldSet<Values = object> {
  readonly fields: { readonly [Name in keyof Values]: z.ZodType<Values[Name] | undefined> }
  defaults(installation: Installation): Values
  /** Fields that state a goal. An entry that gives one to models of another policy is reported. */
  readonly goals?: readonly string[]
  /** Validation rules. An entry that breaks one is ignored and reported. */
  rules?(values: Values & Thresholds): readonly Rule[]
}

/** What the config must know of a policy. */
export interface Configurable {
  readonly name: string
  readonly settings: { readonly fieldSet?: FieldSet }
}

export const BUILT_IN: Thresholds = {
  kvCacheThreshold: 0.8,
  queueLengthThreshold: 5,
  priority: 1,
  policy: 'default',
  analyzerName: '',
  analyzers: [],
  enableLimiter: false,
  limiters: [],
  scaleToZero: {},
}

const ANALYZER_NAMES = ['saturation', 'queueing-model']

export function isShare(value: number): boolean {
  return value >= 0 && value <= 1
}

/** With the fields of every policy. */
export function builtInFor(policies: readonly Configurable[], installation: Installation): Thresholds {
  return Object.assign({ ...BUILT_IN }, ...policies.map(({ settings }) => settings.fieldSet?.defaults(installation)))
}

/** Returns a parser whose values also have the fields of every policy. */
export function thresholdsParser(
  policies: readonly Configurable[],
  installation: Installation,
): (data: MapData) => ParsedMap<Thresholds> {
  const fieldSets = policies.flatMap(({ settings }) => settings.fieldSet ?? [])
  const added: object = Object.assign({}, ...fieldSets.map((set) => set.fields))
  const names = [...policies.map(({ name }) => name), 'default']
  const Entry = z.object({
    model_id: fields.text,
    namespace: fields.text,
    policy: fields.of(z.enum(names, `expected one of ${names.join(', ')}`)),
    kvCacheThreshold: fields.number,
    queueLengthThreshold: fields.number,
    priority: fields.numberOrUnset,
    analyzerName: fields.text,
    analyzers: fields.of(z.array(Analyzer.transform(flattened), 'expected a list')),
    enableLimiter: fields.boolean,
    limiters: fields.of(z.array(Limiter, 'expected a list')),
    scaleToZero: fields.of(
      z
        .strictObject({ enabled: fields.boolean }, 'expected enabled: true or enabled: false')
        .transform((given) => (given.enabled === undefined ? undefined : given)),
    ),
    enableRescale: fields.boolean,
    ...added,
  })
  const builtIn = builtInFor(policies, installation)
  return (data) => {
    const parsed = parseMap(data, Entry, {
      builtIn,
      merge(under, entry, { warn }) {
        for (const message of analyzerWarnings(entry)) warn(message)
        const merged = overlay(under, entry)
        if (entry.enableRescale) warn('enableRescale is not supported: only GPUs that are free are shared')
        if (entry.limiters?.length && !merged.enableLimiter) warn('limiters does nothing without enableLimiter: true')
        const rules = [...commonRules(merged), ...fieldSets.flatMap((set) => set.rules?.(merged) ?? [])]
        return rules.find(([holds]) => !holds)?.[1] ?? merged
      },
    })
    return { ...parsed, problems: [...parsed.problems, ...unheededGoals(parsed, policies)] }
  }
}

/** The default entry's goal is heeded if any entry that inherits it has the right policy. */
function unheededGoals(
  { base, overrides, entries }: ParsedMap<Thresholds>,
  policies: readonly Configurable[],
): Problem[] {
  return [...entries].flatMap(([model, { key, given }]) => {
    const own = overrides.get(model)
    const reached = own ? [own] : [base, ...overrides.values()]
    return policies.flatMap(({ name, settings }) => {
      const goal = settings.fieldSet?.goals?.find((field) => Reflect.get(given, field) !== undefined)
      if (!goal || reached.some(({ policy }) => policy === name)) return []
      return { key, message: `${goal} does nothing without policy: ${name}` }
    })
  })
}

function analyzerWarnings({ analyzerName, analyzers = [] }: Partial<Thresholds>): string[] {
  const warnings = analyzers.flatMap((item) => [
    ...unknownFields(item, Analyzer).map((message) => `analyzers: ${message}`),
    ...(item.name === 'saturation'
      ? []
      : [`analyzers: an item named "${item.name ?? ''}" does nothing; only saturation is supported`]),
  ])
  if (!analyzerName || ANALYZER_NAMES.includes(analyzerName)) return warnings
  const choices = ANALYZER_NAMES.join(' or ')
  return [`analyzerName ${analyzerName} is unknown and ignored; use ${choices}, or leave it out`, ...warnings]
}

function commonRules({ kvCacheThreshold, queueLengthThreshold, priority, analyzers }: Thresholds): Rule[] {
  return [
    [isShare(kvCacheThreshold), 'kvCacheThreshold must be from 0 to 1'],
    [queueLengthThreshold >= 0, 'queueLengthThreshold must not be negative'],
    [priority >= 0, 'priority must not be negative'],
    [analyzers.every(({ score = 0 }) => score >= 0), 'score must not be negative'],
  ]
}
