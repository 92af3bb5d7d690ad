import type {
  ChangeFilter,
  FunctionDescription,
  KeySource,
  SetDescription,
  Timing,
  WatchedKind,
} from '../protocol/description.ts'
import { parseDuration, toMilliseconds } from '../util/duration.ts'
import { hasEffects } from './admission.ts'
import { type AnyFunction, type FunctionSet, isAdmission, metricsOf } from './function-set.ts'
import type { KeyedFunction, Schedule } from './functions.ts'
import type { Kind } from './kind.ts'
import type { SettingValues } from './setting-values.ts'

/** Knative's own limit is 600 s, and it must be the later one. */
const LONGEST_RUN_MS = 540_000
/** The API server's own limit is 30 s. */
const LONGEST_REVIEW_MS = 28_000

/** Reduces a set to the JSON that drives its bridge. */
export function describeSet(set: FunctionSet, values: SettingValues): SetDescription {
  const all = [...set.functions]
  return {
    name: set.name,
    functions: all.flatMap(([name, declared]) => (isAdmission(declared) ? [] : describe(name, declared, values))),
    admission: all.flatMap(([name, declared]) =>
      isAdmission(declared)
        ? { name, path: declared.path, hasEffects: hasEffects(declared), timeoutMs: timeoutOf(name, declared) }
        : [],
    ),
    metrics: metricsOf(set),
  }
}

export function timeoutOf(name: string, declared: AnyFunction): number {
  const [fallback, longest] = isAdmission(declared) ? [8000, LONGEST_REVIEW_MS] : [30_000, LONGEST_RUN_MS]
  const ms = toMilliseconds(declared.timeout ?? fallback, `the timeout of ${name}`)
  if (ms <= 0 || ms > longest)
    throw new TypeError(`the timeout of ${name} must be above 0s and at most ${longest / 1000}s`)
  return ms
}

function describe(name: string, declared: KeyedFunction, values: SettingValues): FunctionDescription {
  const triggering = (kinds: readonly Kind[] = []): WatchedKind[] => kinds.map((kind) => watched(kind, 'always'))
  return {
    name,
    keys: describeKeys(name, declared, values),
    reads: declared.form === 'schedule' ? [] : triggering(declared.reads),
    owns: declared.form === 'object' ? triggering(declared.owns) : [],
    timeoutMs: timeoutOf(name, declared),
    minIntervalMs: toMilliseconds(declared.minInterval ?? 0, `the minInterval of ${name}`),
  }
}

function watched({ apiVersion, kind, plural, namespaced, wake, isAwaited }: Kind, fallback: ChangeFilter): WatchedKind {
  return { apiVersion, kind, plural, namespaced, wake: wake ?? fallback, isAwaited }
}

export function describeKeys(name: string, declared: KeyedFunction, values: SettingValues): KeySource {
  switch (declared.form) {
    case 'object':
      return { form: 'object', kind: watched(declared.primary, 'spec'), runsWhenGone: declared.gone !== undefined }
    case 'namespace': {
      const misfit = declared.of.find((kind) => !kind.namespaced)
      if (misfit) throw new TypeError(`${name} runs per namespace, but ${misfit.kind} has none: move it to reads`)
      return { form: 'namespace', kinds: declared.of.map((kind) => watched(kind, 'spec')) }
    }
    case 'single':
      return { form: 'single' }
    case 'schedule':
      return { form: 'schedule', timing: timing(name, declared, values) }
  }
}

function timing(name: string, { when, settings, timeZone = 'UTC' }: Schedule, values: SettingValues): Timing {
  const given = typeof when === 'function' ? when(values.onDemand(settings)) : when
  if (typeof given === 'string' && /^@|\s/.test(given)) return { cron: given, timeZone }
  const everyMs = typeof given === 'string' ? parseDuration(given) : given
  if (everyMs !== undefined && everyMs > 0 && Number.isFinite(everyMs)) return { everyMs }
  throw new TypeError(`the schedule of ${name} is "${given}": expected a period such as 30s, or a cron expression`)
}
