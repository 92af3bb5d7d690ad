import { isDeepStrictEqual } from 'node:util'
import { crdName } from '../kube/definitions.ts'
import type { AdmissionFunction } from './admission.ts'
import type { KeyedFunction } from './functions.ts'
import type { Kind } from './kind.ts'
import { kindsFor, USES } from './kinds-used.ts'
import type { Metric } from './metrics.ts'
import type { EventHandler } from './on-event.ts'
import type { Routes } from './routes.ts'
import type { Settings } from './settings.ts'
import type { Source } from './source.ts'
import type { Tools } from './tool.ts'
import { kindsIn, type Versions } from './versions.ts'

export type AnyFunction = KeyedFunction | AdmissionFunction
export type Member = AnyFunction | EventHandler | Routes | Source | Versions

/** Lets a set's own settings decide which of its functions run. */
interface Selection<Values = unknown> {
  /** These are checked wherever the set is used, in its bridge and its manifests too. */
  readonly settings: Settings<Values>
  /**
   * Returns changes to the set's functions, by name: `undefined` leaves one out, and another function takes its place.
   * Throw to stop start-up. `leaderLease` is the name of the Lease, if the installation elects a leader.
   */
  choose(
    values: Values,
    installation: { readonly leaderLease: string | undefined },
  ): Readonly<Record<string, Member | undefined>>
  /** For a function, another that is not safe without it: a `--functions` that names that one takes this one too. */
  readonly comesWith?: Readonly<Record<string, string>>
}

/** Another flag for a setting. */
interface FlagAlias {
  /** The setting's name. */
  readonly of: string
  /** Turns what follows this flag into what the setting takes. */
  convert?(text: string): string
}

export interface SetOptions<Values = unknown> {
  readonly selection?: Selection<Values>
  /** Other defaults for the runtime's own settings, by name, such as `{ LEADER_ELECTION_ID: 'my-lease' }`. */
  readonly defaults?: Readonly<Record<string, string>>
  /** The flags of a program that the set replaces, without dashes: `{ 'lock-name': { of: 'LEADER_ELECTION_ID' } }`. */
  readonly aliases?: Readonly<Record<string, FlagAlias>>
  /** Files that `manifests` can install: a Prometheus rule file and a Grafana dashboard, by path from the set's module. */
  readonly monitoring?: { readonly alerts?: string; readonly dashboard?: string }
  /** Commands, run as `ebbtide MODULE COMMAND`. With `() => import('./tools.ts')`, only a command loads them. */
  readonly tools?: Tools | (() => Promise<{ readonly default: Tools }>)
  /** Every set accepts these programs' flags. Name those that its users know, and its help lists them too. */
  readonly showsFlagsOf?: readonly ('zap' | 'cluster-api')[]
}

/** Functions that deploy as one unit. */
export interface FunctionSet extends SetOptions {
  readonly name: string
  /** Every function and source, also those that settings have left out of the maps below. */
  readonly declared: Readonly<Record<string, Member>>
  readonly functions: ReadonlyMap<string, AnyFunction>
  readonly handlers: ReadonlyMap<string, EventHandler>
  readonly routes: ReadonlyMap<string, Routes>
  readonly sources: ReadonlyMap<string, Source>
  readonly versions: ReadonlyMap<string, Versions>
}

/** Short enough that every name made from it fits in a label value. */
const NAME = /^[a-z]([-a-z0-9]{0,26}[a-z0-9])?$/
const FORMS = new Set([
  'object',
  'namespace',
  'single',
  'schedule',
  'validator',
  'mutator',
  'event',
  'routes',
  'source',
  'versions',
])

/**
 * Groups functions into a set. A module that `ebbtide` loads has one as its default export. Each function's name is
 * its route, its field manager and its name in logs and metrics.
 *
 * @example
 * ```ts
 * const heartbeat = schedule('1m', { run: (c) => c.log.info('still here') })
 * export default functionSet('demo', { heartbeat })
 * ```
 */
export function functionSet<Values = unknown>(
  name: string,
  members: Readonly<Record<string, Member>>,
  options: SetOptions<Values> = {},
): FunctionSet {
  return withMembers({ ...options, name, declared: members }, members)
}

export function withMembers(
  whole: Omit<FunctionSet, 'functions' | 'handlers' | 'routes' | 'sources' | 'versions'>,
  members: Readonly<Record<string, Member>>,
): FunctionSet {
  const { name } = whole
  for (const candidate of [name, ...Object.keys(members)]) {
    if (!NAME.test(candidate)) {
      throw new TypeError(`the name "${candidate}" must be at most 28 lower-case letters, digits and hyphens`)
    }
  }
  const set = {
    ...whole,
    functions: new Map<string, AnyFunction>(),
    handlers: new Map<string, EventHandler>(),
    routes: new Map<string, Routes>(),
    sources: new Map<string, Source>(),
    versions: new Map<string, Versions>(),
  }
  for (const [functionName, declared] of Object.entries(members)) {
    if (!FORMS.has(declared?.form)) {
      throw new TypeError(`${name}/${functionName} must be made by reconciler(), schedule(), validator() or the like`)
    }
    if (declared.form === 'source') set.sources.set(functionName, declared)
    else if (declared.form === 'versions') set.versions.set(functionName, declared)
    else if (declared.form === 'event') set.handlers.set(functionName, declared)
    else if (declared.form === 'routes') set.routes.set(functionName, declared)
    else set.functions.set(functionName, declared)
  }
  refuseSharedChildren(set)
  refuseUnservedVersions(set)
  metricsOf(set)
  return set
}

function refuseUnservedVersions(set: FunctionSet): void {
  const all = [...set.versions]
  for (const [name, declared] of all) {
    const crd = crdName(declared.hub)
    const [first] = all.find(([, { hub }]) => crdName(hub) === crd) ?? []
    if (first !== name) throw new TypeError(`${first} and ${name} both give the versions of ${crd}: merge them`)
    const unserved = declared.others.flatMap(({ kind, served }) => (served === false ? kind.id : []))
    const served = kindsIn(declared).filter(({ id }) => !unserved.includes(id))
    const misfit = kindsOf(set).find((kind) => crdName(kind) === crd && !served.some(({ id }) => id === kind.id))
    if (misfit) throw new TypeError(`a function uses ${misfit.id}, which ${name} does not serve`)
  }
}

/** Whether the API server calls it, through the bridge. */
export function isWebhook(declared: Member): boolean {
  return isAdmission(declared) || declared.form === 'versions'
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

export function isAdmission(declared: Member): declared is AdmissionFunction {
  return declared.form === 'validator' || declared.form === 'mutator'
}

export function isKeyed(declared: Member): declared is KeyedFunction {
  return ['object', 'namespace', 'single', 'schedule'].includes(declared.form)
}

/** The set's routes that can be reached from outside the cluster, or the others. */
export function routesOf({ routes }: FunctionSet, which: 'public' | 'private'): [name: string, Routes][] {
  return [...routes].filter(([, each]) => (each.public === true) === (which === 'public'))
}

export function membersOf({ functions, handlers, routes, sources, versions }: FunctionSet): Member[] {
  return [functions, handlers, routes, sources, versions].flatMap((members): Member[] => [...members.values()])
}

/** Every kind that the set names anywhere, once. */
export function kindsOf(set: FunctionSet): Kind[] {
  const all = membersOf(set).flatMap((declared) => USES.flatMap((use) => kindsFor(declared, use)))
  return [...new Map(all.map((kind) => [kind.id, kind])).values()]
}

export function settingsOf(set: FunctionSet): Settings[] {
  return [...new Set([set.selection, ...membersOf(set)].flatMap((declared) => declared?.settings ?? []))]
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
