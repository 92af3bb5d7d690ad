import { type Model, millisecondsIn, type VariantSpec, variantStatusIn } from '../../api/model-autoscaler.ts'
import { type Reason, reasons } from '../../model/reason.ts'
import type { Bounds, Declaration, Mode, ModelSpec } from '../../model/variant.ts'
import { boundsAt } from './bounds.ts'
import type { RivalFinder } from './rivals.ts'

const because = reasons({
  Paused: () => 'Paused',
  AnotherScaler: ({ rival }: { rival: string }) => `Left alone, as ${rival}`,
})

function modelSpecOf({ metadata, spec }: Model, mode: Mode): ModelSpec {
  const { objective, priority, scaleDownDelay, scaleToZero, variants } = spec
  const starts = variants.flatMap(({ startupTime }) => millisecondsIn(startupTime) ?? [])
  const settings = Object.entries({
    timeToFirstToken: millisecondsIn(objective.timeToFirstToken),
    timeBetweenTokens: millisecondsIn(objective.timeBetweenTokens),
    attainment: objective.attainment,
    scaleDownDelay: millisecondsIn(scaleDownDelay),
    startupTime: starts.length > 0 ? Math.max(...starts) : undefined,
    priority,
  })
  return {
    name: metadata.name,
    mode,
    askedMode: spec.mode,
    isDirect: spec.actuation === 'Direct',
    policy: 'forecast',
    settings: Object.fromEntries(settings.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]))),
    retentionMs: millisecondsIn(scaleToZero?.after),
    maxGpus: spec.maxGPUs,
  }
}

/** At this count, or else at whatever the workload has. */
function heldBy(why: Reason, replicas?: number): Bounds & Pick<Declaration, 'followsWorkload'> {
  return { min: replicas ?? 0, max: replicas ?? 0, whyMin: why, whyMax: why, followsWorkload: replicas === undefined }
}

function boundsFor(model: Model, variant: VariantSpec, mode: Mode, rival: string | undefined, now: number): Bounds {
  if (mode === 'Paused') {
    // An HPA may copy a count that includes surge Pods into the spec, so a gauge that followed that would ratchet up.
    const isFrozen = model.spec.actuation === 'GaugesOnly' && model.status?.mode === 'Paused' && !rival
    return heldBy(because.Paused(), isFrozen ? variantStatusIn(model, variant.name)?.desiredReplicas : undefined)
  }
  return mode === 'Active' && rival ? heldBy(because.AnotherScaler({ rival })) : boundsAt(model, variant, now)
}

/** One declaration for each of its variants. */
export function declaredBy(object: Model, rivalOf: RivalFinder, now: number): Declaration<Model>[] {
  const { metadata, spec, status } = object
  const { namespace } = metadata
  const rivals = spec.variants.map((variant) => rivalOf(object, variant))
  const model = modelSpecOf(object, spec.mode === 'Active' && rivals.every(Boolean) ? 'Shadow' : spec.mode)
  const servedAs = [...(spec.modelName ? [spec.modelName] : []), ...(status?.modelNames ?? [])]
  return spec.variants.map((variant, index) => {
    const { name, kind, cost, role } = variant
    const rival = rivals[index]
    return {
      id: `${namespace}/${metadata.name}/${name}`,
      modelID: `${object.kind} ${metadata.name}`,
      ...{ namespace, name, object, model, servedAs, rival, cost, role, ref: { kind, name } },
      ...boundsFor(object, variant, model.mode, rival, now),
    }
  })
}
