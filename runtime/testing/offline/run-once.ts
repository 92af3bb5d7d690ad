import { describeKeys } from '../../api/describe.ts'
import { type FunctionSet, isKeyed } from '../../api/function-set.ts'
import { isOfKind } from '../../kube/kind-ref.ts'
import { decodeEvent, encodeEvent } from '../../protocol/cloud-event.ts'
import type { KeySource } from '../../protocol/description.ts'
import { fitKey, keyFromText } from '../../protocol/key.ts'
import type { RunResult } from '../../protocol/result.ts'
import { ChildCache } from '../../server/reconcile/child-cache.ts'
import { execute, handleEvent } from '../../server/reconcile/execute.ts'
import { type Recorded, type Recording, type Surroundings, startRecording } from './recording.ts'

export interface RunOnceOptions extends Surroundings {
  /** As on the command line: `NAMESPACE/NAME`. By default that of the first object of the function's own kind. */
  readonly key?: string
  /** For an `onEvent` function. The type is by default the first that it takes. */
  readonly event?: {
    readonly type?: string
    readonly source?: string
    readonly subject?: string
    readonly data?: unknown
  }
}

/** How one run ended, and what it did. */
export type RecordedRun = Recorded &
  Pick<RunResult, 'outcome' | 'error' | 'gone' | 'idle' | 'requeueAfterMs' | 'gauges' | 'increments' | 'enqueue'>

/**
 * Runs one function once, against the given objects and no cluster, and records what it does.
 *
 * @example
 * ```ts
 * const copy = reconciler(Secret, {
 *   owns: [ConfigMap],
 *   reconcile: async ({ metadata: { name } }, c) => void (await c.apply(ConfigMap, { metadata: { name } })),
 * })
 * const objects = [given(Secret, { metadata: { name: 'login' } })]
 * const run = await runOnce(functionSet('demo', { copy }), 'copy', { objects })
 * console.log(run.outcome, run.writesTo(ConfigMap))
 * ```
 */
export async function runOnce(set: FunctionSet, name: string, options: RunOnceOptions = {}): Promise<RecordedRun> {
  const recording = await startRecording(set, name, options)
  const { outcome, error, gone, idle, requeueAfterMs, gauges, increments, enqueue } = await call(
    recording,
    name,
    options,
  )
  return { outcome, error, gone, idle, requeueAfterMs, gauges, increments, enqueue, ...recording.finish() }
}

function call({ host, declaration }: Recording, name: string, options: RunOnceOptions): Promise<RunResult> {
  const [invocation, signal] = [{ host, name, log: host.log }, new AbortController().signal]
  if (declaration.form === 'event') {
    const { type = declaration.types[0] ?? '', source = '/test', subject, data = null } = options.event ?? {}
    if (!declaration.types.includes(type)) throw new TypeError(`${name} takes only ${declaration.types.join(', ')}`)
    const message = encodeEvent({ type, source, data: JSON.stringify(data), attributes: subject ? { subject } : {} })
    return handleEvent({ ...invocation, declaration, key: {} }, decodeEvent(message), signal)
  }
  if (!isKeyed(declaration)) throw new TypeError(`${name} is an admission function: use reviewOnce`)
  const keys = describeKeys(name, declaration, host.settings)
  const key = fitKey(keyFromText(options.key ?? firstKey(name, keys, options), keys), keys, host.watchNamespace)
  return execute({ ...invocation, declaration, key }, { keys, cache: new ChildCache(invocation.host) }, signal)
}

function firstKey(name: string, keys: KeySource, { objects = [] }: Surroundings): string {
  if (keys.form !== 'object' && keys.form !== 'namespace') return ''
  const kinds = keys.form === 'object' ? [keys.kind] : keys.kinds
  const { metadata } = objects.find((object) => kinds.some((kind) => isOfKind(object, kind))) ?? {}
  if (!metadata) throw new TypeError(`${name} needs a key, or a ${kinds[0]?.kind} among the objects`)
  const { namespace = 'default' } = metadata
  if (keys.form === 'namespace') return namespace
  return keys.kind.namespaced ? `${namespace}/${metadata.name}` : metadata.name
}
