import type { Context } from 'ebbtide'
import {
  ConfigMap,
  Deployment,
  HorizontalPodAutoscaler,
  type Namespace,
  type PersistentVolumeClaim,
  type Secret,
  Service,
} from 'ebbtide/kinds'
import type { ClusterServingRuntime, InferenceService, Predictor, ServingRuntime } from '../api/kinds.ts'
import type { MeshSettings } from '../settings.ts'

const KEPT = [ConfigMap, Deployment, HorizontalPodAutoscaler]
export const RUNTIME_WRITES = { create: KEPT, patch: [...KEPT, Service], delete: KEPT }

export type RuntimeReads =
  | (typeof RUNTIME_WRITES.patch)[number]
  | typeof Namespace
  | typeof Secret
  | typeof PersistentVolumeClaim
  | typeof ServingRuntime
  | typeof ClusterServingRuntime
  | typeof Predictor
  | typeof InferenceService

export type RuntimeContext = Context<RuntimeReads, typeof RUNTIME_WRITES, MeshSettings>
