import type { Kind } from 'ebbtide'
import { ClusterServingRuntime, InferenceService } from './api/index.ts'
import type { PredictorSource } from './api/predictor-source.ts'
import type { Switches } from './settings.ts'

/** The options that decide the set's declarations, and so its watches and RBAC. */
export interface Features {
  readonly plugIns: readonly PredictorSource[]
  readonly switches: Switches
}

/** These kinds, for a declaration. One that is switched off is left out, so it is neither watched nor given RBAC. */
export function switched<K extends Kind>(kinds: readonly K[], { switches }: Features): K[] {
  return kinds.flatMap((kind) => {
    const state =
      kind.id === InferenceService.id
        ? switches.inferenceServices
        : kind.id === ClusterServingRuntime.id
          ? switches.clusterRuntimes
          : 'on'
    return state === 'off' ? [] : [state === 'on' ? kind : (kind.optional() as K)]
  })
}
