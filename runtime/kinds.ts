import type * as apps from 'kubernetes-types/apps/v1.js'
import type * as autoscaling from 'kubernetes-types/autoscaling/v2.js'
import type * as core from 'kubernetes-types/core/v1.js'
import type * as discovery from 'kubernetes-types/discovery/v1.js'
import type * as networking from 'kubernetes-types/networking/v1.js'
import type * as rbac from 'kubernetes-types/rbac/v1.js'
import { kind } from './api/kind.ts'

const CLUSTER = { scope: 'Cluster' } as const

/** `v1`, namespaced. */
export const ConfigMap = kind<core.ConfigMap>()('v1', 'ConfigMap')
/** `v1`, cluster-scoped. */
export const Namespace = kind<core.Namespace>()('v1', 'Namespace', CLUSTER)
/** `v1`, cluster-scoped. */
export const Node = kind<core.Node>()('v1', 'Node', CLUSTER)
/** `v1`, namespaced. */
export const PersistentVolumeClaim = kind<core.PersistentVolumeClaim>()('v1', 'PersistentVolumeClaim')
/** `v1`, namespaced. */
export const Pod = kind<core.Pod>()('v1', 'Pod')
/** `v1`, namespaced. */
export const ResourceQuota = kind<core.ResourceQuota>()('v1', 'ResourceQuota')
/** `v1`, namespaced. */
export const Secret = kind<core.Secret>()('v1', 'Secret')
/** `v1`, namespaced. */
export const Service = kind<core.Service>()('v1', 'Service')
/** `v1`, namespaced. */
export const ServiceAccount = kind<core.ServiceAccount>()('v1', 'ServiceAccount')

/** `apps/v1`, namespaced. */
export const Deployment = kind<apps.Deployment>()('apps/v1', 'Deployment')
/** `apps/v1`, namespaced. */
export const ReplicaSet = kind<apps.ReplicaSet>()('apps/v1', 'ReplicaSet')
/** `apps/v1`, namespaced. */
export const StatefulSet = kind<apps.StatefulSet>()('apps/v1', 'StatefulSet')

/** `autoscaling/v2`, namespaced. */
export const HorizontalPodAutoscaler = kind<autoscaling.HorizontalPodAutoscaler>()(
  'autoscaling/v2',
  'HorizontalPodAutoscaler',
)

/** `discovery.k8s.io/v1`, namespaced. */
export const EndpointSlice = kind<discovery.EndpointSlice>()('discovery.k8s.io/v1', 'EndpointSlice')

/** `networking.k8s.io/v1`, namespaced. */
export const NetworkPolicy = kind<networking.NetworkPolicy>()('networking.k8s.io/v1', 'NetworkPolicy')

/** `rbac.authorization.k8s.io/v1`, cluster-scoped. */
export const ClusterRole = kind<rbac.ClusterRole>()('rbac.authorization.k8s.io/v1', 'ClusterRole', CLUSTER)
/** `rbac.authorization.k8s.io/v1`, cluster-scoped. */
export const ClusterRoleBinding = kind<rbac.ClusterRoleBinding>()(
  'rbac.authorization.k8s.io/v1',
  'ClusterRoleBinding',
  CLUSTER,
)
/** `rbac.authorization.k8s.io/v1`, namespaced. */
export const Role = kind<rbac.Role>()('rbac.authorization.k8s.io/v1', 'Role')
/** `rbac.authorization.k8s.io/v1`, namespaced. */
export const RoleBinding = kind<rbac.RoleBinding>()('rbac.authorization.k8s.io/v1', 'RoleBinding')
