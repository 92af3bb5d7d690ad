import { byteOrder, controllerOf } from 'ebbtide'
import { boundsOf, SCALER_KINDS, type Scaler } from '../cluster/scalers.ts'
import { instanceLabels } from '../cluster/scope.ts'
import { fields } from '../config/entries.ts'
import { addressOf, DEFAULT_COST, type Declaration, declarationOf } from '../model/variant.ts'
import { openDocumentStore } from '../store/in-document.ts'
import type { DeclarationSource } from './source.ts'

/** An annotated object that is no variant, and why. */
export interface Refusal {
  readonly object: Scaler
  readonly why: string
}

const MANAGED = 'llm-d.ai/managed'
const MODEL_ID = 'llm-d.ai/model-id'
const COST = 'llm-d.ai/variant-cost'

/**
 * An HPA or a ScaledObject declares a variant in annotations. Its status is not ours, so decisions go in a state
 * document.
 */
export const annotations: DeclarationSource<Scaler> = {
  kinds: SCALER_KINDS,
  // Not only "true": a mistyped value is reported in an Event.
  select: ({ instance }) => ({ labels: instanceLabels(instance), annotations: { [MANAGED]: { except: ['false'] } } }),
  list: async (_c, scalers) => (await scalers).filter(isAnnotated),
  declare: (scalers, { taken }) => declaredOn(scalers, taken).declarations,
  openStore: (reader) => openDocumentStore(reader, (c, namespace) => c.enqueue('annotated', { namespace })),

  async isStillDeclared(c, { object }) {
    const kind = SCALER_KINDS.find((each) => each.kind === object.kind)
    const scaler = kind && (await c.get(kind, object.metadata))
    return scaler !== undefined && isAnnotated(scaler)
  },
}

/** KEDA copies a ScaledObject's annotations to the HPA that it makes, which is not a second variant. */
export function isAnnotated({ metadata }: Scaler): boolean {
  const managed = metadata.annotations?.[MANAGED]
  if (managed === undefined || managed === 'false' || metadata.deletionTimestamp) return false
  return controllerOf(metadata)?.kind !== 'ScaledObject'
}

function annotatedOn(object: Scaler): Declaration<Scaler> | string {
  const given = object.metadata.annotations ?? {}
  const modelID = given[MODEL_ID]?.trim()
  const { success, data: cost = DEFAULT_COST } = fields.number.safeParse(given[COST])
  const ref = object.spec?.scaleTargetRef
  const { min, max } = boundsOf(object)
  if (given[MANAGED] !== 'true') return `the annotation ${MANAGED} must be "true" or "false"`
  if (!modelID) return `the annotation ${MODEL_ID} is required`
  if (!success || cost < 0) return `the annotation ${COST} is "${given[COST]}": expected a number from 0`
  if (!ref) return 'spec.scaleTargetRef is required'
  if (max < 1 || min < 0 || min > max) return 'the maximum of replicas must be at least 1, and not below the minimum'
  return declarationOf(object, { modelID, cost, min, max, ref })
}

/**
 * The variants that annotations declare. One in `taken` with the same target wins. So does one with the same name,
 * and then a ScaledObject over an HPA, because an HPA would add up the two series.
 */
export function declaredOn(
  scalers: readonly Scaler[],
  taken: readonly Declaration[],
): { declarations: Declaration<Scaler>[]; refusals: Refusal[] } {
  if (scalers.length === 0) return { declarations: [], refusals: [] }
  const targetOf = ({ namespace, ref }: Declaration): string => addressOf(namespace, ref.kind || 'Deployment', ref.name)
  const targets = new Set(taken.map(targetOf))
  const names = new Map(taken.map(({ id, object }) => [id, object.kind]))
  const declarations: Declaration<Scaler>[] = []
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
