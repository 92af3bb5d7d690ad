import type { Key } from '../protocol/key.ts'
import type { ReadingContext } from './context.ts'
import type { Declarations } from './functions.ts'
import type { Kind } from './kind.ts'

interface SourceContext<Read extends Kind = never, Values = unknown> extends ReadingContext<Read, Values> {
  /** Queues a key of a function in this set. Resolves once the bridge has it, however many tries that takes. */
  send(functionName: string, key?: Key): Promise<void>
}

export interface SourceOptions<Read extends Kind = Kind, Values = unknown>
  extends Pick<Declarations<Read, never, Values>, 'reads' | 'settings'> {
  /** A port that `listen` opens. The manifests give it a Service. The source must authenticate its callers itself. */
  readonly port?: number
  /** Listens until `c.signal` aborts. If it throws or returns before that, it is started again with backoff. */
  listen(c: SourceContext<Read, Values>): Promise<void>
}

export interface Source extends SourceOptions {
  readonly form: 'source'
}

/**
 * A small always-on program that turns something outside Kubernetes into keys. It should do nothing else: the
 * function that it triggers reads the facts afresh, so a key that is sent twice does no harm.
 *
 * @example
 * ```ts
 * declare function changedNames(signal: AbortSignal): AsyncIterable<string>
 * const registry = source({
 *   async listen(c) {
 *     for await (const name of changedNames(c.signal)) await c.send('site', { namespace: 'web', name })
 *   },
 * })
 * ```
 */
export function source<Read extends Kind = never, Values = unknown>(options: SourceOptions<Read, Values>): Source {
  const { port = 1024 } = options
  if (!Number.isInteger(port) || port < 1024 || port > 65535)
    throw new TypeError(`the port of a source is ${port}: a Pod that is not root can open 1024 to 65535`)
  return { ...options, form: 'source' } as Source
}
