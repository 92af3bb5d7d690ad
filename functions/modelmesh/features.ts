import { Secret } from 'ebbtide/kinds'
import { ClusterServingRuntime, InferenceService } from './api/kinds.ts'
import type { PredictorSource } from './api/predictor-source.ts'
import { switched } from './scope.ts'
import type { Switches } from './settings.ts'

/**
 * The options that decide the set's declarations, and so its watches and RBAC. An optional kind is a list of none or
 * one.
 */
export interface Features {
  readonly plugIns: readonly PredictorSource[]
  readonly secret: typeof Secret
  readonly inferenceServices: readonly (typeof InferenceService)[]
  readonly clusterRuntimes: readonly (typeof ClusterServingRuntime)[]
}

export function featuresOf(switches: Switches, plugIns: readonly PredictorSource[]): Features {
  return {
    plugIns,
    secret: switches.secrets === 'off' ? Secret.wakes('never') : Secret,
    inferenceServices: switched(InferenceService, switches.inferenceServices),
    clusterRuntimes: switched(ClusterServingRuntime, switches.clusterRuntimes),
  }
}
