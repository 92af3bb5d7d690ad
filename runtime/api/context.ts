import type { KubeObject } from '../kube/objects.ts'
import type { Key } from '../protocol/key.ts'
import type { StateDocument } from '../state/document.ts'
import type { Duration } from '../util/duration.ts'
import type { Logger } from '../util/logger.ts'
import type { EmitOptions, EventToEmit, EventType } from './events.ts'
import type { Kind, ObjectOf, StatusOf } from './kind.ts'
import type { Metric } from './metrics.ts'
import type { Outcome } from './outcome.ts'
import type { State } from './state.ts'
import type {
  Apply,
  Collect,
  Create,
  CreateOrPatch,
  DeleteOptions,
  Get,
  List,
  ListMetadata,
  Patch,
  SaveStatus,
} from './verbs.ts'

/**
 * No method goes with `finalizers`. Some clusters ask for that permission on an owner before `blockOwnerDeletion` is
 * set.
 */
export const WRITE_VERBS = ['create', 'patch', 'delete', 'status', 'scale', 'finalizers'] as const
export type WriteVerb = (typeof WRITE_VERBS)[number]

/**
 * The kinds that a function writes without owning them, by what it does to them. Each is a permission that it is given.
 */
export type Writes = { readonly [Verb in WriteVerb]?: readonly Kind[] }

export type NoWrites = Record<never, never>

type Declared<W extends Writes, Verb extends WriteVerb> = W[Verb] extends readonly (infer K extends Kind)[] ? K : never

/** The kinds that a function may read, create and patch. */
export type Maintained<Readable extends Kind, W extends Writes> = Readable &
  Declared<W, 'create'> &
  Declared<W, 'patch'>

/** What `c.event` records. */
export interface EventReport {
  /** `'Normal'` by default. */
  readonly type?: 'Normal' | 'Warning'
  readonly reason: string
  readonly message: string
  /** Reports with the same reason and series share one Event, which shows the latest message. By default the message. */
  readonly series?: string
  /** The Event's source. By default `SET/FUNCTION`. */
  readonly component?: string
}

/** What `c.getScale` reads, wherever the kind keeps it. */
export interface Scale {
  readonly specReplicas: number
  readonly statusReplicas: number
  /** The label selector of its Pods, if the kind has one. */
  readonly selector: string | undefined
}

/** What every function can do. Reads go to the API server, so they are never stale. */
export interface ReadingContext<Readable extends Kind, Values> {
  readonly settings: Values
  readonly log: Logger
  /** Aborts at the deadline or when the caller hangs up. Pass it to whatever else the function calls. */
  readonly signal: AbortSignal
  /** Nothing may change. The context sees to that for Kubernetes; the function must for anything else. */
  readonly dryRun: boolean
  /** The namespace that the set is limited to, if it is. */
  readonly watchNamespace: string | undefined
  now(): Date
  /** Reads one object, in the key's namespace unless another is given. A change to it, or its creation, triggers the key. */
  readonly get: Get<Readable>
  /** Reads all matching objects. Any object that changes, enters or leaves the list triggers the key. */
  readonly list: List<Readable>
  /** As `list`, keeping only what `keep` makes of each object, and nothing where that is `undefined`. For large lists. */
  readonly collect: Collect<Readable>
  /** As `list`, fetching only metadata. */
  readonly listMetadata: ListMetadata<Readable>
  /** Reads an object's `scale` subresource, for a kind that is also among `writes.scale`. */
  readonly getScale: (object: ObjectOf<Readable>) => Promise<Scale | undefined>
}

/**
 * Every write is conditional on the object that is passed in. If it has changed since, the run ends and is repeated.
 */
export interface WritingContext<W extends Writes, Own extends Kind = never> {
  readonly create: Create<Declared<W, 'create'>>
  /**
   * Takes a merge patch, or a function that changes a copy of the object. Then only what differs is sent, and nothing
   * if nothing does.
   */
  readonly patch: Patch<Declared<W, 'patch'>>
  /** Unlike the other writes, it triggers the key, if the key read the object. */
  readonly delete: (object: ObjectOf<Declared<W, 'delete'>>, options?: DeleteOptions) => Promise<void>
  /** Replaces the object's status now, unless it is equal. Returns the stored object, for further writes. */
  readonly saveStatus: SaveStatus<Declared<W, 'status'> | Own>
  readonly scale: (object: ObjectOf<Declared<W, 'scale'>>, replicas: number) => Promise<void>
  /** Records a Kubernetes Event. A repeat raises its count, at most once a minute. A failure is only logged. */
  event(about: KubeObject, report: EventReport): Promise<void>
  /** Loads a state document, or for a `keyed` state the one of this key. It triggers nothing. */
  state<Entry>(state: State<Entry>, key?: string): Promise<StateDocument<Entry>>
}

type LabelValues<Label extends string> = { readonly [Name in Label]?: string | undefined }

/** The `c` of a function with keys. A helper can ask for just what it uses: `Pick<Context<typeof Pod>, 'list'>`. */
export interface Context<
  Readable extends Kind = never,
  W extends Writes = Writes,
  Values = unknown,
  Own extends Kind = never,
> extends ReadingContext<Readable, Values>,
    WritingContext<W, Own> {
  /** Reads an object and has a function edit it. Then creates it, or patches what differs, or writes nothing. */
  readonly createOrPatch: CreateOrPatch<Maintained<Readable, W>>
  /** Sets a series. A key's series are those of its last successful run, and go when its object does. */
  gauge<Label extends string>(metric: Metric<'gauge', Label>, labels: LabelValues<NoInfer<Label>>, value: number): void
  count<Label extends string>(metric: Metric<'counter', Label>, labels: LabelValues<NoInfer<Label>>, by?: number): void
  /** Queues a key of a function in this set, once this run is over. */
  enqueue(functionName: string, key?: Key): void
  /**
   * Sends a CloudEvent to the set's sink, at least once, after the run has succeeded. Call it just before the write
   * that records what it tells: the event is then sent if that write was stored, even after a crash.
   */
  emit<Data>(type: EventType<Data>, event: EventToEmit<NoInfer<Data>>, options?: EmitOptions): void
  /** Ends the run. With `after`, the bridge runs the key again then, though the function has gone to sleep. */
  done(options?: { readonly after?: Duration }): Outcome
}

/** The `c` of a schedule. */
export interface ScheduleContext<Read extends Kind = never, W extends Writes = Writes, Values = unknown>
  extends Context<Read, W, Values> {
  /** Ends the run, and skips all ticks until an object in `resumeOn` changes or the schedule is enqueued. */
  idle(): Outcome
}

interface FinishOptions<Status> {
  /** Top-level fields to set. The others are kept; `undefined` removes one. */
  readonly status?: Partial<Status>
  readonly after?: Duration
}

/** The `c` of a reconciler, which also has children and a status to set. */
export interface ReconcileContext<
  Primary extends Kind,
  Read extends Kind = never,
  Owned extends Kind = never,
  W extends Writes = Writes,
  Values = unknown,
> extends Context<Primary | Read | Owned, W, Values, Primary> {
  /**
   * Makes a child be as given, by server-side apply, and owns it. An object of that name that is not this parent's is
   * an error; with `adopt`, one that has no controller is taken over. See also `onlyIfAbsent` and `outlivesParent`.
   */
  readonly apply: Apply<Owned>
  /** Also takes a kind in `owns`. That object is then a child, and is kept as one that was applied. */
  readonly createOrPatch: CreateOrPatch<Maintained<Primary | Read | Owned, W> | Owned>
  /** All is as it should be: sets `Ready`, and deletes the children that this run did not apply. */
  ready(status?: Partial<StatusOf<Primary>>, options?: { readonly after?: Duration }): Outcome
  /** Not there yet: sets `Ready` to false with this reason, and deletes nothing. */
  wait(reason: string, options?: FinishOptions<StatusOf<Primary>> & { readonly message?: string }): Outcome
  /** Ends the run without setting `Ready`. A `Ready` that an earlier run left false is removed. */
  done(options?: FinishOptions<StatusOf<Primary>> & { readonly prune?: boolean }): Outcome
}
