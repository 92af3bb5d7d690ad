// Generated from the OpenAPI of Kubernetes 1.34 by `npm run kinds`. Do not edit.
import { kind } from './api/kind.ts'
import type * as admissionregistrationV1 from './openapi/types/admissionregistration/v1.ts'
import type * as apiextensionsV1 from './openapi/types/apiextensions/v1.ts'
import type * as apiregistrationV1 from './openapi/types/apiregistration/v1.ts'
import type * as appsV1 from './openapi/types/apps/v1.ts'
import type * as authenticationV1 from './openapi/types/authentication/v1.ts'
import type * as authorizationV1 from './openapi/types/authorization/v1.ts'
import type * as autoscalingV2 from './openapi/types/autoscaling/v2.ts'
import type * as batchV1 from './openapi/types/batch/v1.ts'
import type * as certificatesV1 from './openapi/types/certificates/v1.ts'
import type * as coordinationV1 from './openapi/types/coordination/v1.ts'
import type * as coreV1 from './openapi/types/core/v1.ts'
import type * as discoveryV1 from './openapi/types/discovery/v1.ts'
import type * as eventsV1 from './openapi/types/events/v1.ts'
import type * as flowcontrolV1 from './openapi/types/flowcontrol/v1.ts'
import type * as networkingV1 from './openapi/types/networking/v1.ts'
import type * as nodeV1 from './openapi/types/node/v1.ts'
import type * as policyV1 from './openapi/types/policy/v1.ts'
import type * as rbacV1 from './openapi/types/rbac/v1.ts'
import type * as resourceV1 from './openapi/types/resource/v1.ts'
import type * as schedulingV1 from './openapi/types/scheduling/v1.ts'
import type * as storageV1 from './openapi/types/storage/v1.ts'

/** `apiregistration.k8s.io/v1`, cluster-scoped. */
export const APIService = /* @__PURE__ */ kind<apiregistrationV1.APIService>()('apiregistration.k8s.io/v1', 'APIService', { plural: 'apiservices', scope: 'Cluster' })
/** `v1`, namespaced. */
export const Binding = /* @__PURE__ */ kind<coreV1.Binding>()('v1', 'Binding', { plural: 'bindings' })
/** `storage.k8s.io/v1`, cluster-scoped. */
export const CSIDriver = /* @__PURE__ */ kind<storageV1.CSIDriver>()('storage.k8s.io/v1', 'CSIDriver', { plural: 'csidrivers', scope: 'Cluster' })
/** `storage.k8s.io/v1`, cluster-scoped. */
export const CSINode = /* @__PURE__ */ kind<storageV1.CSINode>()('storage.k8s.io/v1', 'CSINode', { plural: 'csinodes', scope: 'Cluster' })
/** `storage.k8s.io/v1`, namespaced. */
export const CSIStorageCapacity = /* @__PURE__ */ kind<storageV1.CSIStorageCapacity>()('storage.k8s.io/v1', 'CSIStorageCapacity', { plural: 'csistoragecapacities' })
/** `certificates.k8s.io/v1`, cluster-scoped. */
export const CertificateSigningRequest = /* @__PURE__ */ kind<certificatesV1.CertificateSigningRequest>()('certificates.k8s.io/v1', 'CertificateSigningRequest', { plural: 'certificatesigningrequests', scope: 'Cluster' })
/** `rbac.authorization.k8s.io/v1`, cluster-scoped. */
export const ClusterRole = /* @__PURE__ */ kind<rbacV1.ClusterRole>()('rbac.authorization.k8s.io/v1', 'ClusterRole', { plural: 'clusterroles', scope: 'Cluster' })
/** `rbac.authorization.k8s.io/v1`, cluster-scoped. */
export const ClusterRoleBinding = /* @__PURE__ */ kind<rbacV1.ClusterRoleBinding>()('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', { plural: 'clusterrolebindings', scope: 'Cluster' })
/** `v1`, cluster-scoped. */
export const ComponentStatus = /* @__PURE__ */ kind<coreV1.ComponentStatus>()('v1', 'ComponentStatus', { plural: 'componentstatuses', scope: 'Cluster' })
/** `v1`, namespaced. */
export const ConfigMap = /* @__PURE__ */ kind<coreV1.ConfigMap>()('v1', 'ConfigMap', { plural: 'configmaps' })
/** `apps/v1`, namespaced. */
export const ControllerRevision = /* @__PURE__ */ kind<appsV1.ControllerRevision>()('apps/v1', 'ControllerRevision', { plural: 'controllerrevisions' })
/** `batch/v1`, namespaced. */
export const CronJob = /* @__PURE__ */ kind<batchV1.CronJob>()('batch/v1', 'CronJob', { plural: 'cronjobs' })
/** `apiextensions.k8s.io/v1`, cluster-scoped. */
export const CustomResourceDefinition = /* @__PURE__ */ kind<apiextensionsV1.CustomResourceDefinition>()('apiextensions.k8s.io/v1', 'CustomResourceDefinition', { plural: 'customresourcedefinitions', scope: 'Cluster' })
/** `apps/v1`, namespaced. */
export const DaemonSet = /* @__PURE__ */ kind<appsV1.DaemonSet>()('apps/v1', 'DaemonSet', { plural: 'daemonsets' })
/** `apps/v1`, namespaced. */
export const Deployment = /* @__PURE__ */ kind<appsV1.Deployment>()('apps/v1', 'Deployment', { plural: 'deployments' })
/** `resource.k8s.io/v1`, cluster-scoped. */
export const DeviceClass = /* @__PURE__ */ kind<resourceV1.DeviceClass>()('resource.k8s.io/v1', 'DeviceClass', { plural: 'deviceclasses', scope: 'Cluster' })
/** `discovery.k8s.io/v1`, namespaced. */
export const EndpointSlice = /* @__PURE__ */ kind<discoveryV1.EndpointSlice>()('discovery.k8s.io/v1', 'EndpointSlice', { plural: 'endpointslices' })
/** `v1`, namespaced. */
export const Endpoints = /* @__PURE__ */ kind<coreV1.Endpoints>()('v1', 'Endpoints', { plural: 'endpoints' })
/** `v1`, namespaced. */
export const Event = /* @__PURE__ */ kind<coreV1.Event>()('v1', 'Event', { plural: 'events' })
/** `events.k8s.io/v1`, namespaced. */
export const EventsV1Event = /* @__PURE__ */ kind<eventsV1.Event>()('events.k8s.io/v1', 'Event', { plural: 'events' })
/** `flowcontrol.apiserver.k8s.io/v1`, cluster-scoped. */
export const FlowSchema = /* @__PURE__ */ kind<flowcontrolV1.FlowSchema>()('flowcontrol.apiserver.k8s.io/v1', 'FlowSchema', { plural: 'flowschemas', scope: 'Cluster' })
/** `autoscaling/v2`, namespaced. */
export const HorizontalPodAutoscaler = /* @__PURE__ */ kind<autoscalingV2.HorizontalPodAutoscaler>()('autoscaling/v2', 'HorizontalPodAutoscaler', { plural: 'horizontalpodautoscalers' })
/** `networking.k8s.io/v1`, cluster-scoped. */
export const IPAddress = /* @__PURE__ */ kind<networkingV1.IPAddress>()('networking.k8s.io/v1', 'IPAddress', { plural: 'ipaddresses', scope: 'Cluster' })
/** `networking.k8s.io/v1`, namespaced. */
export const Ingress = /* @__PURE__ */ kind<networkingV1.Ingress>()('networking.k8s.io/v1', 'Ingress', { plural: 'ingresses' })
/** `networking.k8s.io/v1`, cluster-scoped. */
export const IngressClass = /* @__PURE__ */ kind<networkingV1.IngressClass>()('networking.k8s.io/v1', 'IngressClass', { plural: 'ingressclasses', scope: 'Cluster' })
/** `batch/v1`, namespaced. */
export const Job = /* @__PURE__ */ kind<batchV1.Job>()('batch/v1', 'Job', { plural: 'jobs' })
/** `coordination.k8s.io/v1`, namespaced. */
export const Lease = /* @__PURE__ */ kind<coordinationV1.Lease>()('coordination.k8s.io/v1', 'Lease', { plural: 'leases' })
/** `v1`, namespaced. */
export const LimitRange = /* @__PURE__ */ kind<coreV1.LimitRange>()('v1', 'LimitRange', { plural: 'limitranges' })
/** `authorization.k8s.io/v1`, namespaced. */
export const LocalSubjectAccessReview = /* @__PURE__ */ kind<authorizationV1.LocalSubjectAccessReview>()('authorization.k8s.io/v1', 'LocalSubjectAccessReview', { plural: 'localsubjectaccessreviews' })
/** `admissionregistration.k8s.io/v1`, cluster-scoped. */
export const MutatingWebhookConfiguration = /* @__PURE__ */ kind<admissionregistrationV1.MutatingWebhookConfiguration>()('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', { plural: 'mutatingwebhookconfigurations', scope: 'Cluster' })
/** `v1`, cluster-scoped. */
export const Namespace = /* @__PURE__ */ kind<coreV1.Namespace>()('v1', 'Namespace', { plural: 'namespaces', scope: 'Cluster' })
/** `networking.k8s.io/v1`, namespaced. */
export const NetworkPolicy = /* @__PURE__ */ kind<networkingV1.NetworkPolicy>()('networking.k8s.io/v1', 'NetworkPolicy', { plural: 'networkpolicies' })
/** `v1`, cluster-scoped. */
export const Node = /* @__PURE__ */ kind<coreV1.Node>()('v1', 'Node', { plural: 'nodes', scope: 'Cluster' })
/** `v1`, cluster-scoped. */
export const PersistentVolume = /* @__PURE__ */ kind<coreV1.PersistentVolume>()('v1', 'PersistentVolume', { plural: 'persistentvolumes', scope: 'Cluster' })
/** `v1`, namespaced. */
export const PersistentVolumeClaim = /* @__PURE__ */ kind<coreV1.PersistentVolumeClaim>()('v1', 'PersistentVolumeClaim', { plural: 'persistentvolumeclaims' })
/** `v1`, namespaced. */
export const Pod = /* @__PURE__ */ kind<coreV1.Pod>()('v1', 'Pod', { plural: 'pods' })
/** `policy/v1`, namespaced. */
export const PodDisruptionBudget = /* @__PURE__ */ kind<policyV1.PodDisruptionBudget>()('policy/v1', 'PodDisruptionBudget', { plural: 'poddisruptionbudgets' })
/** `v1`, namespaced. */
export const PodTemplate = /* @__PURE__ */ kind<coreV1.PodTemplate>()('v1', 'PodTemplate', { plural: 'podtemplates' })
/** `scheduling.k8s.io/v1`, cluster-scoped. */
export const PriorityClass = /* @__PURE__ */ kind<schedulingV1.PriorityClass>()('scheduling.k8s.io/v1', 'PriorityClass', { plural: 'priorityclasses', scope: 'Cluster' })
/** `flowcontrol.apiserver.k8s.io/v1`, cluster-scoped. */
export const PriorityLevelConfiguration = /* @__PURE__ */ kind<flowcontrolV1.PriorityLevelConfiguration>()('flowcontrol.apiserver.k8s.io/v1', 'PriorityLevelConfiguration', { plural: 'prioritylevelconfigurations', scope: 'Cluster' })
/** `apps/v1`, namespaced. */
export const ReplicaSet = /* @__PURE__ */ kind<appsV1.ReplicaSet>()('apps/v1', 'ReplicaSet', { plural: 'replicasets' })
/** `v1`, namespaced. */
export const ReplicationController = /* @__PURE__ */ kind<coreV1.ReplicationController>()('v1', 'ReplicationController', { plural: 'replicationcontrollers' })
/** `resource.k8s.io/v1`, namespaced. */
export const ResourceClaim = /* @__PURE__ */ kind<resourceV1.ResourceClaim>()('resource.k8s.io/v1', 'ResourceClaim', { plural: 'resourceclaims' })
/** `resource.k8s.io/v1`, namespaced. */
export const ResourceClaimTemplate = /* @__PURE__ */ kind<resourceV1.ResourceClaimTemplate>()('resource.k8s.io/v1', 'ResourceClaimTemplate', { plural: 'resourceclaimtemplates' })
/** `v1`, namespaced. */
export const ResourceQuota = /* @__PURE__ */ kind<coreV1.ResourceQuota>()('v1', 'ResourceQuota', { plural: 'resourcequotas' })
/** `resource.k8s.io/v1`, cluster-scoped. */
export const ResourceSlice = /* @__PURE__ */ kind<resourceV1.ResourceSlice>()('resource.k8s.io/v1', 'ResourceSlice', { plural: 'resourceslices', scope: 'Cluster' })
/** `rbac.authorization.k8s.io/v1`, namespaced. */
export const Role = /* @__PURE__ */ kind<rbacV1.Role>()('rbac.authorization.k8s.io/v1', 'Role', { plural: 'roles' })
/** `rbac.authorization.k8s.io/v1`, namespaced. */
export const RoleBinding = /* @__PURE__ */ kind<rbacV1.RoleBinding>()('rbac.authorization.k8s.io/v1', 'RoleBinding', { plural: 'rolebindings' })
/** `node.k8s.io/v1`, cluster-scoped. */
export const RuntimeClass = /* @__PURE__ */ kind<nodeV1.RuntimeClass>()('node.k8s.io/v1', 'RuntimeClass', { plural: 'runtimeclasses', scope: 'Cluster' })
/** `v1`, namespaced. */
export const Secret = /* @__PURE__ */ kind<coreV1.Secret>()('v1', 'Secret', { plural: 'secrets' })
/** `authorization.k8s.io/v1`, cluster-scoped. */
export const SelfSubjectAccessReview = /* @__PURE__ */ kind<authorizationV1.SelfSubjectAccessReview>()('authorization.k8s.io/v1', 'SelfSubjectAccessReview', { plural: 'selfsubjectaccessreviews', scope: 'Cluster' })
/** `authentication.k8s.io/v1`, cluster-scoped. */
export const SelfSubjectReview = /* @__PURE__ */ kind<authenticationV1.SelfSubjectReview>()('authentication.k8s.io/v1', 'SelfSubjectReview', { plural: 'selfsubjectreviews', scope: 'Cluster' })
/** `authorization.k8s.io/v1`, cluster-scoped. */
export const SelfSubjectRulesReview = /* @__PURE__ */ kind<authorizationV1.SelfSubjectRulesReview>()('authorization.k8s.io/v1', 'SelfSubjectRulesReview', { plural: 'selfsubjectrulesreviews', scope: 'Cluster' })
/** `v1`, namespaced. */
export const Service = /* @__PURE__ */ kind<coreV1.Service>()('v1', 'Service', { plural: 'services' })
/** `v1`, namespaced. */
export const ServiceAccount = /* @__PURE__ */ kind<coreV1.ServiceAccount>()('v1', 'ServiceAccount', { plural: 'serviceaccounts' })
/** `networking.k8s.io/v1`, cluster-scoped. */
export const ServiceCIDR = /* @__PURE__ */ kind<networkingV1.ServiceCIDR>()('networking.k8s.io/v1', 'ServiceCIDR', { plural: 'servicecidrs', scope: 'Cluster' })
/** `apps/v1`, namespaced. */
export const StatefulSet = /* @__PURE__ */ kind<appsV1.StatefulSet>()('apps/v1', 'StatefulSet', { plural: 'statefulsets' })
/** `storage.k8s.io/v1`, cluster-scoped. */
export const StorageClass = /* @__PURE__ */ kind<storageV1.StorageClass>()('storage.k8s.io/v1', 'StorageClass', { plural: 'storageclasses', scope: 'Cluster' })
/** `authorization.k8s.io/v1`, cluster-scoped. */
export const SubjectAccessReview = /* @__PURE__ */ kind<authorizationV1.SubjectAccessReview>()('authorization.k8s.io/v1', 'SubjectAccessReview', { plural: 'subjectaccessreviews', scope: 'Cluster' })
/** `authentication.k8s.io/v1`, cluster-scoped. */
export const TokenReview = /* @__PURE__ */ kind<authenticationV1.TokenReview>()('authentication.k8s.io/v1', 'TokenReview', { plural: 'tokenreviews', scope: 'Cluster' })
/** `admissionregistration.k8s.io/v1`, cluster-scoped. */
export const ValidatingAdmissionPolicy = /* @__PURE__ */ kind<admissionregistrationV1.ValidatingAdmissionPolicy>()('admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicy', { plural: 'validatingadmissionpolicies', scope: 'Cluster' })
/** `admissionregistration.k8s.io/v1`, cluster-scoped. */
export const ValidatingAdmissionPolicyBinding = /* @__PURE__ */ kind<admissionregistrationV1.ValidatingAdmissionPolicyBinding>()('admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicyBinding', { plural: 'validatingadmissionpolicybindings', scope: 'Cluster' })
/** `admissionregistration.k8s.io/v1`, cluster-scoped. */
export const ValidatingWebhookConfiguration = /* @__PURE__ */ kind<admissionregistrationV1.ValidatingWebhookConfiguration>()('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', { plural: 'validatingwebhookconfigurations', scope: 'Cluster' })
/** `storage.k8s.io/v1`, cluster-scoped. */
export const VolumeAttachment = /* @__PURE__ */ kind<storageV1.VolumeAttachment>()('storage.k8s.io/v1', 'VolumeAttachment', { plural: 'volumeattachments', scope: 'Cluster' })
/** `storage.k8s.io/v1`, cluster-scoped. */
export const VolumeAttributesClass = /* @__PURE__ */ kind<storageV1.VolumeAttributesClass>()('storage.k8s.io/v1', 'VolumeAttributesClass', { plural: 'volumeattributesclasses', scope: 'Cluster' })
