import { type ObjectOf, type StatusOf, timestamp } from 'ebbtide'
import { ANNOTATION_PREFIX, type InferenceService, type PredictorSpec } from '../../api/index.ts'
import type { Declared } from './model.ts'
import type { PredictorStatus } from './status.ts'
import { parseStorageUri } from './storage-uri.ts'

type Stored = ObjectOf<typeof InferenceService>
type Status = StatusOf<typeof InferenceService>

const FRAMEWORKS = ['xgboost', 'lightgbm', 'sklearn', 'tensorflow', 'onnx', 'pytorch', 'triton', 'pmml'] as const
const CONDITIONS = ['PredictorReady', 'Ready']

export function isForModelMesh({ metadata }: Stored): boolean {
  return metadata.annotations?.[`${ANNOTATION_PREFIX}deploymentMode`] === 'ModelMesh'
}

export function convert({ metadata, spec: { predictor } }: Stored): Declared {
  const annotation = (name: string): string | undefined => metadata.annotations?.[ANNOTATION_PREFIX + name]
  const { model } = predictor
  const framework = FRAMEWORKS.find((name) => predictor[name])
  const block = model ?? (framework && predictor[framework])
  const modelType = model ? model.modelFormat : framework && { name: framework }
  if (!block || !modelType)
    return { problem: 'spec.predictor needs a model with a modelFormat, or a framework such as sklearn' }

  const { storageUri, storage } = block
  const location = storageUri === undefined ? undefined : parseStorageUri(storageUri)
  const found = typeof location === 'object' ? location : undefined
  const runtime = model ? model.runtime : annotation('servingRuntime')
  const spec: PredictorSpec = {
    modelType,
    runtime: runtime === undefined ? undefined : { name: runtime },
    protocolVersion: block.protocolVersion || undefined,
    storage: {
      path: storage?.path ?? found?.path,
      schemaPath: storage?.schemaPath ?? annotation('schemaPath'),
      parameters: { ...storage?.parameters, ...found?.parameters },
      key: storage?.key ?? annotation('secretKey'),
    },
  }
  const problem = [
    model && framework && `spec.predictor cannot have both model and ${framework}`,
    model &&
      annotation('servingRuntime') !== undefined &&
      'with model, name the runtime in model.runtime and not in an annotation',
    (storageUri === undefined) === (storage?.path === undefined) &&
      'exactly one of storageUri and storage.path must be set',
    typeof location === 'string' && location,
  ].find(Boolean)
  return problem ? { spec, problem } : { spec }
}

export function readStatus({ conditions, modelStatus, components }: Status = {}): PredictorStatus {
  const { transitionStatus = '', states, copies, lastFailureInfo } = modelStatus ?? {}
  const { modelRevisionName: modelId, ...failure } = lastFailureInfo ?? {}
  return {
    available: conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false,
    transitionStatus,
    activeModelState: states?.activeModelState || 'Pending',
    targetModelState: states?.targetModelState ?? '',
    totalCopies: copies?.totalCopies ?? 0,
    failedCopies: copies?.failedCopies ?? 0,
    grpcEndpoint: components?.predictor?.grpcUrl,
    httpEndpoint: components?.predictor?.restUrl,
    lastFailureInfo: lastFailureInfo && { ...failure, modelId },
  }
}

export function withStatus(stored: Status | undefined, next: PredictorStatus, now: Date): Status {
  const { available, transitionStatus, activeModelState, targetModelState, lastFailureInfo } = next
  const { modelId: modelRevisionName, ...failure } = lastFailureInfo ?? {}
  const status = available ? 'True' : 'False'
  const earlier = stored?.conditions ?? []
  const ours = CONDITIONS.map((type) => {
    const since = earlier.find((each) => each.type === type && each.status === status)?.lastTransitionTime
    return { type, status, lastTransitionTime: since ?? timestamp(now) }
  })
  const url = available ? next.grpcEndpoint : undefined
  // Emptied and not removed, as the map may also hold components that are not ours.
  const withoutEndpoints = stored?.components && {}
  return {
    url,
    components: url ? { predictor: { url, grpcUrl: url, restUrl: next.httpEndpoint || undefined } } : withoutEndpoints,
    conditions: [...earlier.filter(({ type }) => !CONDITIONS.includes(type)), ...ours],
    modelStatus: {
      transitionStatus,
      states: { activeModelState, targetModelState },
      copies: { failedCopies: next.failedCopies, totalCopies: next.totalCopies || undefined },
      lastFailureInfo: lastFailureInfo && { ...failure, modelRevisionName },
    },
  }
}
