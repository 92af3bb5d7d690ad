import { kind } from 'ebbtide'

export { InferenceService } from './inference-service.ts'
export { ANNOTATION_PREFIX } from './names.ts'
export { Predictor, type PredictorSpec, predictorSpec, predictorStatus } from './predictor.ts'
export { ClusterServingRuntime, type Runtime, type RuntimeSpec, ServingRuntime } from './runtime.ts'

export const ServiceMonitor = kind<{ spec?: Record<string, unknown> }>()('monitoring.coreos.com/v1', 'ServiceMonitor')
