import type { Member } from '../../api/function-set.ts'
import type { Kind } from '../../api/kind.ts'
import { kindsFor, type Use } from '../../api/kinds-used.ts'
import { PermanentError } from '../../api/outcome.ts'
import { KubeClient } from '../../kube/client.ts'
import { type KindRef, kindId } from '../../kube/kind-ref.ts'
import type { ObjectRef } from '../../kube/objects.ts'
import { SecretValues } from '../../kube/secret-values.ts'
import { until } from '../../kube/transport.ts'
import { type Key, keyId } from '../../protocol/key.ts'
import type { RunResult } from '../../protocol/result.ts'
import { sharedAbortController } from '../../util/deadline.ts'
import type { Logger } from '../../util/logger.ts'
import { Outbox } from '../events/outbox.ts'
import type { Host } from './host.ts'
import { Ledger } from './ledger.ts'
import { maskedLogger } from './masked-logger.ts'
import { Outcomes } from './outcomes.ts'
import type { Primary } from './primary.ts'

export interface Invocation {
  readonly host: Host
  readonly name: string
  readonly declaration: Member
  readonly key: Key
  readonly log: Logger
  readonly traceparent?: string | undefined
}

/** The state of one run of one function. */
export class Run implements Invocation {
  readonly host: Host
  readonly name: string
  readonly declaration: Member
  readonly key: Key
  readonly log: Logger
  readonly traceparent: string | undefined
  readonly fieldManager: string
  /** For a function that emits events, in a set that has a sink. */
  readonly outbox: Outbox | undefined
  /** Refuses every request once the run has ended, because a timeout does not stop the function's code. */
  readonly kube: KubeClient
  readonly ledger = new Ledger()
  /** The values of the Secrets and secret settings that the run has handled. */
  readonly secrets = new SecretValues()
  readonly outcomes = new Outcomes()
  readonly reply: Pick<RunResult, 'gauges' | 'increments' | 'enqueue'> = { gauges: [], increments: [], enqueue: [] }
  /** Set once, when a reconciler's object has been read. */
  primary: Primary | undefined
  readonly lifetime = sharedAbortController()

  constructor({ host, name, declaration, key, log, traceparent }: Invocation) {
    this.traceparent = traceparent
    this.host = host
    this.name = name
    this.declaration = declaration
    this.key = key
    this.log = maskedLogger(log, this.secrets)
    for (const value of host.settings.secretsOf(declaration.settings)) this.secrets.add(value)
    this.fieldManager = `${host.set.name}/${name}`
    const { fieldManager } = this
    const sink = 'emits' in declaration && declaration.emits?.length && !host.dryRun ? host.sink : undefined
    const owner = `${host.installation} ${name} ${keyId(key)}`
    const outbox = sink && new Outbox({ ...host, sink, owner, fieldManager, log: this.log })
    const send = until(this.signal, host.send)
    this.outbox = outbox
    this.kube = new KubeClient(outbox ? (request) => outbox.through(request, send) : send, fieldManager)
  }

  get signal(): AbortSignal {
    return this.lifetime.signal
  }

  end(reason: unknown): void {
    this.lifetime.abort(reason)
  }

  /**
   * The kind as the function declared it for this use. An object that was read in one of the kind's fallback versions
   * is written in that version too, and keeps the kind's `id`, by which the bridge knows it.
   */
  declared(use: Use, kind: Pick<KindRef, 'apiVersion' | 'kind'>): Kind {
    const id = kindId(kind)
    const { apiVersion } = kind
    const candidates = kindsFor(this.declaration, use)
    const found = candidates.find((candidate) => candidate.id === id)
    if (found) return 'metadata' in kind && found.fallbacks ? { ...found, fallbacks: undefined } : found
    const preferred = candidates.find((each) => each.kind === kind.kind && each.fallbacks?.includes(apiVersion))
    if (preferred) return { ...preferred, apiVersion, fallbacks: undefined }
    const option = { read: 'reads', own: 'owns' }[use as string] ?? `writes.${use}`
    throw new PermanentError('UndeclaredKind', `${this.name} uses ${id} without declaring it: add it to ${option}`)
  }

  /** Where an object is: in the key's namespace, unless it says otherwise. */
  locate(kind: Kind, { name, namespace = this.key.namespace }: ObjectRef): ObjectRef {
    if (!kind.namespaced) return { name }
    if (namespace !== undefined) return { namespace, name }
    throw new PermanentError(
      'NamespaceMissing',
      `the key of ${this.name} has no namespace: give one for ${kind.kind} ${name}`,
    )
  }
}
