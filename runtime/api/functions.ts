import type { KubeObject, ObjectRef } from '../kube/objects.ts'
import type { Duration } from '../util/duration.ts'
import type { Context, NoWrites, ReconcileContext, Writes } from './context.ts'
import type { Kind, ObjectOf } from './kind.ts'
import type { Metric } from './metrics.ts'
import type { Returned } from './outcome.ts'
import type { Settings } from './settings.ts'
import type { State } from './state.ts'

/** What a function uses. Its watches, its permissions and its flags all follow from this. */
export interface Declarations<Read extends Kind = Kind, W extends Writes = Writes, Values = unknown> {
  readonly reads?: readonly Read[]
  readonly writes?: W
  readonly settings?: Settings<Values>
  readonly metrics?: readonly Metric[]
  readonly state?: readonly State[]
  /** After this the run fails, and can write no more. 30 s by default. */
  readonly timeout?: Duration
  /** The least time between two runs of a key, for a function that reads a whole fleet. None by default. */
  readonly minInterval?: Duration
  /** Holds a Lease for each run, so that runs of a key do not overlap even when they bypass the bridge. */
  readonly exclusive?: boolean
}

export interface ReconcilerOptions<
  Primary extends Kind,
  Read extends Kind,
  Owned extends Kind,
  W extends Writes,
  Values,
> extends Declarations<Read, W, Values> {
  /** The kinds of its children. */
  readonly owns?: readonly Owned[]
  /** The finalizer's name. By default `ebbtide.dev/SET.FUNCTION`. */
  readonly finalizer?: string
  /** Names that a program which it replaces gave its finalizer. `finalize` runs for these too, and removes them. */
  readonly inheritedFinalizers?: readonly string[]
  /** `false` leaves it to `reconcile` to store the finalizer, for objects that it must sometimes not write to. */
  readonly addsFinalizer?: boolean
  /** Makes the world match the object. It may run at any time and any number of times. */
  reconcile(object: ObjectOf<Primary>, c: ReconcileContext<Primary, Read, Owned, W, Values>): Returned
  /**
   * Cleans up before the object goes. The finalizer is stored before `reconcile` first runs, and stays if this throws,
   * returns `c.wait`, or asks to run again.
   */
  finalize?(object: ObjectOf<Primary>, c: ReconcileContext<Primary, Read, Owned, W, Values>): Returned<unknown>
  /** Runs at least once after the object has gone, even if the bridge was down then. It does not hold up the deletion. */
  gone?(key: ObjectRef, c: Context<Primary | Read | Owned, W, Values>): Returned
}

export interface NamespaceOptions<Of extends Kind, Read extends Kind, W extends Writes, Values>
  extends Declarations<Read, W, Values> {
  reconcile(namespace: string, c: Context<Of | Read, W, Values>): Returned
}

export interface RunOptions<Read extends Kind, W extends Writes, Values> extends Declarations<Read, W, Values> {
  run(c: Context<Read, W, Values>): Returned
}

/** A period such as `'30s'`, or a cron expression with five fields, or six with seconds first. */
export type When<Values> = Duration | ((settings: Values) => Duration)

/* The declarations below have their types erased: the run-time checks take over from the compiler. */

export type AnyContext = Context<Kind, Required<Writes>>
export type AnyReconcileContext = ReconcileContext<Kind, Kind, Kind, Required<Writes>>

export interface ObjectReconciler extends Declarations {
  readonly form: 'object'
  readonly primary: Kind
  readonly owns?: readonly Kind[]
  readonly finalizer?: string
  readonly inheritedFinalizers?: readonly string[]
  readonly addsFinalizer?: boolean
  reconcile(object: KubeObject, c: AnyReconcileContext): Returned
  finalize?(object: KubeObject, c: AnyReconcileContext): Returned<unknown>
  gone?(key: ObjectRef, c: AnyContext): Returned
}

interface NamespaceReconciler extends Declarations {
  readonly form: 'namespace'
  readonly of: readonly Kind[]
  reconcile(namespace: string, c: AnyContext): Returned
}

interface Singleton extends Declarations {
  readonly form: 'single'
  run(c: AnyContext): Returned
}

export interface Schedule extends Declarations {
  readonly form: 'schedule'
  readonly when: When<unknown>
  readonly timeZone?: string
  run(c: AnyContext): Returned
}

/** A function that the bridge queues. */
export type KeyedFunction = ObjectReconciler | NamespaceReconciler | Singleton | Schedule

/**
 * A function that runs for each object of a kind, whenever the object or anything that it read changes.
 *
 * @example
 * ```ts
 * const copyOwner = reconciler(Deployment, {
 *   owns: [ConfigMap],
 *   async reconcile({ metadata }, c) {
 *     await c.apply(ConfigMap, { metadata: { name: `${metadata.name}-owner` }, data: { uid: metadata.uid } })
 *     return c.done({ prune: true })
 *   },
 * })
 * ```
 */
export function reconciler<
  Primary extends Kind,
  Read extends Kind = never,
  Owned extends Kind = never,
  W extends Writes = NoWrites,
  Values = unknown,
>(primary: Primary, options: ReconcilerOptions<Primary, Read, Owned, W, Values>): KeyedFunction {
  return { ...options, form: 'object', primary } as ObjectReconciler
}

/**
 * A function that runs for each namespace that holds objects of these kinds, and once more when the last one goes.
 *
 * @example
 * ```ts
 * const census = perNamespace([Deployment], {
 *   async reconcile(namespace, c) {
 *     c.log.info({ namespace, count: (await c.list(Deployment)).length }, 'counted the Deployments')
 *   },
 * })
 * ```
 */
export function perNamespace<Of extends Kind, Read extends Kind = never, W extends Writes = NoWrites, Values = unknown>(
  of: readonly Of[],
  options: NamespaceOptions<Of, Read, W, Values>,
): KeyedFunction {
  return { ...options, form: 'namespace', of } as NamespaceReconciler
}

/**
 * A function with one fixed key. It runs at start-up, and whenever anything that it read changes.
 *
 * @example
 * ```ts
 * const nodeCount = singleton({
 *   reads: [Node.wakes('spec')],
 *   async run(c) {
 *     c.log.info({ count: (await c.listMetadata(Node)).length }, 'counted the nodes')
 *   },
 * })
 * ```
 */
export function singleton<Read extends Kind = never, W extends Writes = NoWrites, Values = unknown>(
  options: RunOptions<Read, W, Values>,
): KeyedFunction {
  return { ...options, form: 'single' } as Singleton
}

/**
 * A function that runs by the clock, and never on a change. One with a period also runs at start-up. A tick that
 * comes while it is still running is skipped. Cron expressions are read in `timeZone`, by default UTC.
 *
 * @example
 * ```ts
 * const nightly = schedule('0 22 * * *', {
 *   timeZone: 'Europe/Berlin',
 *   reads: [Deployment],
 *   writes: { scale: [Deployment] },
 *   async run(c) {
 *     for (const deployment of await c.list(Deployment, { labels: { tier: 'preview' } })) await c.scale(deployment, 0)
 *   },
 * })
 * ```
 */
export function schedule<Read extends Kind = never, W extends Writes = NoWrites, Values = unknown>(
  when: When<NoInfer<Values>>,
  options: RunOptions<Read, W, Values> & { readonly timeZone?: string },
): KeyedFunction {
  return { ...options, form: 'schedule', when } as Schedule
}
