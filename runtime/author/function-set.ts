import { isDeepStrictEqual } from 'node:util'
import type { AdmissionFunction } from './admission.ts'
import { WRITE_VERBS } from './context.ts'
import type { KeyedFunction } from './functions.ts'
import type { Kind } from './kind.ts'
import type { Metric } from './metrics.ts'
import type { Settings } from './settings.ts'

export type AnyFunction = KeyedFunction | AdmissionFunction

export interface SetOptions {
  /** Other defaults for the runtime's own settings, by name, such as `{ LEADER_ELECTION_ID: 'my-lease' }`. */
  readonly defaults?: Readonly<Record<string, string>>
}

/** Functions that deploy as one unit. */
export interface FunctionSet extends SetOptions {
  readonly name: string
  readonly functions: ReadonlyMap<string, AnyFunction>
}

/** Short enough that every name made from it fits in a label value. */
const NAME = /^[a-z]([-a-z0-9]{0,26}[a-z0-9])?$/
const FORMS = new Set(['object', 'namespace', 'single', 'schedule', 'validator', 'mutator'])

/**
 * Groups functions into a set. A module that `ebbtide` loads has one as its default export. Each function's name is
 * its route, its field manager and its name in logs and metrics.
 */
export function functionSet(
  name: string,
  functions: Readonly<Record<string, AnyFunction>>,
  options: SetOptions = {},
): FunctionSet {
  const set = { ...options, name, functions: new Map(Object.entries(functions)) }
  for (const candidate of [name, ...set.functions.keys()]) {
    if (!NAME.test(candidate)) {
      throw new TypeError(`the name "${candidate}" must be at most 28 lower-case letters, digits and hyphens`)
    }
  }
  for (const [functionName, declared] of set.functions) {
    if (!FORMS.has(declared?.form)) {
      throw new TypeError(`${name}/${functionName} must be made by reconciler(), schedule(), validator() or the like`)
    }
  }
  refuseSharedChildren(set)
  metricsOf(set)
  return set
}

/** Children are told apart by their parent's UID alone, so two such reconcilers would prune each other's. */
function refuseSharedChildren({ functions }: FunctionSet): void {
  const owners = new Map<string, string>()
  for (const [name, declared] of functions) {
    if (declared.form !== 'object') continue
    for (const child of declared.owns ?? []) {
      const pair = `${declared.primary.id} ${child.id}`
      const rival = owners.get(pair) ?? name
      if (rival !== name) {
        throw new TypeError(`${rival} and ${name} both own each ${declared.primary.kind}'s ${child.plural}: merge them`)
      }
      owners.set(pair, name)
    }
  }
}

export function isAdmission(declared: AnyFunction): declared is AdmissionFunction {
  return declared.form === 'validator' || declared.form === 'mutator'
}

export function readableKinds(declared: AnyFunction): Kind[] {
  const reads = declared.reads ?? []
  if (declared.form === 'object') return [declared.primary, ...(declared.owns ?? []), ...reads]
  return declared.form === 'namespace' ? [...declared.of, ...reads] : [...reads]
}

/** Every kind that the set names anywhere, once. */
export function kindsOf(set: FunctionSet): Kind[] {
  const all = [...set.functions.values()].flatMap((declared) => [
    ...(isAdmission(declared) ? [declared.target] : []),
    ...readableKinds(declared),
    ...WRITE_VERBS.flatMap((verb) => declared.writes?.[verb] ?? []),
  ])
  return [...new Map(all.map((kind) => [kind.id, kind])).values()]
}

export function settingsOf(set: FunctionSet): Settings[] {
  return [...new Set([...set.functions.values()].flatMap((declared) => declared.settings ?? []))]
}

export function metricsOf(set: FunctionSet): Metric[] {
  const byName = new Map<string, Metric>()
  for (const declared of set.functions.values()) {
    for (const metric of isAdmission(declared) ? [] : (declared.metrics ?? [])) {
      if (!isDeepStrictEqual(byName.get(metric.name) ?? metric, metric)) {
        throw new TypeError(`the metric ${metric.name} is declared in two different ways`)
      }
      byName.set(metric.name, metric)
    }
  }
  return [...byName.values()]
}
