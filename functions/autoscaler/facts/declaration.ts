import { byteOrder, controllerOf, type ObjectOf } from 'ebbtide'
import type { HorizontalPodAutoscaler } from 'ebbtide/kinds'
import type { ScaledObject } from '../api/kinds.ts'
import type { VA } from '../api/variant-autoscaling.ts'
import { fields } from '../config/entries.ts'

type Hpa = ObjectOf<typeof HorizontalPodAutoscaler>
type Keda = ObjectOf<typeof ScaledObject>
export type Scaler = Hpa | Keda

/** What a user asked for: on a VariantAutoscaling, or in annotations on an HPA or a ScaledObject. */
export interface Declaration {
  /** `namespace/name`, which no two share. */
  readonly id: string
  readonly namespace: string
  readonly name: string
  readonly modelID: string
  readonly cost: number
  readonly min: number
  readonly max: number
  readonly ref: { readonly apiVersion?: string | undefined; readonly kind?: string | undefined; readonly name: string }
  readonly object: VA | Scaler
}

/** An annotated object that is no variant, and why. */
export interface Refusal {
  readonly object: Scaler
  readonly why: string
}

export const DEFAULT_COST = 10
const MANAGED = 'llm-d.ai/managed'
const MODEL_ID = 'llm-d.ai/model-id'
const COST = 'llm-d.ai/variant-cost'

export function isVA(object: VA | Scaler): object is VA {
  return object.kind === 'VariantAutoscaling'
}

type Terms = Pick<Declaration, 'modelID' | 'cost' | 'min' | 'max' | 'ref'>

function declarationOf(object: VA | Scaler, { modelID, cost, min, max, ref }: Terms): Declaration {
  const { namespace, name } = object.metadata
  return { id: `${namespace}/${name}`, namespace, name, object, modelID, cost, min, max, ref }
}

export function declaredBy(va: VA): Declaration {
  const { modelID, variantCost, minReplicas: min, maxReplicas: max, scaleTargetRef: ref } = va.spec
  const cost = /^\d+(\.\d+)?$/.test(variantCost) ? Number(variantCost) : DEFAULT_COST
  return declarationOf(va, { modelID, cost, min, max, ref })
}

/** KEDA copies a ScaledObject's annotations to the HPA that it makes, which is not a second variant. */
export function isAnnotated({ metadata }: Scaler): boolean {
  const managed = metadata.annotations?.[MANAGED]
  if (managed === undefined || managed === 'false' || metadata.deletionTimestamp) return false
  return controllerOf(metadata)?.kind !== 'ScaledObject'
}

function annotatedOn(object: Scaler): Declaration | string {
  const annotations = object.metadata.annotations ?? {}
  const modelID = annotations[MODEL_ID]?.trim()
  const { success, data: cost = DEFAULT_COST } = fields.number.safeParse(annotations[COST])
  const ref = object.spec?.scaleTargetRef
  const { min, max } = boundsOf(object)
  if (annotations[MANAGED] !== 'true') return `the annotation ${MANAGED} must be "true" or "false"`
  if (!modelID) return `the annotation ${MODEL_ID} is required`
  if (!success || cost < 0) return `the annotation ${COST} is "${annotations[COST]}": expected a number from 0`
  if (!ref) return 'spec.scaleTargetRef is required'
  if (max < 1 || min < 0 || min > max) return 'the maximum of replicas must be at least 1, and not below the minimum'
  return declarationOf(object, { modelID, cost, min, max, ref })
}

function boundsOf({ spec = {} }: Scaler): { min: number; max: number } {
  if ('maxReplicas' in spec) return { min: spec.minReplicas ?? 1, max: spec.maxReplicas }
  return { min: spec.minReplicaCount ?? 0, max: spec.maxReplicaCount ?? 100 }
}

/**
 * The variants that annotations declare. A VariantAutoscaling with the same target wins. So does one with the same
 * name, and then a ScaledObject over an HPA, because an HPA would add up the two series.
 */
export function declaredOn(
  scalers: readonly Scaler[],
  vas: readonly VA[],
): { declarations: Declaration[]; refusals: Refusal[] } {
  if (scalers.length === 0) return { declarations: [], refusals: [] }
  const targetOf = ({ namespace, ref }: Declaration): string => `${namespace}/${ref.kind || 'Deployment'}/${ref.name}`
  const standing = vas.filter(({ metadata }) => !metadata.deletionTimestamp).map(declaredBy)
  const targets = new Set(standing.map(targetOf))
  const names = new Map(standing.map(({ id, object }) => [id, object.kind]))
  const declarations: Declaration[] = []
  const refusals: Refusal[] = []
  for (const object of scalers.toSorted((a, b) => byteOrder(b.kind, a.kind))) {
    const declared = annotatedOn(object)
    if (typeof declared === 'string') refusals.push({ object, why: declared })
    else if (targets.has(targetOf(declared))) continue
    else if (names.has(declared.id))
      refusals.push({ object, why: `a ${names.get(declared.id)} of this name is a variant already: rename one` })
    else {
      names.set(declared.id, object.kind)
      declarations.push(declared)
    }
  }
  return { declarations, refusals }
}
