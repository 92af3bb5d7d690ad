import { isDeepStrictEqual } from 'node:util'
import { ApiError, type KeyedFunction, reconciler } from 'ebbtide'
import { type InferenceService, Predictor, predictorStatus } from '../api/index.ts'
import { declaredInStore, type PredictorSource, type SourcedPredictor } from '../api/predictor-source.ts'
import type { Features } from '../features.ts'
import { convert, isForModelMesh, readStatus, withStatus } from './plan/inference-service.ts'
import { predictorKeyOf } from './plan/keys.ts'
import { declaredBy } from './plan/model.ts'
import type { PredictorStatus } from './plan/status.ts'
import { uses } from './uses.ts'
import { register, type Subject, unregister } from './write.ts'

function withDefaults(status: unknown): ReturnType<typeof predictorStatus.parse> {
  return {
    grpcEndpoint: '',
    httpEndpoint: '',
    ...(predictorStatus.safeParse(status).data ?? predictorStatus.parse({})),
  }
}

export function predictorReconciler(features: Features): KeyedFunction {
  return reconciler(Predictor, {
    ...uses,
    async reconcile(object, c) {
      const { namespace, name, deletionTimestamp } = object.metadata
      const subject: Subject = {
        declared: declaredBy(object.spec),
        status: withDefaults(object.status),
        isLeaving: deletionTimestamp !== undefined,
        save: (status) => c.saveStatus(object, withDefaults(status)),
      }
      return c.done(await register(c, { source: 'ksp', namespace, name }, subject))
    },
    async gone({ namespace = '', name }, c) {
      const key = predictorKeyOf(namespace, name)
      if (key.source === 'ksp') return c.done(await unregister(c, key))
      const plugIn = features.plugIns.find(({ id }) => id === key.source)
      if (!plugIn) return c.done()
      const stored = await plugIn.get({ namespace, name: key.name }, c.signal)
      return c.done(await (stored ? register(c, key, plugged(plugIn, stored, c)) : unregister(c, key)))
    },
  })
}

function plugged(
  plugIn: PredictorSource,
  stored: SourcedPredictor,
  c: { signal: AbortSignal; dryRun: boolean },
): Subject {
  const status = withDefaults(stored.status)
  const asStored = (value: PredictorStatus): PredictorStatus => JSON.parse(JSON.stringify(value))
  return {
    declared: declaredInStore(stored),
    status,
    isLeaving: false,
    async save(next) {
      if (c.dryRun || isDeepStrictEqual(asStored(next), asStored(status))) return
      if ((await plugIn.saveStatus(stored, asStored(next), c.signal)) === 'conflict') {
        throw new ApiError(409, 'Conflict', `${stored.name} changed in ${plugIn.displayName} meanwhile`)
      }
    },
  }
}

export function inferenceServiceReconciler(kind: typeof InferenceService): KeyedFunction {
  return reconciler(kind, {
    ...uses,
    async reconcile(object, c) {
      const { namespace, name, deletionTimestamp } = object.metadata
      const key = { source: 'isvc', namespace, name }
      if (!isForModelMesh(object)) return c.done(await unregister(c, key))
      const subject: Subject = {
        declared: convert(object),
        status: readStatus(object.status),
        isLeaving: deletionTimestamp !== undefined,
        save: (status) => c.saveStatus(object, withStatus(object.status, status, c.now())),
      }
      return c.done(await register(c, key, subject))
    },
    async gone({ namespace = '', name }, c) {
      return c.done(await unregister(c, { source: 'isvc', namespace, name }))
    },
  })
}
