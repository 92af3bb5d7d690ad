import type { ObjectSelector } from '../kube/object-selector.ts'
import type { KubeObject, ObjectRef } from '../kube/objects.ts'
import type { Duration } from '../util/duration.ts'
import type { Context, NoWrites, ReadingContext, ReconcileContext, ScheduleContext, Writes } from './context.ts'
import type { EventType } from './events.ts'
import type { Kind, ObjectOf } from './kind.ts'
import type { Metric } from './metrics.ts'
import type { Returned } from './outcome.ts'
import type { PodAccess, PodContext, PodUse } from './pods.ts'
import type { Settings } from './settings.ts'
import type { State } from './state.ts'

/** What a function uses. Its watches, its permissions and its flags all follow from this. */
export interface Declarations<
  Read extends Kind = Kind,
  W extends Writes = Writes,
  Values = unknown,
  Use extends PodUse = PodUse,
> {
  readonly reads?: readonly Read[]
  readonly writes?: W
  readonly settings?: Settings<Values>
  readonly metrics?: readonly Metric[]
  readonly state?: readonly State[]
  readonly emits?: readonly EventType[]
  /** `podExec` and `podLogs`, for `c.exec` and `c.logs`. */
  readonly pods?: readonly PodAccess<Use>[]
  /** After this the run fails, and can write no more. 30 s by default. */
  readonly timeout?: Duration
  /** The least time between two runs of a key, for a function that reads a whole fleet. None by default. */
  readonly minInterval?: Duration
  /** Holds a Lease for each run, so that runs of a key do not overlap even when they bypass the bridge. */
  readonly exclusive?: boolean
}

interface Screening<Read extends Kind = Kind, Values = unknown> {
  /**
   * Whether an object that has entered a list with `triggers: 'kept'` is worth a run. It is asked once, and what it
   * reads triggers nothing, so the run must read that too. Without it, or if it fails, the key runs.
   */
  isRelevant?(object: ObjectOf<NoInfer<Read>>, c: ReadingContext<Read, Values>): boolean | Promise<boolean>
}

/** A value, or a function that gives it from the declaration's settings at start-up. */
export type Configured<T, Values> = T | ((settings: Values) => T)

export interface ReconcilerOptions<
  Primary extends Kind,
  Read extends Kind,
  Owned extends Kind,
  W extends Writes,
  Values,
  Use extends PodUse,
> extends Declarations<Read, W, Values, Use>,
    Screening<Read, Values> {
  /** Reconciles only these objects. One that stops matching is cleaned up as if it were deleted. */
  readonly select?: Configured<ObjectSelector, NoInfer<Values>>
  /** The kinds of its children. */
  readonly owns?: readonly Owned[]
  /** The finalizer's name. By default `ebbtide.dev/SET.FUNCTION`, followed by `.INSTANCE` in a named instance. */
  readonly finalizer?: string
  /** Names that a program which it replaces gave its finalizer. `finalize` runs for these too, and removes them. */
  readonly inheritedFinalizers?: readonly string[]
  /** `false` leaves it to `reconcile` to store the finalizer, for objects that it must sometimes not write to. */
  readonly addsFinalizer?: boolean
  /** Makes the world match the object. It may run at any time and any number of times. */
  reconcile(
    object: ObjectOf<Primary>,
    c: ReconcileContext<Primary, Read, Owned, W, Values> & PodContext<NoInfer<Use>>,
  ): Returned
  /**
   * Cleans up before the object goes. The finalizer is stored before `reconcile` first runs, and stays if this throws,
   * returns `c.wait`, or asks to run again.
   */
  finalize?(
    object: ObjectOf<Primary>,
    c: ReconcileContext<Primary, Read, Owned, W, Values> & PodContext<NoInfer<Use>>,
  ): Returned<unknown>
  /** Runs at least once after the object has gone, even if the bridge was down then. It does not hold up the deletion. */
  gone?(key: ObjectRef, c: Context<Primary | Read | Owned, W, Values> & PodContext<NoInfer<Use>>): Returned
}

export interface NamespaceOptions<Of extends Kind, Read extends Kind, W extends Writes, Values, Use extends PodUse>
  extends Declarations<Read, W, Values, Use>,
    Screening<Read, Values> {
  /** Only these objects give their namespace a key. */
  readonly select?: Configured<ObjectSelector, NoInfer<Values>>
  reconcile(namespace: string, c: Context<Of | Read, W, Values> & PodContext<NoInfer<Use>>): Returned
}

export interface RunOptions<Read extends Kind, W extends Writes, Values, Use extends PodUse>
  extends Declarations<Read, W, Values, Use>,
    Screening<Read, Values> {
  run(c: Context<Read, W, Values> & PodContext<NoInfer<Use>>): Returned
}

/** A kind whose objects end a schedule's idleness, or only some of its objects. */
type Resuming<Values> = Kind | { readonly kind: Kind; readonly select: Configured<ObjectSelector, Values> }

interface ScheduleSettings<Values> {
  /** For a cron expression. UTC by default. */
  readonly timeZone?: Configured<string, Values>
  /** A tick that no bridge was there for is made up if it is at most this late: 1 h for cron, and any for a period. */
  readonly startingDeadline?: Configured<Duration, Values>
  /** After `c.idle()`, a change to one of these objects starts the ticks again. */
  readonly resumeOn?: readonly Resuming<Values>[]
}

export interface ScheduleOptions<Read extends Kind, W extends Writes, Values, Use extends PodUse>
  extends Declarations<Read, W, Values, Use>,
    ScheduleSettings<NoInfer<Values>> {
  run(c: ScheduleContext<Read, W, Values> & PodContext<NoInfer<Use>>): Returned
}

/* The declarations below have their types erased: the run-time checks take over from the compiler. */

export type AnyContext = Context<Kind, Required<Writes>> & PodContext<PodUse>
export type AnyReconcileContext = ReconcileContext<Kind, Kind, Kind, Required<Writes>> & PodContext<PodUse>

export interface ObjectReconciler extends Declarations, Screening {
  readonly form: 'object'
  readonly primary: Kind
  readonly select?: Configured<ObjectSelector, unknown>
  readonly owns?: readonly Kind[]
  readonly finalizer?: string
  readonly inheritedFinalizers?: readonly string[]
  readonly addsFinalizer?: boolean
  reconcile(object: KubeObject, c: AnyReconcileContext): Returned
  finalize?(object: KubeObject, c: AnyReconcileContext): Returned<unknown>
  gone?(key: ObjectRef, c: AnyContext): Returned
}

interface NamespaceReconciler extends Declarations, Screening {
  readonly form: 'namespace'
  readonly of: readonly Kind[]
  readonly select?: Configured<ObjectSelector, unknown>
  reconcile(namespace: string, c: AnyContext): Returned
}

interface Singleton extends Declarations, Screening {
  readonly form: 'single'
  run(c: AnyContext): Returned
}

export interface Schedule extends Declarations, ScheduleSettings<unknown> {
  readonly form: 'schedule'
  readonly when: Configured<Duration, unknown>
  run(c: ScheduleContext<Kind, Required<Writes>> & PodContext<PodUse>): Returned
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
  Use extends PodUse = never,
>(primary: Primary, options: ReconcilerOptions<Primary, Read, Owned, W, Values, Use>): KeyedFunction {
  if (options.select && options.addsFinalizer === false)
    throw new TypeError('select needs the finalizer to clean up what stops matching: leave out addsFinalizer')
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
export function perNamespace<
  Of extends Kind,
  Read extends Kind = never,
  W extends Writes = NoWrites,
  Values = unknown,
  Use extends PodUse = never,
>(of: readonly Of[], options: NamespaceOptions<Of, Read, W, Values, Use>): KeyedFunction {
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
export function singleton<
  Read extends Kind = never,
  W extends Writes = NoWrites,
  Values = unknown,
  Use extends PodUse = never,
>(options: RunOptions<Read, W, Values, Use>): KeyedFunction {
  return { ...options, form: 'single' } as Singleton
}

/**
 * A function that runs by the clock. A tick that comes while it is still running is skipped.
 *
 * @param when A period such as `'30s'`, which starts with a run, or a cron expression with five fields, or six with
 * seconds first.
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
export function schedule<
  Read extends Kind = never,
  W extends Writes = NoWrites,
  Values = unknown,
  Use extends PodUse = never,
>(when: Configured<Duration, NoInfer<Values>>, options: ScheduleOptions<Read, W, Values, Use>): KeyedFunction {
  return { ...options, form: 'schedule', when } as Schedule
}
