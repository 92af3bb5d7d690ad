import { byteOrder, type KubeObject } from 'ebbtide'
import type { PodTemplateSpec } from 'kubernetes-types/core/v1.js'

export type Role = 'prefill' | 'decode' | 'both'

export interface ModelRef {
  readonly namespace: string
  readonly modelID: string
}

interface Bounds {
  readonly min: number
  readonly max: number
}

/** What a user asks for, whichever kind of object says it. */
interface Terms extends ModelRef, Bounds {
  /** `namespace/name`, which no two share. */
  readonly id: string
  readonly name: string
  readonly cost: number
}

export interface Declaration<Declaring extends KubeObject = KubeObject> extends Terms {
  readonly ref: { readonly apiVersion?: string | undefined; readonly kind?: string | undefined; readonly name: string }
  /** Events about the variant are recorded on it. */
  readonly object: Declaring
}

/** What the autoscaler needs to know of the workload behind a variant. A LeaderWorkerSet's replica is a whole group. */
export interface Target {
  readonly kind: string
  readonly name: string
  readonly specReplicas: number
  readonly statusReplicas: number
  readonly current: number
  /** Replicas that exist but are not ready, as while a model loads. */
  readonly pending: number
  readonly role: Role
  readonly accelerator: string
  /** For one replica. */
  readonly gpus: number
  /** As with MIG slices or DRA claims. It counts as one GPU, but the pools cannot tell whether it fits. */
  readonly asksNoWholeGpu: boolean
  /** The template of the Pod that stands for a replica, cut down to its labels and to how its containers start. */
  readonly template: PodTemplateSpec
  /** The model server that a label on that Pod, or else on the declaring object, names. */
  readonly serverLabel?: string | undefined
  /** Changes with the Pod templates. */
  readonly revision: string
}

/** A declaration's workload, or why there is none to scale. */
export type Resolution =
  { readonly target: Target; readonly problem?: undefined } | { readonly target?: undefined; readonly problem: string }

/** The last decision, as it is stored. */
export interface LastDecision {
  readonly decided: number | undefined
  /** It came from the model's metrics, and not from scaling from zero or the safety net. */
  readonly isMeasured: boolean
  /** It would have been higher, had there been GPUs. */
  readonly isShortOfGpus: boolean
}

/** One way of serving a model: a workload, its cost and its bounds. */
export interface Variant extends Terms, LastDecision {
  readonly target: Target
}

export const DEFAULT_COST = 10
/** The accelerator of a workload that names none. */
export const UNRESOLVED = 'unresolved'

export function declarationOf<Declaring extends KubeObject>(
  object: Declaring,
  { modelID, cost, min, max, ref }: Pick<Declaration, 'modelID' | 'cost' | 'min' | 'max' | 'ref'>,
): Declaration<Declaring> {
  const { namespace = '', name } = object.metadata
  return { id: `${namespace}/${name}`, namespace, name, object, modelID, cost, min, max, ref }
}

export function variantOf(declaration: Declaration, target: Target, last: LastDecision): Variant {
  const { id, namespace, name, modelID, cost, min, max } = declaration
  return { id, namespace, name, modelID, cost, min, max, ...last, target }
}

/** The order in which every tie is settled. */
export function byModelAndName(a: Variant, b: Variant): number {
  return byteOrder(a.namespace, b.namespace) || byteOrder(a.modelID, b.modelID) || byteOrder(a.name, b.name)
}

export function modelKey({ namespace, modelID }: ModelRef): string {
  return `${namespace}/${modelID}`
}

export function roleKey({ namespace, target, modelID }: Variant): string {
  return `${namespace}/${target.role}/${modelID}`
}

export function addressOf(namespace: string | undefined, kind: string, name: string): string {
  return `${namespace}/${kind}/${name}`
}

export function targetAddress({ namespace, target }: Variant): string {
  return addressOf(namespace, target.kind, target.name)
}

export function isScaledToZero({ target }: Pick<Variant, 'target'>): boolean {
  return target.specReplicas === 0
}

export function clamp(replicas: number, { min, max }: Bounds): number {
  return Math.min(Math.max(replicas, min), max)
}

/** What an active variant without a decision is held at. Missing data is never read as zero load. */
export function safetyNet(variant: Variant): number {
  return clamp(variant.decided || variant.target.specReplicas, variant)
}

/** The value of `wva_desired_replicas`, from what is stored alone. */
export function publishedReplicas(variant: Variant): number {
  if (isScaledToZero(variant)) return variant.decided ?? 0
  return variant.decided === 0 && variant.isMeasured ? clamp(0, variant) : safetyNet(variant)
}
