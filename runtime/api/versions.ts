import { crdName } from '../kube/definitions.ts'
import type { KubeObject } from '../kube/objects.ts'
import type { InputOf, Kind, StatusOf } from './kind.ts'

/** A spec as it is on the wire: a default is not filled in, and a transform is not run. */
type SpecOf<K extends Kind> = InputOf<K> extends { spec: infer Spec } ? { spec: Spec } : unknown

/** What a conversion is given of an object. */
type Given<K extends Kind> = SpecOf<K> & { status?: StatusOf<K> }

/** What it returns. It may leave out a status that fits the other version, which is then carried over. */
type Converted<From extends Kind, To extends Kind> = SpecOf<To> &
  (Exclude<keyof StatusOf<From>, keyof StatusOf<To> | 'conditions' | 'observedGeneration'> extends never
    ? StatusOf<From> extends StatusOf<To>
      ? { status?: StatusOf<To> | undefined }
      : { status: StatusOf<To> | undefined }
    : { status: StatusOf<To> | undefined })

/** A conditional type, so that the compiler knows both kinds before it widens a literal that the function returns. */
type Conversion<From extends Kind, To extends Kind> = [From, To] extends [unknown, unknown]
  ? (object: Given<From>) => Converted<From, To>
  : never

/** A version beside the hub, and the way to and from it. */
export interface Version<K extends Kind = Kind, Hub extends Kind = Kind> {
  readonly kind: K
  /** `false` keeps it in the CRD, for objects that are stored in it, and answers no request for it. */
  readonly served?: boolean
  /** Whoever uses it gets a warning: this text, or the API server's own. */
  readonly deprecated?: boolean | string
  readonly toHub: Conversion<K, Hub>
  readonly fromHub: Conversion<Hub, K>
}

/** The part of an object that differs between versions. */
export interface Content {
  readonly spec?: unknown
  readonly status?: unknown
}

/** With its types erased. */
export interface OtherVersion extends Pick<Version, 'kind' | 'served' | 'deprecated'> {
  toHub(object: Content): Content
  fromHub(object: Content): Content
}

/** The versions of one kind. `Kinds` is known only to the compiler. */
export interface Versions<Kinds extends Kind = Kind> {
  readonly form: 'versions'
  readonly hub: Kinds
  readonly others: readonly OtherVersion[]
  readonly storage: Kind<KubeObject>
  readonly reads?: undefined
  readonly settings?: undefined
  readonly timeout?: undefined
}

/** The API server's limit. */
const LONGEST_WARNING = 256

/**
 * Gives a kind several versions. Each converts to and from the hub, which is also the one that is stored, unless
 * `storage` names another. A set that holds it serves the conversions, and rewrites objects into the stored version.
 *
 * @example
 * ```ts
 * const DiskV1 = resource('example.com/v1', 'Disk', { spec: z.object({ size: z.string() }) })
 * const Disk = resource('example.com/v2', 'Disk', { spec: z.object({ storage: z.string() }) })
 * const diskVersions = versions(Disk, [
 *   {
 *     kind: DiskV1,
 *     deprecated: true,
 *     toHub: ({ spec }) => ({ spec: { storage: spec.size } }),
 *     fromHub: ({ spec }) => ({ spec: { size: spec.storage } }),
 *   },
 * ])
 * ```
 */
export function versions<Hub extends Kind, const Others extends readonly Kind[]>(
  hub: Hub,
  others: { readonly [Index in keyof Others]: Version<Others[Index], NoInfer<Hub>> },
  { storage = hub }: { readonly storage?: NoInfer<Hub | Others[number]> } = {},
): Versions<Hub | Others[number]> {
  const declared = { form: 'versions', hub, storage, others: others as unknown as readonly OtherVersion[] } as const
  const all = kindsIn(declared)
  for (const [index, kind] of all.entries()) {
    if (!kind.definition?.crd) throw new TypeError(`${kind.id} must be made by resource(), with a CRD of its own`)
    if (crdName(kind) !== crdName(hub) || kind.kind !== hub.kind || kind.namespaced !== hub.namespaced)
      throw new TypeError(`${kind.id} is no version of ${hub.id}: they need the same group, kind, plural and scope`)
    if (all.findIndex(({ id }) => id === kind.id) !== index) throw new TypeError(`${kind.id} is listed twice`)
  }
  if (!all.some(({ id }) => id === storage.id))
    throw new TypeError(`the storage ${storage.id} is not among the versions`)
  for (const { kind, deprecated, toHub, fromHub } of declared.others) {
    if (typeof toHub !== 'function' || typeof fromHub !== 'function')
      throw new TypeError(`${kind.id} needs the functions toHub and fromHub`)
    if (
      typeof deprecated === 'string' &&
      (Buffer.byteLength(deprecated) > LONGEST_WARNING || /\p{Cc}/u.test(deprecated))
    )
      throw new TypeError(`the warning for ${kind.id} must be one line of at most ${LONGEST_WARNING} bytes`)
  }
  return declared
}

/** The hub comes first. */
export function kindsIn({ hub, others }: Versions): Kind[] {
  return [hub, ...others.map(({ kind }) => kind)]
}
