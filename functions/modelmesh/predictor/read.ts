import { InferenceService, Predictor } from '../api/index.ts'
import { declaredInStore, type PredictorSource } from '../api/predictor-source.ts'
import { type Listing, listIfReadable, type Reader } from '../scope.ts'
import type { Found } from './plan/demand.ts'
import { convert, isForModelMesh } from './plan/inference-service.ts'

export type Searchable = Pick<PredictorSource, 'id' | 'search'>

/** The predictors of a namespace, from every source, valid or not. */
export async function searchAll(
  c: Reader<typeof Predictor | typeof InferenceService>,
  plugIns: readonly Searchable[],
  namespace: string,
): Promise<Listing<Found>> {
  const [predictors, services, ...plugged] = await Promise.all([
    c.collect(Predictor, { namespace }, ({ metadata, spec }) => ({ source: 'ksp', name: metadata.name, spec })),
    listIfReadable(c.settings.inferenceServices, () =>
      c.collect(InferenceService, { namespace }, (each) =>
        isForModelMesh(each) ? { source: 'isvc', name: each.metadata.name, spec: convert(each).spec } : undefined,
      ),
    ),
    ...plugIns.map(async (plugIn) => {
      const stored = await plugIn.search(namespace, c.signal)
      return stored.map((each) => ({ source: plugIn.id, name: each.name, spec: declaredInStore(each).spec }))
    }),
  ])
  return { items: [...predictors, ...services.items, ...plugged.flat()], refusal: services.refusal }
}
