import type { ContextOf } from 'ebbtide'
import { ConfigMap, EndpointSlice, Namespace, Secret, Service } from 'ebbtide/kinds'
import { meshSettings } from '../settings.ts'

export const uses = {
  reads: [
    Namespace,
    ConfigMap,
    // The readiness record, a ConfigMap, stands for these two, and changes far less often than the slices.
    EndpointSlice.wakes('never'),
    Secret.wakes('never'),
    // It is read for its record of demand, and must not trigger every predictor each time that the record changes.
    Service.wakes('never'),
  ],
  settings: meshSettings,
}

export type PredictorContext = ContextOf<typeof uses>
