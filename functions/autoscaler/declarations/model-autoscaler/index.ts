import { type Model, ModelAutoscaler, variantStatusIn } from '../../api/model-autoscaler.ts'
import { instanceLabels } from '../../cluster/scope.ts'
import type { Declaration } from '../../model/variant.ts'
import type { StoreContext } from '../../store/decision-store.ts'
import { modelStatusStore } from '../../store/in-model-status.ts'
import { type DeclarationSource, withoutBookkeeping } from '../source.ts'
import { declaredBy } from './declare.ts'
import { rivalsAmong } from './rivals.ts'

/** The object as it is now, unless its spec has changed since it was read: that may have paused it. */
async function ifUnchanged(c: Pick<StoreContext, 'get'>, { object }: Declaration<Model>): Promise<Model | undefined> {
  const { uid, generation } = object.metadata
  const model = await c.get(ModelAutoscaler, object.metadata)
  const isSame = model?.metadata.uid === uid && model.metadata.generation === generation
  return isSame && !model.metadata.deletionTimestamp ? model : undefined
}

/** Each ModelAutoscaler declares all the variants of one model, and keeps their decisions in its status. */
export const modelAutoscalers: DeclarationSource<Model> = {
  kinds: [ModelAutoscaler.optional()],
  select: ({ instance }) => ({ labels: instanceLabels(instance) }),
  list: (c, _scalers, namespace) => c.collect(ModelAutoscaler, { namespace }, withoutBookkeeping),
  mayBeSkipped: true,

  declare(objects, surroundings) {
    const models = objects.filter(({ metadata }) => !metadata.deletionTimestamp)
    if (models.length === 0) return []
    const rivalOf = rivalsAmong(models, surroundings)
    return models.flatMap((model) => declaredBy(model, rivalOf, surroundings.now))
  },

  openStore: async () => modelStatusStore,
  isStillDeclared: async (c, declaration) => (await ifUnchanged(c, declaration)) !== undefined,

  directActuation: {
    async isStored(c, declaration, replicas) {
      const model = await ifUnchanged(c, declaration)
      return (
        !!model && (replicas === undefined || variantStatusIn(model, declaration.name)?.desiredReplicas === replicas)
      )
    },
  },
}
