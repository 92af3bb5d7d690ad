import { hash } from 'node:crypto'
import { byteOrder, type KubeObject } from 'ebbtide'
import type { PodTemplateSpec } from 'ebbtide/types/core/v1'
import type { Reason } from './reason.ts'

export type Role = 'prefill' | 'decode' | 'both'

export interface ModelRef {
  readonly namespace: string
  readonly modelID: string
}

export interface Bounds {
  readonly min: number
  readonly max: number
  /** The pin, pause or schedule that sets each, if one does. */
  readonly whyMin?: Reason | undefined
  readonly whyMax?: Reason | undefined
}

export const MODES = ['Active', 'Shadow', 'Paused'] as const
export type Mode = (typeof MODES)[number]

/** What an object that declares a whole model says of it, in place of the installation's ConfigMaps and settings. */
export interface ModelSpec {
  /** Of that object. */
  readonly name: string
  /** The one in force, and the one in its spec. */
  readonly mode: Mode
  readonly askedMode: Mode
  /** Its decisions are written to its workloads, or would be if it were active. */
  readonly isDirect: boolean
  readonly policy: string
  /** The policy's, with durations in milliseconds. */
  readonly settings: Readonly<Record<string, number>>
  /** With it, the model goes to zero once it has been idle for this long. */
  readonly retentionMs: number | undefined
  readonly maxGpus: number | undefined
}

/** A variant's settings, whichever kind of object declares it. */
interface VariantSpec extends ModelRef, Bounds {
  /** `namespace/name`, or `namespace/model/name` where one object declares several. No two share it. */
  readonly id: string
  readonly name: string
  /** With it, `modelID` only names the declaring object, and the model is whatever its Pods serve. */
  readonly model?: ModelSpec | undefined
  /** The names that such a model is known to have. */
  readonly servedAs?: readonly string[] | undefined
  /** What else scales its workload, which is left to that. */
  readonly rival?: string | undefined
}

export interface Declaration<Declaring extends KubeObject = KubeObject> extends VariantSpec {
  /** By default its number of GPUs. */
  readonly cost: number | undefined
  /** By default what its Pods' label says. */
  readonly role?: Role | undefined
  /** Both its bounds are the workload's present size. */
  readonly followsWorkload?: boolean | undefined
  readonly ref: { readonly apiVersion?: string | undefined; readonly kind?: string | undefined; readonly name: string }
  /** The user may never have written `max`. It then stops growth, and cuts nothing that runs. */
  readonly isMaxAssumed?: boolean | undefined
  /** Events about the variant are recorded on it. */
  readonly object: Declaring
}

/** What one replica needs of the cluster's GPUs. */
export interface Hardware {
  readonly namespace: string
  readonly accelerator: string
  /** Every GPU product that it may be scheduled on, where that says more than `accelerator`. */
  readonly products?: readonly string[] | undefined
  /** The extended resource that it asks for, such as `nvidia.com/gpu` or a MIG slice. */
  readonly resource?: string | undefined
  /** Its GPUs come from DRA claims, which no node's allocatable resources show. */
  readonly claimsDevices?: boolean | undefined
  /** At least 1. */
  readonly gpus: number
}

/** What the autoscaler needs to know of the workload behind a variant. A LeaderWorkerSet's replica is a whole group. */
export interface Target extends Hardware {
  readonly kind: string
  readonly name: string
  readonly generation?: number | undefined
  readonly specReplicas: number
  /** With the surge Pods of a rollout. */
  readonly statusReplicas: number
  /** The replicas that the spec asks for. A policy is shown only those that serve or are on their way. */
  readonly current: number
  /** Those of them that are not ready, as while a model loads. */
  readonly pending: number
  readonly isRollingOut?: boolean | undefined
  /** A Deployment's Pods of an earlier template. They are also there while its rollout is paused or has failed. */
  readonly olderPods?: number | undefined
  /** A Deployment's controller has yet to create Pods that its spec asks for. */
  readonly isCreatingPods?: boolean | undefined
  /** Why its controller cannot create Pods, in that controller's words. */
  readonly replicaFailure?: string | undefined
  /** Labels that all its Pods have. */
  readonly selector?: Readonly<Record<string, string>> | undefined
  /** The address of the built-in workload through which a custom resource runs its Pods. */
  readonly runsThrough?: string | undefined
  /** What one replica uses of a ResourceQuota, by the quota's names for it. */
  readonly quotaUse?: Readonly<Record<string, number>> | undefined
  readonly role: Role
  /** The template of a replica's Pod, cut down to its labels and to how its containers start. */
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
  /** It came from the model's metrics, and not from a scale from zero or from keeping a count without metrics. */
  readonly isMeasured: boolean
  /** It would have been higher, had there been GPUs. */
  readonly isShortOfGpus: boolean
  /** The model needed more than it could get. */
  readonly isShortOfCapacity?: boolean | undefined
}

/** One way of serving a model: a workload, its cost and its bounds. */
export interface Variant extends VariantSpec, LastDecision {
  readonly cost: number
  readonly target: Target
  /** In shadow, `target` has the replicas of its own course, and this those that its samples come from. */
  readonly actual?: Target | undefined
  readonly isMaxAssumed?: boolean | undefined
  /** The count of an earlier decision that is still expected to take effect. */
  readonly awaited?: number | undefined
  /** It was started only as a fallback for other variants, so it may go back to zero. */
  readonly mayEmpty?: boolean | undefined
  /** Its HPA ignores a change by fewer replicas. 1 by default. */
  readonly leastStep?: number | undefined
}

export const DEFAULT_COST = 10
/** Where growth stops if no maximum is given. */
export const DEFAULT_MAX = 2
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
  const { object: _object, ref: _ref, role: _role, followsWorkload, cost = target.gpus, ...spec } = declaration
  const { specReplicas } = target
  const max = spec.isMaxAssumed ? Math.max(spec.max, spec.min, specReplicas) : spec.max
  return { ...spec, max, ...(followsWorkload && { min: specReplicas, max: specReplicas }), cost, ...last, target }
}

export function isInShadow({ model }: Pick<Variant, 'model'>): boolean {
  return model?.mode === 'Shadow'
}

/** Whether its decisions are meant to take effect, by whichever means. */
export function isInCharge({ model, rival }: Pick<Variant, 'model' | 'rival'>): boolean {
  return !model || (model.mode === 'Active' && !rival)
}

/** Whether the autoscaler may write to its workload at all, as it must to start one that is at zero. */
export function mayWrite(variant: Pick<Variant, 'model' | 'rival'>): boolean {
  return isInCharge(variant) && (variant.model?.isDirect ?? true)
}

/** Two variants with the same claim are both refused. A declared model gives way to others, and so disputes none. */
export function claimOf(variant: Variant): string {
  return variant.model ? `model ${variant.id}` : targetAddress(variant)
}

export function readyIn({ current, pending }: Target): number {
  return current - pending
}

/** The order in which every tie is settled. */
export function byModelAndName(a: Variant, b: Variant): number {
  return byteOrder(a.namespace, b.namespace) || byteOrder(a.modelID, b.modelID) || byteOrder(a.name, b.name)
}

const LONGEST_ID_IN_KEY = 512

/** Learned state is stored under such keys, in a document that every tenant shares and whose size is limited. */
export function idInKey(modelID: string): string {
  return modelID.length > LONGEST_ID_IN_KEY ? hash('sha256', modelID, 'base64url') : modelID
}

export function modelKey({ namespace, modelID }: ModelRef): string {
  return `${namespace}/${idInKey(modelID)}`
}

export function roleKey({ namespace, target, modelID }: Variant): string {
  return `${namespace}/${target.role}/${idInKey(modelID)}`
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

export function clamp(replicas: number, { min, max }: Pick<Bounds, 'min' | 'max'>): number {
  return Math.min(Math.max(replicas, min), max)
}

/** What an active variant without a decision is held at. Missing data is never read as zero load. */
export function safetyNet(variant: Variant): number {
  return clamp(variant.decided || variant.target.specReplicas, variant)
}

/** The value of `wva_desired_replicas`, from what is stored alone. */
export function publishedReplicas(variant: Variant): number {
  if (isScaledToZero(variant)) return clamp(variant.decided ?? 0, variant)
  return variant.decided === 0 && variant.isMeasured ? clamp(0, variant) : safetyNet(variant)
}
