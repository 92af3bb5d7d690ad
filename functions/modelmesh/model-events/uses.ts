import type { Context } from 'ebbtide'
import { ConfigMap, Namespace, Secret } from 'ebbtide/kinds'
import { InferenceService, Predictor } from '../api/index.ts'
import type { Reader } from '../scope.ts'
import { meshSettings } from '../settings.ts'

export const uses = { reads: [Namespace, ConfigMap, Secret, Predictor, InferenceService], settings: meshSettings }

export type EventsContext = Reader<(typeof uses.reads)[number]> & {
  send(...key: Parameters<Context['enqueue']>): Promise<void>
}
