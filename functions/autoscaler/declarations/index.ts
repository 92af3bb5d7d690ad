import { annotations } from './annotations.ts'
import { modelAutoscalers } from './model-autoscaler/index.ts'
import type { DeclarationSource } from './source.ts'
import { variantAutoscalings } from './variant-autoscaling.ts'

/** Where two declare the same workload or name, the earlier wins. */
export const SOURCES: readonly DeclarationSource[] = [variantAutoscalings, annotations, modelAutoscalers]
