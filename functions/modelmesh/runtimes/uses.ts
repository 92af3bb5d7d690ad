import type { ContextOf } from 'ebbtide'
import {
  ConfigMap,
  Deployment,
  HorizontalPodAutoscaler,
  Namespace,
  PersistentVolumeClaim,
  Secret,
  Service,
} from 'ebbtide/kinds'
import { ClusterServingRuntime, InferenceService, Predictor, ServingRuntime } from '../api/index.ts'
import { meshSettings } from '../settings.ts'

const WRITTEN = [ConfigMap, Deployment, HorizontalPodAutoscaler]

export const uses = {
  reads: [
    Namespace,
    ConfigMap,
    PersistentVolumeClaim,
    Service,
    HorizontalPodAutoscaler,
    ServingRuntime,
    ClusterServingRuntime,
    Deployment.wakes('spec'),
    // A watch would need the bridge's permission to list every Secret. `model-events` reports the few that matter.
    Secret.wakes('never'),
    // Each predictor enqueues the runtimes itself, and only when its demand has changed.
    Predictor.wakes('never'),
    InferenceService.wakes('never'),
  ],
  // `finalizers` on a cluster-scoped owner would need a ClusterRole even in namespace scope.
  writes: { create: WRITTEN, patch: [...WRITTEN, Service], delete: WRITTEN, finalizers: [ServingRuntime] },
  settings: meshSettings,
}

export type RuntimesContext = ContextOf<typeof uses>
