import { z } from 'zod'
import { groupOf } from '../kube/kind-ref.ts'
import type { Draft } from '../kube/objects.ts'
import { type Condition, conditions } from './conditions.ts'
import {
  type Kind,
  type KindOptions,
  makeKind,
  type PrinterColumn,
  type ResourceDefinition,
  type Scope,
  type StoredForm,
  type ValidationRule,
} from './kind.ts'

declare module 'zod' {
  interface GlobalMeta {
    /** CEL rules for this value. */
    rules?: readonly ValidationRule[]
    /** Makes a list a map keyed by these fields, so that several writers can each own some items. */
    listKeys?: readonly string[]
    /** On a spec: the API server stores an object without one, as most Go projects' CRDs let it. */
    mayBeAbsent?: boolean
    /** On a string: it must have one of these formats of the API server's, such as `hostname` or `ipv4`. */
    formats?: readonly string[]
  }
}

/** How a resource's CustomResourceDefinition is installed. */
export interface Packaging {
  /** Labels on the CRD itself. */
  readonly labels?: Readonly<Record<string, string>> | undefined
  /** Resources that no function uses, such as this one's template, whose CRDs go wherever this one's does. */
  readonly installedWith?: readonly Kind[] | undefined
}

export interface ResourceOptions<
  Spec,
  Status,
  S extends Scope,
  Crd extends boolean,
  Ready extends boolean,
  Apart extends boolean,
> extends KindOptions<S>,
    Packaging {
  /** Leave it out for a kind that only reports. */
  readonly spec?: Spec
  /** Its top-level fields are all made optional, because an object starts with none. */
  readonly status?: Status
  /** `false` keeps the status exactly as given: no `conditions`, `observedGeneration` or `Ready`. By default the same as `crd`. */
  readonly ready?: Ready
  /** `false` when another project installs the CustomResourceDefinition. */
  readonly crd?: Crd
  /** `false` leaves out the `status` subresource: the status is then written with the object, not by `c.saveStatus`. */
  readonly statusSubresource?: Apart
  /** CEL rules for the whole object, such as its name. */
  readonly rules?: readonly ValidationRule[]
  /** JSON paths that a list may select by, such as `.spec.nodeName`. */
  readonly selectableFields?: readonly string[]
  readonly shortNames?: readonly string[]
  readonly categories?: readonly string[]
  /** Columns for `kubectl get`. By default `Ready`, its reason, and the age. */
  readonly columns?: readonly PrinterColumn[]
  /** Adds the `scale` subresource, as JSON paths such as `.spec.replicas`. */
  readonly scale?: ResourceDefinition['scale']
}

type ReadyFields<Ready> = Ready extends true ? { conditions?: Condition[]; observedGeneration?: number } : unknown

type SpecField<Spec> = [Spec] extends [never] ? unknown : { spec: Spec }

type EmptyObject = z.ZodObject<Record<never, never>>

const READY_COLUMNS: readonly PrinterColumn[] = [
  { name: 'Ready', jsonPath: ".status.conditions[?(@.type=='Ready')].status" },
  { name: 'Reason', jsonPath: ".status.conditions[?(@.type=='Ready')].reason" },
  { name: 'Age', jsonPath: '.metadata.creationTimestamp', type: 'date' },
]

/**
 * Defines a custom resource. The schemas give its types and its CustomResourceDefinition, and parse every object that
 * a function reads.
 *
 * @example
 * ```ts
 * const Site = resource('web.example.com/v1', 'Site', {
 *   spec: z.object({ image: z.string(), replicas: z.int().min(0).default(1) }),
 *   status: z.object({ url: z.string().optional() }),
 * })
 * ```
 */
export function resource<
  ApiVersion extends string,
  Name extends string,
  Spec extends z.ZodType = never,
  Status extends z.ZodObject = EmptyObject,
  S extends Scope = 'Namespaced',
  Crd extends boolean = true,
  Ready extends boolean = Crd,
  Apart extends boolean = true,
>(
  apiVersion: ApiVersion,
  name: Name,
  options: ResourceOptions<Spec, Status, S, Crd, Ready, Apart>,
): Kind<
  StoredForm<SpecField<z.output<Spec>> & { status?: StatusFields<Status> & ReadyFields<Ready> }, S, Name>,
  Draft & SpecField<z.input<Spec>> & (Apart extends true ? unknown : { status?: StatusFields<Status> }),
  `${ApiVersion}/${Name}`
> {
  const { spec, crd = true, ready = crd, shortNames = [], categories = [], scale } = options
  const { statusSubresource = true, rules = [], selectableFields = [] } = options
  if (crd && !groupOf(apiVersion).includes('.')) {
    throw new TypeError(`the group of ${name} must be a domain with a dot, as in example.com/v1, not "${apiVersion}"`)
  }
  const columns = options.columns ?? (ready ? READY_COLUMNS : [])
  const status = statusSchema(options.status, ready)
  const definition: ResourceDefinition & Packaging = {
    spec,
    status,
    ready,
    crd,
    shortNames,
    categories,
    columns,
    scale,
    statusSubresource,
    rules,
    selectableFields,
    labels: options.labels,
    installedWith: options.installedWith,
  }
  return makeKind(apiVersion, name, options, definition)
}

type StatusFields<Status extends z.ZodObject> = { [Field in keyof Status['shape']]?: z.output<Status['shape'][Field]> }

function statusSchema(given: z.ZodObject | undefined, ready: boolean): z.ZodType | undefined {
  if (!given && !ready) return undefined
  const shape = { ...(ready ? { conditions, observedGeneration: z.int() } : {}), ...given?.shape }
  const partial = z.object(shape).partial()
  const { catchall } = given?.def ?? {}
  return (catchall ? partial.catchall(catchall) : partial).meta(given?.meta() ?? {})
}
