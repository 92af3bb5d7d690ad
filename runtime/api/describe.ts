import { type ObjectFilter, type ObjectSelector, toObjectFilter } from '../kube/object-selector.ts'
import type {
  AdmissionDescription,
  ChangeFilter,
  FunctionDescription,
  KeySource,
  ScheduleKeys,
  SetDescription,
  Timing,
  WatchedKind,
} from '../protocol/description.ts'
import { parseDuration, toMilliseconds } from '../util/duration.ts'
import { type AdmissionFunction, hasEffects } from './admission.ts'
import { finalizersOf } from './finalizers.ts'
import { type FunctionSet, isAdmission, isWebhook, type Member, metricsOf } from './function-set.ts'
import type { Configured, KeyedFunction, Schedule } from './functions.ts'
import type { Kind } from './kind.ts'
import type { SettingValues } from './setting-values.ts'
import type { Source } from './source.ts'

/** Knative's own limit is 600 s, and it must be the later one. */
const LONGEST_RUN_MS = 540_000
/** The API server's own limit is 30 s. */
const LONGEST_REVIEW_MS = 28_000
/** A job that is meant for the night must not run the next morning. */
const CRON_STARTING_DEADLINE = '1h'

/** Reduces a set to the JSON that drives its bridge. */
export function describeSet(set: FunctionSet, values: SettingValues, installation: string = set.name): SetDescription {
  const all = [...set.functions]
  const keysOf = (name: string, declared: KeyedFunction): KeySource => {
    const keys = describeKeys(name, declared, values)
    if (keys.form !== 'object' || declared.form !== 'object') return keys
    const { own } = finalizersOf({ setName: set.name, installation }, name, declared)
    return { ...keys, kind: { ...keys.kind, finalizers: own } }
  }
  return {
    name: set.name,
    functions: all.flatMap(([name, declared]) =>
      isAdmission(declared) ? [] : describe(name, declared, keysOf(name, declared)),
    ),
    admission: [
      ...all.flatMap(([name, declared]) => (isAdmission(declared) ? describeAdmission(name, declared) : [])),
      ...[...set.versions].map(([name, declared]) => ({
        ...{ name, hasEffects: false, timeoutMs: timeoutOf(name, declared) },
        converts: watched(declared.hub, 'never'),
      })),
    ],
    handlers: [...set.handlers].map(([name, each]) => ({ name, types: each.types, timeoutMs: timeoutOf(name, each) })),
    metrics: metricsOf(set),
  }
}

export function timeoutOf(name: string, declared: Exclude<Member, Source>): number {
  const [fallback, longest] = isWebhook(declared) ? [8000, LONGEST_REVIEW_MS] : [30_000, LONGEST_RUN_MS]
  const ms = toMilliseconds(declared.timeout ?? fallback, `the timeout of ${name}`)
  if (ms <= 0 || ms > longest)
    throw new TypeError(`the timeout of ${name} must be above 0s and at most ${longest / 1000}s`)
  return ms
}

function describe(name: string, declared: KeyedFunction, keys: KeySource): FunctionDescription {
  const triggering = (kinds: readonly Kind[] = []): WatchedKind[] => kinds.map((kind) => watched(kind, 'always'))
  return {
    name,
    keys,
    reads: declared.form === 'schedule' ? [] : triggering(declared.reads),
    owns: declared.form === 'object' ? triggering(declared.owns) : [],
    timeoutMs: timeoutOf(name, declared),
    minIntervalMs: toMilliseconds(declared.minInterval ?? 0, `the minInterval of ${name}`),
  }
}

function describeAdmission(name: string, declared: AdmissionFunction): AdmissionDescription {
  const { path, target, onlyBeside } = declared
  if (onlyBeside && !(onlyBeside.namespaced && target.namespaced))
    throw new TypeError(`the onlyBeside of ${name} needs two kinds that have namespaces`)
  const [timeoutMs, beside] = [timeoutOf(name, declared), onlyBeside && watched(onlyBeside, 'never')]
  return { name, path, hasEffects: hasEffects(declared), timeoutMs, onlyBeside: beside }
}

function watched(given: Kind, fallback: ChangeFilter, filter?: ObjectFilter): WatchedKind {
  const { apiVersion, kind, plural, namespaced, fallbacks, wake, isAwaited } = given
  return { apiVersion, kind, plural, namespaced, fallbacks, wake: wake ?? fallback, isAwaited, filter }
}

export function describeKeys(name: string, declared: KeyedFunction, values: SettingValues): KeySource {
  const settings = values.onDemand(declared.settings)
  const selected = (kind: Kind, select: Configured<ObjectSelector, unknown> | undefined): WatchedKind =>
    watched(kind, 'spec', select && filterFor(name, kind, resolve(select, settings)))
  switch (declared.form) {
    case 'object': {
      // The last run of a deleted object sends the events that its finalizer's run could not.
      const runsWhenGone = declared.gone !== undefined || Boolean(declared.emits?.length)
      return { form: 'object', kind: selected(declared.primary, declared.select), runsWhenGone }
    }
    case 'namespace': {
      const misfit = declared.of.find((kind) => !kind.namespaced)
      if (misfit) throw new TypeError(`${name} runs per namespace, but ${misfit.kind} has none: move it to reads`)
      if (declared.select && declared.of.length === 0) throw new TypeError(`${name} names no kind to select from`)
      return { form: 'namespace', kinds: declared.of.map((kind) => selected(kind, declared.select)) }
    }
    case 'single':
      return { form: 'single' }
    case 'schedule': {
      const resumeOn = (declared.resumeOn ?? []).map((each) =>
        'id' in each ? selected(each, undefined) : selected(each.kind, each.select),
      )
      return { ...scheduleOf(name, declared, settings), resumeOn }
    }
  }
}

function resolve<T extends string | number | object>(given: Configured<T, unknown>, settings: unknown): T {
  return typeof given === 'function' ? given(settings) : given
}

function filterFor(name: string, kind: Kind, selector: ObjectSelector): ObjectFilter {
  if (selector.namespaces && !kind.namespaced && kind.id !== 'v1/Namespace')
    throw new TypeError(`${name} selects by namespace, but a ${kind.kind} has none`)
  try {
    return toObjectFilter(selector)
  } catch (cause) {
    throw new TypeError(`the select of ${name} is invalid`, { cause })
  }
}

function scheduleOf(name: string, declared: Schedule, settings: unknown): Omit<ScheduleKeys, 'resumeOn'> {
  const timing = timingOf(name, resolve(declared.when, settings), resolve(declared.timeZone ?? 'UTC', settings))
  const { startingDeadline = 'cron' in timing ? CRON_STARTING_DEADLINE : undefined } = declared
  const startingDeadlineMs =
    startingDeadline === undefined
      ? undefined
      : toMilliseconds(resolve(startingDeadline, settings), `the startingDeadline of ${name}`)
  return { form: 'schedule', timing, startingDeadlineMs }
}

function timingOf(name: string, when: string | number, timeZone: string): Timing {
  if (typeof when === 'string' && /^@|\s/.test(when)) return { cron: when, timeZone }
  const everyMs = typeof when === 'string' ? parseDuration(when) : when
  if (everyMs !== undefined && everyMs > 0 && Number.isFinite(everyMs)) return { everyMs, timeZone }
  throw new TypeError(`the schedule of ${name} is "${when}": expected a period such as 30s, or a cron expression`)
}
