import { kind } from 'ebbtide'
import type { PodTemplateSpec } from 'ebbtide/types/core/v1'

/* Other projects' kinds, with the fields that are read here. None of them has to be installed. */

export const LeaderWorkerSet = kind<{
  spec?: {
    replicas?: number
    leaderWorkerTemplate?: { size?: number; leaderTemplate?: PodTemplateSpec; workerTemplate?: PodTemplateSpec }
  }
  status?: {
    replicas?: number
    readyReplicas?: number
    conditions?: { type: string; status: string; message?: string }[]
  }
}>()('leaderworkerset.x-k8s.io/v1', 'LeaderWorkerSet').optional()

export interface ScalingRules {
  selectPolicy?: string
  tolerance?: string | number
}

export const ScaledObject = kind<{
  spec?: {
    scaleTargetRef?: { apiVersion?: string; kind?: string; name: string }
    minReplicaCount?: number
    maxReplicaCount?: number
    idleReplicaCount?: number
    cooldownPeriod?: number
    triggers?: { type?: string; metadata?: Record<string, string | undefined> }[]
    advanced?: { horizontalPodAutoscalerConfig?: { behavior?: { scaleUp?: ScalingRules } } }
  }
  status?: { conditions?: { type: string; status: string }[] }
}>()('keda.sh/v1alpha1', 'ScaledObject').optional()

export const InferencePool = kind<{
  spec?: { selector?: { matchLabels?: Record<string, string> }; endpointPickerRef?: { name?: string } }
}>()('inference.networking.k8s.io/v1', 'InferencePool').optional()

export const AlphaInferencePool = kind<{
  spec?: { selector?: Record<string, string>; extensionRef?: { name?: string } }
}>()('inference.networking.x-k8s.io/v1alpha2', 'InferencePool').optional()

export const ServiceMonitor = kind()('monitoring.coreos.com/v1', 'ServiceMonitor').optional()
