import type { ReadingContext, Writes, WritingContext } from '../../api/context.ts'
import { WRITE_VERBS } from '../../api/context.ts'
import type { EmitOptions } from '../../api/events.ts'
import { isKeyed } from '../../api/function-set.ts'
import type { AnyContext } from '../../api/functions.ts'
import type { Kind } from '../../api/kind.ts'
import { kindsFor } from '../../api/kinds-used.ts'
import type { Metric } from '../../api/metrics.ts'
import { PermanentError } from '../../api/outcome.ts'
import type { State } from '../../api/state.ts'
import { kindId } from '../../kube/kind-ref.ts'
import { objectPath } from '../../kube/paths.ts'
import { keyText } from '../../protocol/key.ts'
import type { Sample } from '../../protocol/result.ts'
import { CONFIG_MAP, type DocumentPlace, loadDocument, type StateDocument } from '../../state/document.ts'
import { digest } from '../../util/digest.ts'
import { toEmitted } from '../events/emitted.ts'
import { createOrPatch } from './create-or-patch.ts'
import type { Host } from './host.ts'
import { recordEvent } from './kubernetes-events.ts'
import { exec, logs } from './pods.ts'
import { get, getScale, list, listMetadata } from './reader.ts'
import type { Run } from './run.ts'
import { create, patch, remove, saveStatus, scale } from './writer.ts'

/** What keyed and admission functions both have. */
export function clusterContext(
  run: Run,
): ReadingContext<Kind, unknown> & WritingContext<Required<Writes>> & Pick<AnyContext, 'createOrPatch'> {
  const { host, declaration } = run
  return {
    settings: host.settings.of(declaration.settings),
    log: run.log,
    signal: run.signal,
    dryRun: host.dryRun ?? false,
    watchNamespace: host.watchNamespace,
    now: () => new Date(host.now()),
    get: (kind, name) => get(run, kind, name),
    list: (kind, options) => list(run, kind, options, (object) => object),
    collect: (kind, options, keep) => list(run, kind, options, keep),
    listMetadata: (kind, options) => listMetadata(run, kind, options),
    getScale: (object) => getScale(run, object),
    create: (kind, object, options) => create(run, kind, object, options?.dryRun),
    patch: async (object, changes) => (await patch(run, object, changes)) as typeof object,
    createOrPatch: (kind, identity, ...rest) => createOrPatch(run, kind, identity, ...rest),
    delete: (object, options) => remove(run, object, options),
    saveStatus: async (object, status) => (await saveStatus(run, object, status)) as typeof object,
    scale: (object, replicas) => scale(run, object, replicas),
    event: (about, report) => recordEvent(run, run.kube, about, report),
    state: (state, key) => openState(run, state, key),
  }
}

async function openState<Entry>(run: Run, state: State<Entry>, key: string | undefined): Promise<StateDocument<Entry>> {
  const { host, declaration } = run
  if (!('state' in declaration && declaration.state?.includes(state)))
    throw undeclared(run, `the state ${state.name}`, 'state')
  if (!state.keyed !== (key === undefined))
    throw new TypeError(`the state ${state.name} ${state.keyed ? 'needs a key' : 'takes no key, as it is not keyed'}`)
  const document = await loadDocument(run.kube, statePlace(host, state, key), state, { isTransient: state.keyed })
  for (const damage of document.damage) run.log.warn({ state: state.name, damage }, 'part of the state is unreadable')
  return document
}

export function statePlace({ namespace, installation }: Host, state: State, key: string | undefined): DocumentPlace {
  // The name is also a label's value, so it has no room for the installation's name beside a digest.
  const name =
    key === undefined
      ? `${installation}.${state.name}`
      : `ebbtide-${state.name}.${digest(`${installation} ${key}`, 32)}`
  return { namespace, name }
}

export function keyedContext(run: Run): AnyContext {
  return {
    ...clusterContext(run),
    gauge(metric, labels, value) {
      run.reply.gauges.push(sample(run, metric, labels, value))
    },
    count(metric, labels, by = 1) {
      if (by < 0) throw new RangeError(`the counter ${metric.name} cannot go down`)
      run.reply.increments.push(sample(run, metric, labels, by))
    },
    enqueue(functionName, { namespace, name } = {}) {
      if (canBeQueued(run, functionName)) run.reply.enqueue.push({ function: functionName, namespace, name })
    },
    emit(type, event, options = {}) {
      const { host, declaration, name, key, traceparent } = run
      if (!('emits' in declaration && declaration.emits?.some((each) => each.type === type.type)))
        throw undeclared(run, `the event type ${type.type}`, 'emits')
      run.signal.throwIfAborted()
      const time = new Date(host.now()).toISOString()
      const defaults = { source: `/ebbtide/${host.installation}/${name}`, subject: keyText(key), time, traceparent }
      const [emitted, isRecordedIn] = [toEmitted(type, event, defaults), recordedBy(run, options)]
      run.outbox?.add(emitted, isRecordedIn)
    },
    exec: (pod, command, options) => exec(run, pod, command, options),
    logs: (pod, options) => logs(run, pod, options),
    done: (options) => run.outcomes.make('done', options),
  }
}

/** `false` for a function that the settings have turned off. Throws for one that the set does not have. */
export function canBeQueued({ host: { set } }: Run, functionName: string): boolean {
  const target = Object.hasOwn(set.declared, functionName) ? set.declared[functionName] : undefined
  if (target && isKeyed(target)) return set.functions.has(functionName)
  throw new PermanentError('UnknownFunction', `the set has no function "${functionName}" that can be queued`)
}

/** Which object's write, by its path, records an event. */
function recordedBy(run: Run, { recordedIn }: EmitOptions): ((path: string) => boolean) | undefined {
  if (!recordedIn) return undefined
  const { host, declaration } = run
  if (!('metadata' in recordedIn)) {
    if (recordedIn.keyed) throw new TypeError(`recordedIn cannot be ${recordedIn.name}, which is a keyed state`)
    const first = objectPath(CONFIG_MAP, { namespace: host.namespace, name: `${host.installation}.${recordedIn.name}` })
    return (path) => path.replace(/\.[01]+$/, '') === first
  }
  const written = (['key', 'own', ...WRITE_VERBS] as const).flatMap((use) => kindsFor(declaration, use))
  const kind = written.find(({ id }) => id === kindId(recordedIn))
  if (!kind) throw undeclared(run, kindId(recordedIn), 'writes')
  const wanted = objectPath(kind, recordedIn.metadata)
  return (path) => path === wanted
}

function sample(run: Run, metric: Metric, given: Readonly<Record<string, string | undefined>>, value: number): Sample {
  const declared = 'metrics' in run.declaration ? (run.declaration.metrics ?? []) : []
  if (!declared.some(({ name }) => name === metric.name)) throw undeclared(run, `the metric ${metric.name}`, 'metrics')
  if (!Number.isFinite(value)) throw new RangeError(`the metric ${metric.name} cannot take the value ${value}`)
  const labels = metric.labels.flatMap((label) => (given[label] ? [[label, String(given[label])]] : []))
  return { name: metric.name, labels: Object.fromEntries(labels), value }
}

function undeclared(run: Run, what: string, option: string): PermanentError {
  return new PermanentError('Undeclared', `${run.name} uses ${what} without declaring it: add it to ${option}`)
}
