import { type Declared, declaredBy } from '../predictor/plan/model.ts'
import type { PredictorStatus } from '../predictor/plan/status.ts'
import { type PredictorSpec, predictorSpec } from './index.ts'

/** Names a predictor within one source. */
export interface PredictorRef {
  readonly namespace: string
  /** Letters, digits, dots, hyphens and underscores; at most 200. */
  readonly name: string
}

/** A predictor as a source stores it. Its spec and status are those of a Predictor object. */
export interface SourcedPredictor extends PredictorRef {
  readonly spec: PredictorSpec
  readonly status?: PredictorStatus | undefined
  /** Whatever lets the store tell that the predictor has changed since it was read. */
  readonly version: string
}

/** A store of predictors outside Kubernetes. It is called from several processes, so it must answer from the store. */
export interface PredictorSource {
  /** Owns its models in the mesh, so it must never change. At most 20 lower-case letters and digits. */
  readonly id: string
  readonly displayName: string
  /** `undefined` means deleted, and unloads the model. Throw when the store cannot say. */
  get(ref: PredictorRef, signal: AbortSignal): Promise<SourcedPredictor | undefined>
  search(namespace: string, signal: AbortSignal): Promise<SourcedPredictor[]>
  /** Stores a status, unless the predictor is no longer at the version that it has here. */
  saveStatus(predictor: SourcedPredictor, status: PredictorStatus, signal: AbortSignal): Promise<'done' | 'conflict'>
  /** Announces every predictor, and then each that is added, changed or deleted, until `signal` aborts. */
  watch(announce: (ref: PredictorRef) => Promise<void>, signal: AbortSignal): Promise<void>
}

export function checkPlugIns(plugIns: readonly PredictorSource[]): void {
  const taken = new Set(['ksp', 'isvc'])
  for (const { id, displayName } of plugIns) {
    if (!/^[a-z0-9]{1,20}$/.test(id)) {
      throw new TypeError(
        `the id "${id}" of the predictor source ${displayName} must be 1 to 20 lower-case letters and digits`,
      )
    }
    if (taken.has(id)) throw new TypeError(`the id "${id}" of the predictor source ${displayName} is taken`)
    taken.add(id)
  }
}

/** No API server has checked what a plug-in returns. */
export function declaredInStore({ spec }: SourcedPredictor): Declared {
  const { data, error } = predictorSpec.safeParse(spec)
  if (data) return declaredBy(data)
  return { problem: error.issues.map(({ path, message }) => `${['spec', ...path].join('.')}: ${message}`).join('; ') }
}
