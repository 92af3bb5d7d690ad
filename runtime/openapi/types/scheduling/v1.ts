// Generated from the OpenAPI of Kubernetes 1.34 by `npm run kinds`. Do not edit.
import type * as metaV1 from '../meta/v1.ts'

export interface PriorityClass {
  apiVersion?: string
  description?: string
  globalDefault?: boolean
  kind?: string
  metadata?: metaV1.ObjectMeta
  preemptionPolicy?: string
  value: number
}

export interface PriorityClassList {
  apiVersion?: string
  items: PriorityClass[]
  kind?: string
  metadata?: metaV1.ListMeta
}
