import type { Metadata } from '../kube/objects.ts'
import type { LabelSelector } from '../kube/selector.ts'
import type { Duration } from '../util/duration.ts'
import type { Maintained, NoWrites, ReadingContext, Writes, WritingContext } from './context.ts'
import type { Declarations } from './functions.ts'
import type { Kind } from './kind.ts'
import type { Returned } from './outcome.ts'
import { type Operation, type Sent, SUBRESOURCES, type Subresource } from './subresources.ts'
import type { CreateOrPatch } from './verbs.ts'

export interface UserInfo {
  readonly username?: string | undefined
  readonly uid?: string | undefined
  readonly groups?: readonly string[] | undefined
  readonly extra?: Readonly<Record<string, readonly string[]>> | undefined
}

/** An object under review. A new one may have no name yet, and has no UID or version. */
export type Reviewed<K extends Kind, Sub = undefined> = Omit<Sent<K, Sub>, 'metadata'> & {
  metadata: Partial<Metadata>
}

/** Made by `c.deny`. */
export class Denial {
  // Private, so that the compiler takes nothing else with a message, such as an Error, for one.
  readonly #message: string

  constructor(message: string) {
    this.#message = message
  }

  get message(): string {
    return this.#message
  }
}

/** The `c` of a validator or a mutator. */
export interface AdmissionContext<
  K extends Kind,
  Read extends Kind = never,
  W extends Writes = Writes,
  Values = unknown,
  Sub = undefined,
> extends ReadingContext<Read, Values>,
    WritingContext<W> {
  readonly createOrPatch: CreateOrPatch<Maintained<Read, W>>
  readonly operation: Sub extends 'exec' | 'attach' | 'portforward' | 'proxy'
    ? 'CONNECT'
    : Exclude<Operation, 'CONNECT'>
  /** Who made the request. */
  readonly userInfo: UserInfo
  readonly namespace: string | undefined
  /** The object's name, which a request to a subresource may not hold. A new object may have none yet. */
  readonly name: string | undefined
  /** The stored object, on an update. Not parsed, so that an invalid one can still be fixed. */
  readonly oldObject: Sent<K, Sub> | undefined
  /** Whether the request came from the identity that the set's functions write as. */
  isOwnRequest(): Promise<boolean>
  /** Shows a warning to the user, whether or not the request is allowed. */
  warn(message: string): void
  /** Refuses the request. Return it, to stop there. */
  deny(message: string): Denial
}

export interface AdmissionOptions<
  Read extends Kind = Kind,
  W extends Writes = Writes,
  Values = unknown,
  Sub = Subresource,
> extends Pick<Declarations<Read, W, Values>, 'reads' | 'writes' | 'settings' | 'state'> {
  /** By default `CREATE` and `UPDATE`, or the one that the subresource has. */
  readonly operations?: readonly Operation[]
  /** Reviews the requests to this subresource, in place of those to the object. */
  readonly subresource?: Sub
  /** What the API server does when the function fails or cannot be reached. `'Fail'` by default. */
  readonly failurePolicy?: 'Fail' | 'Ignore'
  /** Another path to serve it at, such as that of a webhook which it replaces. `/FUNCTION` is always served. */
  readonly path?: `/${string}`
  readonly objectSelector?: LabelSelector
  readonly namespaceSelector?: LabelSelector
  /** The bridge admits an object as it is, with no call, unless its namespace holds an object of this kind. */
  readonly onlyBeside?: Kind
  /** 8 s by default, and at most 28 s: the API server waits 2 s longer. */
  readonly timeout?: Duration
}

export type AnyAdmissionContext = AdmissionContext<Kind, Kind, Required<Writes>>

export interface AdmissionFunction extends AdmissionOptions {
  readonly form: 'validator' | 'mutator'
  readonly target: Kind
  readonly reinvoke?: boolean
  review(object: object, c: AnyAdmissionContext): Returned<unknown>
}

/** A review with its kinds forgotten: the server holds each context to its declarations as it runs. */
type Review = (object: never, c: never) => Returned<unknown>

export function operationsOf({ operations, subresource }: AdmissionFunction): readonly Operation[] {
  return operations ?? (subresource ? [SUBRESOURCES[subresource].operation] : ['CREATE', 'UPDATE'])
}

/** Refuses a webhook that the API server would never call. */
function checked(declared: AdmissionFunction): AdmissionFunction {
  const { form, target, subresource, objectSelector } = declared
  const operations = operationsOf({ ...declared, subresource: undefined })
  const refuse = (why: string): never => {
    throw new TypeError(`a ${form} of ${[target.plural, subresource].filter(Boolean).join('/')} ${why}`)
  }
  if (!subresource) return operations.includes('CONNECT') ? refuse('gets no CONNECT: give a subresource') : declared
  if (!Object.hasOwn(SUBRESOURCES, subresource)) refuse(`is not known: use ${Object.keys(SUBRESOURCES).join(', ')}`)
  const { operation, isWhole, of } = SUBRESOURCES[subresource]
  if (
    (of && !of.includes(target.id)) ||
    (subresource === 'scale' && target.definition?.crd && !target.definition.scale)
  )
    refuse(`would never be called: ${target.kind} has no such subresource`)
  if (!operationsOf(declared).includes(operation)) refuse(`gets only ${operation}: leave out operations`)
  if (objectSelector && !isWhole) refuse('cannot have an objectSelector, as the request holds no labels: use c.get')
  return form === 'mutator' && operation === 'CONNECT' ? refuse('has nothing to change: use a validator') : declared
}

/** A write through the `scale` subresource changes the spec, and would otherwise get past the validator. */
export function reviewsScale(declared: AdmissionFunction): boolean {
  const { form, target, subresource } = declared
  return (
    form === 'validator' &&
    !subresource &&
    target.definition?.scale !== undefined &&
    operationsOf(declared).includes('UPDATE')
  )
}

export function hasEffects({ writes, state }: AdmissionFunction): boolean {
  return Boolean(writes || state)
}

/**
 * A function that the API server asks before it stores an object. On `DELETE` it is given the stored object.
 *
 * @example
 * ```ts
 * const needsTeam = validator(Deployment, {
 *   validate: ({ metadata }, c) => (metadata.labels?.team ? undefined : c.deny('set the label "team"')),
 * })
 * ```
 */
export function validator<
  K extends Kind,
  Read extends Kind = never,
  W extends Writes = NoWrites,
  Values = unknown,
  Sub extends Subresource | undefined = undefined,
>(
  target: K,
  options: AdmissionOptions<Read, W, Values, Sub> & {
    validate(object: Reviewed<K, NoInfer<Sub>>, c: AdmissionContext<K, Read, W, Values, NoInfer<Sub>>): Returned<Denial>
  },
): AdmissionFunction {
  return checked({ ...options, form: 'validator', target, review: options.validate as Review } as AdmissionFunction)
}

/**
 * A function that may change an object before it is stored. Return it as it should be; the patch is worked out.
 *
 * @example
 * ```ts
 * const defaultTeam = mutator(Deployment, {
 *   mutate(deployment) {
 *     deployment.metadata.labels = { team: 'platform', ...deployment.metadata.labels }
 *     return deployment
 *   },
 * })
 * ```
 */
export function mutator<
  K extends Kind,
  Read extends Kind = never,
  W extends Writes = NoWrites,
  Values = unknown,
  Sub extends Subresource | undefined = undefined,
>(
  target: K,
  options: AdmissionOptions<Read, W, Values, Sub> & {
    /** Runs once more if a later webhook changes the object, so `mutate` must be able to take its own result. */
    readonly reinvoke?: boolean
    mutate(
      object: Reviewed<K, NoInfer<Sub>>,
      c: AdmissionContext<K, Read, W, Values, NoInfer<Sub>>,
    ): Returned<Reviewed<K, NoInfer<Sub>> | Denial>
  },
): AdmissionFunction {
  return checked({ ...options, form: 'mutator', target, review: options.mutate as Review } as AdmissionFunction)
}
