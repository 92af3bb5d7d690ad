import type * as apps from 'kubernetes-types/apps/v1.js'
import type * as autoscaling from 'kubernetes-types/autoscaling/v2.js'
import type * as batch from 'kubernetes-types/batch/v1.js'
import type * as core from 'kubernetes-types/core/v1.js'
import type * as discovery from 'kubernetes-types/discovery/v1.js'
import type * as networking from 'kubernetes-types/networking/v1.js'
import type * as policy from 'kubernetes-types/policy/v1.js'
import type * as rbac from 'kubernetes-types/rbac/v1.js'
import type * as storage from 'kubernetes-types/storage/v1.js'
import { kind } from './author/kind.ts'

const CLUSTER = { scope: 'Cluster' } as const

export const ConfigMap = kind<core.ConfigMap>()('v1', 'ConfigMap')
export const LimitRange = kind<core.LimitRange>()('v1', 'LimitRange')
export const Namespace = kind<core.Namespace>()('v1', 'Namespace', CLUSTER)
export const Node = kind<core.Node>()('v1', 'Node', CLUSTER)
export const PersistentVolume = kind<core.PersistentVolume>()('v1', 'PersistentVolume', CLUSTER)
export const PersistentVolumeClaim = kind<core.PersistentVolumeClaim>()('v1', 'PersistentVolumeClaim')
export const Pod = kind<core.Pod>()('v1', 'Pod')
export const ResourceQuota = kind<core.ResourceQuota>()('v1', 'ResourceQuota')
export const Secret = kind<core.Secret>()('v1', 'Secret')
export const Service = kind<core.Service>()('v1', 'Service')
export const ServiceAccount = kind<core.ServiceAccount>()('v1', 'ServiceAccount')

export const DaemonSet = kind<apps.DaemonSet>()('apps/v1', 'DaemonSet')
export const Deployment = kind<apps.Deployment>()('apps/v1', 'Deployment')
export const ReplicaSet = kind<apps.ReplicaSet>()('apps/v1', 'ReplicaSet')
export const StatefulSet = kind<apps.StatefulSet>()('apps/v1', 'StatefulSet')

export const HorizontalPodAutoscaler = kind<autoscaling.HorizontalPodAutoscaler>()(
  'autoscaling/v2',
  'HorizontalPodAutoscaler',
)

export const CronJob = kind<batch.CronJob>()('batch/v1', 'CronJob')
export const Job = kind<batch.Job>()('batch/v1', 'Job')

export const EndpointSlice = kind<discovery.EndpointSlice>()('discovery.k8s.io/v1', 'EndpointSlice')

export const Ingress = kind<networking.Ingress>()('networking.k8s.io/v1', 'Ingress')
export const NetworkPolicy = kind<networking.NetworkPolicy>()('networking.k8s.io/v1', 'NetworkPolicy')

export const PodDisruptionBudget = kind<policy.PodDisruptionBudget>()('policy/v1', 'PodDisruptionBudget')

export const ClusterRole = kind<rbac.ClusterRole>()('rbac.authorization.k8s.io/v1', 'ClusterRole', CLUSTER)
export const ClusterRoleBinding = kind<rbac.ClusterRoleBinding>()(
  'rbac.authorization.k8s.io/v1',
  'ClusterRoleBinding',
  CLUSTER,
)
export const Role = kind<rbac.Role>()('rbac.authorization.k8s.io/v1', 'Role')
export const RoleBinding = kind<rbac.RoleBinding>()('rbac.authorization.k8s.io/v1', 'RoleBinding')

export const StorageClass = kind<storage.StorageClass>()('storage.k8s.io/v1', 'StorageClass', CLUSTER)
