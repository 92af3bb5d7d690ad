// Generated from the OpenAPI of Kubernetes 1.34 by `npm run kinds`. Do not edit.
import { z } from 'zod'
import { intOrString, quantity, type SchemaOf, schemaOf, templateMetadata } from './basics.ts'
import type * as coreV1 from './types/core/v1.ts'
import type * as metaV1 from './types/meta/v1.ts'

/** Kubernetes' `NodeSelectorRequirement`. */
export const nodeSelectorRequirement: SchemaOf<coreV1.NodeSelectorRequirement> = /* @__PURE__ */ schemaOf<coreV1.NodeSelectorRequirement>(() => z.object({
  key: z.string(),
  operator: z.string(),
  values: z.array(z.string()).optional(),
}))

/** Kubernetes' `NodeSelectorTerm`. */
export const nodeSelectorTerm: SchemaOf<coreV1.NodeSelectorTerm> = /* @__PURE__ */ schemaOf<coreV1.NodeSelectorTerm>(() => z.object({
  matchExpressions: z.array(nodeSelectorRequirement).optional(),
  matchFields: z.array(nodeSelectorRequirement).optional(),
}).meta({ 'x-kubernetes-map-type': 'atomic' }))

/** Kubernetes' `PreferredSchedulingTerm`. */
export const preferredSchedulingTerm: SchemaOf<coreV1.PreferredSchedulingTerm> = /* @__PURE__ */ schemaOf<coreV1.PreferredSchedulingTerm>(() => z.object({
  preference: nodeSelectorTerm,
  weight: z.int32(),
}))

/** Kubernetes' `NodeSelector`. */
export const nodeSelector: SchemaOf<coreV1.NodeSelector> = /* @__PURE__ */ schemaOf<coreV1.NodeSelector>(() => z.object({
  nodeSelectorTerms: z.array(nodeSelectorTerm),
}).meta({ 'x-kubernetes-map-type': 'atomic' }))

/** Kubernetes' `NodeAffinity`. */
export const nodeAffinity: SchemaOf<coreV1.NodeAffinity> = /* @__PURE__ */ schemaOf<coreV1.NodeAffinity>(() => z.object({
  preferredDuringSchedulingIgnoredDuringExecution: z.array(preferredSchedulingTerm).optional(),
  requiredDuringSchedulingIgnoredDuringExecution: nodeSelector.optional(),
}))

/** Kubernetes' `LabelSelectorRequirement`. */
export const labelSelectorRequirement: SchemaOf<metaV1.LabelSelectorRequirement> = /* @__PURE__ */ schemaOf<metaV1.LabelSelectorRequirement>(() => z.object({
  key: z.string(),
  operator: z.string(),
  values: z.array(z.string()).optional(),
}))

/** Kubernetes' `LabelSelector`. */
export const labelSelector: SchemaOf<metaV1.LabelSelector> = /* @__PURE__ */ schemaOf<metaV1.LabelSelector>(() => z.object({
  matchExpressions: z.array(labelSelectorRequirement).optional(),
  matchLabels: z.record(z.string(), z.string()).optional(),
}).meta({ 'x-kubernetes-map-type': 'atomic' }))

/** Kubernetes' `PodAffinityTerm`. */
export const podAffinityTerm: SchemaOf<coreV1.PodAffinityTerm> = /* @__PURE__ */ schemaOf<coreV1.PodAffinityTerm>(() => z.object({
  labelSelector: labelSelector.optional(),
  matchLabelKeys: z.array(z.string()).optional(),
  mismatchLabelKeys: z.array(z.string()).optional(),
  namespaceSelector: labelSelector.optional(),
  namespaces: z.array(z.string()).optional(),
  topologyKey: z.string(),
}))

/** Kubernetes' `WeightedPodAffinityTerm`. */
export const weightedPodAffinityTerm: SchemaOf<coreV1.WeightedPodAffinityTerm> = /* @__PURE__ */ schemaOf<coreV1.WeightedPodAffinityTerm>(() => z.object({
  podAffinityTerm: podAffinityTerm,
  weight: z.int32(),
}))

/** Kubernetes' `PodAffinity`. */
export const podAffinity: SchemaOf<coreV1.PodAffinity> = /* @__PURE__ */ schemaOf<coreV1.PodAffinity>(() => z.object({
  preferredDuringSchedulingIgnoredDuringExecution: z.array(weightedPodAffinityTerm).optional(),
  requiredDuringSchedulingIgnoredDuringExecution: z.array(podAffinityTerm).optional(),
}))

/** Kubernetes' `PodAntiAffinity`. */
export const podAntiAffinity: SchemaOf<coreV1.PodAntiAffinity> = /* @__PURE__ */ schemaOf<coreV1.PodAntiAffinity>(() => z.object({
  preferredDuringSchedulingIgnoredDuringExecution: z.array(weightedPodAffinityTerm).optional(),
  requiredDuringSchedulingIgnoredDuringExecution: z.array(podAffinityTerm).optional(),
}))

/** Kubernetes' `Affinity`. */
export const affinity: SchemaOf<coreV1.Affinity> = /* @__PURE__ */ schemaOf<coreV1.Affinity>(() => z.object({
  nodeAffinity: nodeAffinity.optional(),
  podAffinity: podAffinity.optional(),
  podAntiAffinity: podAntiAffinity.optional(),
}))

/** Kubernetes' `ConfigMapKeySelector`. */
export const configMapKeySelector: SchemaOf<coreV1.ConfigMapKeySelector> = /* @__PURE__ */ schemaOf<coreV1.ConfigMapKeySelector>(() => z.object({
  key: z.string(),
  name: z.string().optional(),
  optional: z.boolean().optional(),
}).meta({ 'x-kubernetes-map-type': 'atomic' }))

/** Kubernetes' `ObjectFieldSelector`. */
export const objectFieldSelector: SchemaOf<coreV1.ObjectFieldSelector> = /* @__PURE__ */ schemaOf<coreV1.ObjectFieldSelector>(() => z.object({
  apiVersion: z.string().optional(),
  fieldPath: z.string(),
}).meta({ 'x-kubernetes-map-type': 'atomic' }))

/** Kubernetes' `FileKeySelector`. */
export const fileKeySelector: SchemaOf<coreV1.FileKeySelector> = /* @__PURE__ */ schemaOf<coreV1.FileKeySelector>(() => z.object({
  key: z.string(),
  optional: z.boolean().optional(),
  path: z.string(),
  volumeName: z.string(),
}).meta({ 'x-kubernetes-map-type': 'atomic' }))

/** Kubernetes' `ResourceFieldSelector`. */
export const resourceFieldSelector: SchemaOf<coreV1.ResourceFieldSelector> = /* @__PURE__ */ schemaOf<coreV1.ResourceFieldSelector>(() => z.object({
  containerName: z.string().optional(),
  divisor: quantity.optional(),
  resource: z.string(),
}).meta({ 'x-kubernetes-map-type': 'atomic' }))

/** Kubernetes' `SecretKeySelector`. */
export const secretKeySelector: SchemaOf<coreV1.SecretKeySelector> = /* @__PURE__ */ schemaOf<coreV1.SecretKeySelector>(() => z.object({
  key: z.string(),
  name: z.string().optional(),
  optional: z.boolean().optional(),
}).meta({ 'x-kubernetes-map-type': 'atomic' }))

/** Kubernetes' `EnvVarSource`. */
export const envVarSource: SchemaOf<coreV1.EnvVarSource> = /* @__PURE__ */ schemaOf<coreV1.EnvVarSource>(() => z.object({
  configMapKeyRef: configMapKeySelector.optional(),
  fieldRef: objectFieldSelector.optional(),
  fileKeyRef: fileKeySelector.optional(),
  resourceFieldRef: resourceFieldSelector.optional(),
  secretKeyRef: secretKeySelector.optional(),
}))

/** Kubernetes' `EnvVar`. */
export const envVar: SchemaOf<coreV1.EnvVar> = /* @__PURE__ */ schemaOf<coreV1.EnvVar>(() => z.object({
  name: z.string(),
  value: z.string().optional(),
  valueFrom: envVarSource.optional(),
}))

/** Kubernetes' `ConfigMapEnvSource`. */
export const configMapEnvSource: SchemaOf<coreV1.ConfigMapEnvSource> = /* @__PURE__ */ schemaOf<coreV1.ConfigMapEnvSource>(() => z.object({
  name: z.string().optional(),
  optional: z.boolean().optional(),
}))

/** Kubernetes' `SecretEnvSource`. */
export const secretEnvSource: SchemaOf<coreV1.SecretEnvSource> = /* @__PURE__ */ schemaOf<coreV1.SecretEnvSource>(() => z.object({
  name: z.string().optional(),
  optional: z.boolean().optional(),
}))

/** Kubernetes' `EnvFromSource`. */
export const envFromSource: SchemaOf<coreV1.EnvFromSource> = /* @__PURE__ */ schemaOf<coreV1.EnvFromSource>(() => z.object({
  configMapRef: configMapEnvSource.optional(),
  prefix: z.string().optional(),
  secretRef: secretEnvSource.optional(),
}))

/** Kubernetes' `ExecAction`. */
export const execAction: SchemaOf<coreV1.ExecAction> = /* @__PURE__ */ schemaOf<coreV1.ExecAction>(() => z.object({
  command: z.array(z.string()).optional(),
}))

/** Kubernetes' `HTTPHeader`. */
export const httpHeader: SchemaOf<coreV1.HTTPHeader> = /* @__PURE__ */ schemaOf<coreV1.HTTPHeader>(() => z.object({
  name: z.string(),
  value: z.string(),
}))

/** Kubernetes' `HTTPGetAction`. */
export const httpGetAction: SchemaOf<coreV1.HTTPGetAction> = /* @__PURE__ */ schemaOf<coreV1.HTTPGetAction>(() => z.object({
  host: z.string().optional(),
  httpHeaders: z.array(httpHeader).optional(),
  path: z.string().optional(),
  port: intOrString,
  scheme: z.string().optional(),
}))

/** Kubernetes' `SleepAction`. */
export const sleepAction: SchemaOf<coreV1.SleepAction> = /* @__PURE__ */ schemaOf<coreV1.SleepAction>(() => z.object({
  seconds: z.int(),
}))

/** Kubernetes' `TCPSocketAction`. */
export const tcpSocketAction: SchemaOf<coreV1.TCPSocketAction> = /* @__PURE__ */ schemaOf<coreV1.TCPSocketAction>(() => z.object({
  host: z.string().optional(),
  port: intOrString,
}))

/** Kubernetes' `LifecycleHandler`. */
export const lifecycleHandler: SchemaOf<coreV1.LifecycleHandler> = /* @__PURE__ */ schemaOf<coreV1.LifecycleHandler>(() => z.object({
  exec: execAction.optional(),
  httpGet: httpGetAction.optional(),
  sleep: sleepAction.optional(),
  tcpSocket: tcpSocketAction.optional(),
}))

/** Kubernetes' `Lifecycle`. */
export const lifecycle: SchemaOf<coreV1.Lifecycle> = /* @__PURE__ */ schemaOf<coreV1.Lifecycle>(() => z.object({
  postStart: lifecycleHandler.optional(),
  preStop: lifecycleHandler.optional(),
  stopSignal: z.string().optional(),
}))

/** Kubernetes' `GRPCAction`. */
export const grpcAction: SchemaOf<coreV1.GRPCAction> = /* @__PURE__ */ schemaOf<coreV1.GRPCAction>(() => z.object({
  port: z.int32(),
  service: z.string().optional(),
}))

/** Kubernetes' `Probe`. */
export const probe: SchemaOf<coreV1.Probe> = /* @__PURE__ */ schemaOf<coreV1.Probe>(() => z.object({
  exec: execAction.optional(),
  failureThreshold: z.int32().optional(),
  grpc: grpcAction.optional(),
  httpGet: httpGetAction.optional(),
  initialDelaySeconds: z.int32().optional(),
  periodSeconds: z.int32().optional(),
  successThreshold: z.int32().optional(),
  tcpSocket: tcpSocketAction.optional(),
  terminationGracePeriodSeconds: z.int().optional(),
  timeoutSeconds: z.int32().optional(),
}))

/** Kubernetes' `ContainerPort`. */
export const containerPort: SchemaOf<coreV1.ContainerPort> = /* @__PURE__ */ schemaOf<coreV1.ContainerPort>(() => z.object({
  containerPort: z.int32(),
  hostIP: z.string().optional(),
  hostPort: z.int32().optional(),
  name: z.string().optional(),
  protocol: z.string().optional(),
}))

/** Kubernetes' `ContainerResizePolicy`. */
export const containerResizePolicy: SchemaOf<coreV1.ContainerResizePolicy> = /* @__PURE__ */ schemaOf<coreV1.ContainerResizePolicy>(() => z.object({
  resourceName: z.string(),
  restartPolicy: z.string(),
}))

/** Kubernetes' `ResourceClaim`. */
export const resourceClaim: SchemaOf<coreV1.ResourceClaim> = /* @__PURE__ */ schemaOf<coreV1.ResourceClaim>(() => z.object({
  name: z.string(),
  request: z.string().optional(),
}))

/** Kubernetes' `ResourceRequirements`. */
export const resourceRequirements: SchemaOf<coreV1.ResourceRequirements> = /* @__PURE__ */ schemaOf<coreV1.ResourceRequirements>(() => z.object({
  claims: z.array(resourceClaim).meta({ listKeys: ['name'] }).optional(),
  limits: z.record(z.string(), quantity).optional(),
  requests: z.record(z.string(), quantity).optional(),
}))

/** Kubernetes' `ContainerRestartRuleOnExitCodes`. */
export const containerRestartRuleOnExitCodes: SchemaOf<coreV1.ContainerRestartRuleOnExitCodes> = /* @__PURE__ */ schemaOf<coreV1.ContainerRestartRuleOnExitCodes>(() => z.object({
  operator: z.string(),
  values: z.array(z.int32()).optional(),
}))

/** Kubernetes' `ContainerRestartRule`. */
export const containerRestartRule: SchemaOf<coreV1.ContainerRestartRule> = /* @__PURE__ */ schemaOf<coreV1.ContainerRestartRule>(() => z.object({
  action: z.string(),
  exitCodes: containerRestartRuleOnExitCodes.optional(),
}))

/** Kubernetes' `AppArmorProfile`. */
export const appArmorProfile: SchemaOf<coreV1.AppArmorProfile> = /* @__PURE__ */ schemaOf<coreV1.AppArmorProfile>(() => z.object({
  localhostProfile: z.string().optional(),
  type: z.string(),
}))

/** Kubernetes' `Capabilities`. */
export const capabilities: SchemaOf<coreV1.Capabilities> = /* @__PURE__ */ schemaOf<coreV1.Capabilities>(() => z.object({
  add: z.array(z.string()).optional(),
  drop: z.array(z.string()).optional(),
}))

/** Kubernetes' `SELinuxOptions`. */
export const seLinuxOptions: SchemaOf<coreV1.SELinuxOptions> = /* @__PURE__ */ schemaOf<coreV1.SELinuxOptions>(() => z.object({
  level: z.string().optional(),
  role: z.string().optional(),
  type: z.string().optional(),
  user: z.string().optional(),
}))

/** Kubernetes' `SeccompProfile`. */
export const seccompProfile: SchemaOf<coreV1.SeccompProfile> = /* @__PURE__ */ schemaOf<coreV1.SeccompProfile>(() => z.object({
  localhostProfile: z.string().optional(),
  type: z.string(),
}))

/** Kubernetes' `WindowsSecurityContextOptions`. */
export const windowsSecurityContextOptions: SchemaOf<coreV1.WindowsSecurityContextOptions> = /* @__PURE__ */ schemaOf<coreV1.WindowsSecurityContextOptions>(() => z.object({
  gmsaCredentialSpec: z.string().optional(),
  gmsaCredentialSpecName: z.string().optional(),
  hostProcess: z.boolean().optional(),
  runAsUserName: z.string().optional(),
}))

/** Kubernetes' `SecurityContext`. */
export const securityContext: SchemaOf<coreV1.SecurityContext> = /* @__PURE__ */ schemaOf<coreV1.SecurityContext>(() => z.object({
  allowPrivilegeEscalation: z.boolean().optional(),
  appArmorProfile: appArmorProfile.optional(),
  capabilities: capabilities.optional(),
  privileged: z.boolean().optional(),
  procMount: z.string().optional(),
  readOnlyRootFilesystem: z.boolean().optional(),
  runAsGroup: z.int().optional(),
  runAsNonRoot: z.boolean().optional(),
  runAsUser: z.int().optional(),
  seLinuxOptions: seLinuxOptions.optional(),
  seccompProfile: seccompProfile.optional(),
  windowsOptions: windowsSecurityContextOptions.optional(),
}))

/** Kubernetes' `VolumeDevice`. */
export const volumeDevice: SchemaOf<coreV1.VolumeDevice> = /* @__PURE__ */ schemaOf<coreV1.VolumeDevice>(() => z.object({
  devicePath: z.string(),
  name: z.string(),
}))

/** Kubernetes' `VolumeMount`. */
export const volumeMount: SchemaOf<coreV1.VolumeMount> = /* @__PURE__ */ schemaOf<coreV1.VolumeMount>(() => z.object({
  mountPath: z.string(),
  mountPropagation: z.string().optional(),
  name: z.string(),
  readOnly: z.boolean().optional(),
  recursiveReadOnly: z.string().optional(),
  subPath: z.string().optional(),
  subPathExpr: z.string().optional(),
}))

/** Kubernetes' `Container`. */
export const container: SchemaOf<coreV1.Container> = /* @__PURE__ */ schemaOf<coreV1.Container>(() => z.object({
  args: z.array(z.string()).optional(),
  command: z.array(z.string()).optional(),
  env: z.array(envVar).meta({ listKeys: ['name'] }).optional(),
  envFrom: z.array(envFromSource).optional(),
  image: z.string().optional(),
  imagePullPolicy: z.string().optional(),
  lifecycle: lifecycle.optional(),
  livenessProbe: probe.optional(),
  name: z.string(),
  ports: z.array(containerPort).optional(),
  readinessProbe: probe.optional(),
  resizePolicy: z.array(containerResizePolicy).optional(),
  resources: resourceRequirements.optional(),
  restartPolicy: z.string().optional(),
  restartPolicyRules: z.array(containerRestartRule).optional(),
  securityContext: securityContext.optional(),
  startupProbe: probe.optional(),
  stdin: z.boolean().optional(),
  stdinOnce: z.boolean().optional(),
  terminationMessagePath: z.string().optional(),
  terminationMessagePolicy: z.string().optional(),
  tty: z.boolean().optional(),
  volumeDevices: z.array(volumeDevice).meta({ listKeys: ['devicePath'] }).optional(),
  volumeMounts: z.array(volumeMount).meta({ listKeys: ['mountPath'] }).optional(),
  workingDir: z.string().optional(),
}))

/** Kubernetes' `PodDNSConfigOption`. */
export const podDNSConfigOption: SchemaOf<coreV1.PodDNSConfigOption> = /* @__PURE__ */ schemaOf<coreV1.PodDNSConfigOption>(() => z.object({
  name: z.string().optional(),
  value: z.string().optional(),
}))

/** Kubernetes' `PodDNSConfig`. */
export const podDNSConfig: SchemaOf<coreV1.PodDNSConfig> = /* @__PURE__ */ schemaOf<coreV1.PodDNSConfig>(() => z.object({
  nameservers: z.array(z.string()).optional(),
  options: z.array(podDNSConfigOption).optional(),
  searches: z.array(z.string()).optional(),
}))

/** Kubernetes' `EphemeralContainer`. */
export const ephemeralContainer: SchemaOf<coreV1.EphemeralContainer> = /* @__PURE__ */ schemaOf<coreV1.EphemeralContainer>(() => z.object({
  args: z.array(z.string()).optional(),
  command: z.array(z.string()).optional(),
  env: z.array(envVar).meta({ listKeys: ['name'] }).optional(),
  envFrom: z.array(envFromSource).optional(),
  image: z.string().optional(),
  imagePullPolicy: z.string().optional(),
  lifecycle: lifecycle.optional(),
  livenessProbe: probe.optional(),
  name: z.string(),
  ports: z.array(containerPort).optional(),
  readinessProbe: probe.optional(),
  resizePolicy: z.array(containerResizePolicy).optional(),
  resources: resourceRequirements.optional(),
  restartPolicy: z.string().optional(),
  restartPolicyRules: z.array(containerRestartRule).optional(),
  securityContext: securityContext.optional(),
  startupProbe: probe.optional(),
  stdin: z.boolean().optional(),
  stdinOnce: z.boolean().optional(),
  targetContainerName: z.string().optional(),
  terminationMessagePath: z.string().optional(),
  terminationMessagePolicy: z.string().optional(),
  tty: z.boolean().optional(),
  volumeDevices: z.array(volumeDevice).meta({ listKeys: ['devicePath'] }).optional(),
  volumeMounts: z.array(volumeMount).meta({ listKeys: ['mountPath'] }).optional(),
  workingDir: z.string().optional(),
}))

/** Kubernetes' `HostAlias`. */
export const hostAlias: SchemaOf<coreV1.HostAlias> = /* @__PURE__ */ schemaOf<coreV1.HostAlias>(() => z.object({
  hostnames: z.array(z.string()).optional(),
  ip: z.string(),
}))

/** Kubernetes' `LocalObjectReference`. */
export const localObjectReference: SchemaOf<coreV1.LocalObjectReference> = /* @__PURE__ */ schemaOf<coreV1.LocalObjectReference>(() => z.object({
  name: z.string().optional(),
}).meta({ 'x-kubernetes-map-type': 'atomic' }))

/** Kubernetes' `PodOS`. */
export const podOS: SchemaOf<coreV1.PodOS> = /* @__PURE__ */ schemaOf<coreV1.PodOS>(() => z.object({
  name: z.string(),
}))

/** Kubernetes' `PodReadinessGate`. */
export const podReadinessGate: SchemaOf<coreV1.PodReadinessGate> = /* @__PURE__ */ schemaOf<coreV1.PodReadinessGate>(() => z.object({
  conditionType: z.string(),
}))

/** Kubernetes' `PodResourceClaim`. */
export const podResourceClaim: SchemaOf<coreV1.PodResourceClaim> = /* @__PURE__ */ schemaOf<coreV1.PodResourceClaim>(() => z.object({
  name: z.string(),
  resourceClaimName: z.string().optional(),
  resourceClaimTemplateName: z.string().optional(),
}))

/** Kubernetes' `PodSchedulingGate`. */
export const podSchedulingGate: SchemaOf<coreV1.PodSchedulingGate> = /* @__PURE__ */ schemaOf<coreV1.PodSchedulingGate>(() => z.object({
  name: z.string(),
}))

/** Kubernetes' `Sysctl`. */
export const sysctl: SchemaOf<coreV1.Sysctl> = /* @__PURE__ */ schemaOf<coreV1.Sysctl>(() => z.object({
  name: z.string(),
  value: z.string(),
}))

/** Kubernetes' `PodSecurityContext`. */
export const podSecurityContext: SchemaOf<coreV1.PodSecurityContext> = /* @__PURE__ */ schemaOf<coreV1.PodSecurityContext>(() => z.object({
  appArmorProfile: appArmorProfile.optional(),
  fsGroup: z.int().optional(),
  fsGroupChangePolicy: z.string().optional(),
  runAsGroup: z.int().optional(),
  runAsNonRoot: z.boolean().optional(),
  runAsUser: z.int().optional(),
  seLinuxChangePolicy: z.string().optional(),
  seLinuxOptions: seLinuxOptions.optional(),
  seccompProfile: seccompProfile.optional(),
  supplementalGroups: z.array(z.int()).optional(),
  supplementalGroupsPolicy: z.string().optional(),
  sysctls: z.array(sysctl).optional(),
  windowsOptions: windowsSecurityContextOptions.optional(),
}))

/** Kubernetes' `Toleration`. */
export const toleration: SchemaOf<coreV1.Toleration> = /* @__PURE__ */ schemaOf<coreV1.Toleration>(() => z.object({
  effect: z.string().optional(),
  key: z.string().optional(),
  operator: z.string().optional(),
  tolerationSeconds: z.int().optional(),
  value: z.string().optional(),
}))

/** Kubernetes' `TopologySpreadConstraint`. */
export const topologySpreadConstraint: SchemaOf<coreV1.TopologySpreadConstraint> = /* @__PURE__ */ schemaOf<coreV1.TopologySpreadConstraint>(() => z.object({
  labelSelector: labelSelector.optional(),
  matchLabelKeys: z.array(z.string()).optional(),
  maxSkew: z.int32(),
  minDomains: z.int32().optional(),
  nodeAffinityPolicy: z.string().optional(),
  nodeTaintsPolicy: z.string().optional(),
  topologyKey: z.string(),
  whenUnsatisfiable: z.string(),
}))

/** Kubernetes' `AWSElasticBlockStoreVolumeSource`. */
export const awsElasticBlockStoreVolumeSource: SchemaOf<coreV1.AWSElasticBlockStoreVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.AWSElasticBlockStoreVolumeSource>(() => z.object({
  fsType: z.string().optional(),
  partition: z.int32().optional(),
  readOnly: z.boolean().optional(),
  volumeID: z.string(),
}))

/** Kubernetes' `AzureDiskVolumeSource`. */
export const azureDiskVolumeSource: SchemaOf<coreV1.AzureDiskVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.AzureDiskVolumeSource>(() => z.object({
  cachingMode: z.string().optional(),
  diskName: z.string(),
  diskURI: z.string(),
  fsType: z.string().optional(),
  kind: z.string().optional(),
  readOnly: z.boolean().optional(),
}))

/** Kubernetes' `AzureFileVolumeSource`. */
export const azureFileVolumeSource: SchemaOf<coreV1.AzureFileVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.AzureFileVolumeSource>(() => z.object({
  readOnly: z.boolean().optional(),
  secretName: z.string(),
  shareName: z.string(),
}))

/** Kubernetes' `CephFSVolumeSource`. */
export const cephFSVolumeSource: SchemaOf<coreV1.CephFSVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.CephFSVolumeSource>(() => z.object({
  monitors: z.array(z.string()),
  path: z.string().optional(),
  readOnly: z.boolean().optional(),
  secretFile: z.string().optional(),
  secretRef: localObjectReference.optional(),
  user: z.string().optional(),
}))

/** Kubernetes' `CinderVolumeSource`. */
export const cinderVolumeSource: SchemaOf<coreV1.CinderVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.CinderVolumeSource>(() => z.object({
  fsType: z.string().optional(),
  readOnly: z.boolean().optional(),
  secretRef: localObjectReference.optional(),
  volumeID: z.string(),
}))

/** Kubernetes' `KeyToPath`. */
export const keyToPath: SchemaOf<coreV1.KeyToPath> = /* @__PURE__ */ schemaOf<coreV1.KeyToPath>(() => z.object({
  key: z.string(),
  mode: z.int32().optional(),
  path: z.string(),
}))

/** Kubernetes' `ConfigMapVolumeSource`. */
export const configMapVolumeSource: SchemaOf<coreV1.ConfigMapVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.ConfigMapVolumeSource>(() => z.object({
  defaultMode: z.int32().optional(),
  items: z.array(keyToPath).optional(),
  name: z.string().optional(),
  optional: z.boolean().optional(),
}))

/** Kubernetes' `CSIVolumeSource`. */
export const csiVolumeSource: SchemaOf<coreV1.CSIVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.CSIVolumeSource>(() => z.object({
  driver: z.string(),
  fsType: z.string().optional(),
  nodePublishSecretRef: localObjectReference.optional(),
  readOnly: z.boolean().optional(),
  volumeAttributes: z.record(z.string(), z.string()).optional(),
}))

/** Kubernetes' `DownwardAPIVolumeFile`. */
export const downwardAPIVolumeFile: SchemaOf<coreV1.DownwardAPIVolumeFile> = /* @__PURE__ */ schemaOf<coreV1.DownwardAPIVolumeFile>(() => z.object({
  fieldRef: objectFieldSelector.optional(),
  mode: z.int32().optional(),
  path: z.string(),
  resourceFieldRef: resourceFieldSelector.optional(),
}))

/** Kubernetes' `DownwardAPIVolumeSource`. */
export const downwardAPIVolumeSource: SchemaOf<coreV1.DownwardAPIVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.DownwardAPIVolumeSource>(() => z.object({
  defaultMode: z.int32().optional(),
  items: z.array(downwardAPIVolumeFile).optional(),
}))

/** Kubernetes' `EmptyDirVolumeSource`. */
export const emptyDirVolumeSource: SchemaOf<coreV1.EmptyDirVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.EmptyDirVolumeSource>(() => z.object({
  medium: z.string().optional(),
  sizeLimit: quantity.optional(),
}))

/** Kubernetes' `TypedLocalObjectReference`. */
export const typedLocalObjectReference: SchemaOf<coreV1.TypedLocalObjectReference> = /* @__PURE__ */ schemaOf<coreV1.TypedLocalObjectReference>(() => z.object({
  apiGroup: z.string().optional(),
  kind: z.string(),
  name: z.string(),
}).meta({ 'x-kubernetes-map-type': 'atomic' }))

/** Kubernetes' `TypedObjectReference`. */
export const typedObjectReference: SchemaOf<coreV1.TypedObjectReference> = /* @__PURE__ */ schemaOf<coreV1.TypedObjectReference>(() => z.object({
  apiGroup: z.string().optional(),
  kind: z.string(),
  name: z.string(),
  namespace: z.string().optional(),
}))

/** Kubernetes' `VolumeResourceRequirements`. */
export const volumeResourceRequirements: SchemaOf<coreV1.VolumeResourceRequirements> = /* @__PURE__ */ schemaOf<coreV1.VolumeResourceRequirements>(() => z.object({
  limits: z.record(z.string(), quantity).optional(),
  requests: z.record(z.string(), quantity).optional(),
}))

/** Kubernetes' `PersistentVolumeClaimSpec`. */
export const persistentVolumeClaimSpec: SchemaOf<coreV1.PersistentVolumeClaimSpec> = /* @__PURE__ */ schemaOf<coreV1.PersistentVolumeClaimSpec>(() => z.object({
  accessModes: z.array(z.string()).optional(),
  dataSource: typedLocalObjectReference.optional(),
  dataSourceRef: typedObjectReference.optional(),
  resources: volumeResourceRequirements.optional(),
  selector: labelSelector.optional(),
  storageClassName: z.string().optional(),
  volumeAttributesClassName: z.string().optional(),
  volumeMode: z.string().optional(),
  volumeName: z.string().optional(),
}))

/** Kubernetes' `PersistentVolumeClaimTemplate`. */
export const persistentVolumeClaimTemplate: SchemaOf<coreV1.PersistentVolumeClaimTemplate> = /* @__PURE__ */ schemaOf<coreV1.PersistentVolumeClaimTemplate>(() => z.object({
  metadata: templateMetadata.optional(),
  spec: persistentVolumeClaimSpec,
}))

/** Kubernetes' `EphemeralVolumeSource`. */
export const ephemeralVolumeSource: SchemaOf<coreV1.EphemeralVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.EphemeralVolumeSource>(() => z.object({
  volumeClaimTemplate: persistentVolumeClaimTemplate.optional(),
}))

/** Kubernetes' `FCVolumeSource`. */
export const fcVolumeSource: SchemaOf<coreV1.FCVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.FCVolumeSource>(() => z.object({
  fsType: z.string().optional(),
  lun: z.int32().optional(),
  readOnly: z.boolean().optional(),
  targetWWNs: z.array(z.string()).optional(),
  wwids: z.array(z.string()).optional(),
}))

/** Kubernetes' `FlexVolumeSource`. */
export const flexVolumeSource: SchemaOf<coreV1.FlexVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.FlexVolumeSource>(() => z.object({
  driver: z.string(),
  fsType: z.string().optional(),
  options: z.record(z.string(), z.string()).optional(),
  readOnly: z.boolean().optional(),
  secretRef: localObjectReference.optional(),
}))

/** Kubernetes' `FlockerVolumeSource`. */
export const flockerVolumeSource: SchemaOf<coreV1.FlockerVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.FlockerVolumeSource>(() => z.object({
  datasetName: z.string().optional(),
  datasetUUID: z.string().optional(),
}))

/** Kubernetes' `GCEPersistentDiskVolumeSource`. */
export const gcePersistentDiskVolumeSource: SchemaOf<coreV1.GCEPersistentDiskVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.GCEPersistentDiskVolumeSource>(() => z.object({
  fsType: z.string().optional(),
  partition: z.int32().optional(),
  pdName: z.string(),
  readOnly: z.boolean().optional(),
}))

/** Kubernetes' `GitRepoVolumeSource`. */
export const gitRepoVolumeSource: SchemaOf<coreV1.GitRepoVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.GitRepoVolumeSource>(() => z.object({
  directory: z.string().optional(),
  repository: z.string(),
  revision: z.string().optional(),
}))

/** Kubernetes' `GlusterfsVolumeSource`. */
export const glusterfsVolumeSource: SchemaOf<coreV1.GlusterfsVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.GlusterfsVolumeSource>(() => z.object({
  endpoints: z.string(),
  path: z.string(),
  readOnly: z.boolean().optional(),
}))

/** Kubernetes' `HostPathVolumeSource`. */
export const hostPathVolumeSource: SchemaOf<coreV1.HostPathVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.HostPathVolumeSource>(() => z.object({
  path: z.string(),
  type: z.string().optional(),
}))

/** Kubernetes' `ImageVolumeSource`. */
export const imageVolumeSource: SchemaOf<coreV1.ImageVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.ImageVolumeSource>(() => z.object({
  pullPolicy: z.string().optional(),
  reference: z.string().optional(),
}))

/** Kubernetes' `ISCSIVolumeSource`. */
export const iscsiVolumeSource: SchemaOf<coreV1.ISCSIVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.ISCSIVolumeSource>(() => z.object({
  chapAuthDiscovery: z.boolean().optional(),
  chapAuthSession: z.boolean().optional(),
  fsType: z.string().optional(),
  initiatorName: z.string().optional(),
  iqn: z.string(),
  iscsiInterface: z.string().optional(),
  lun: z.int32(),
  portals: z.array(z.string()).optional(),
  readOnly: z.boolean().optional(),
  secretRef: localObjectReference.optional(),
  targetPortal: z.string(),
}))

/** Kubernetes' `NFSVolumeSource`. */
export const nfsVolumeSource: SchemaOf<coreV1.NFSVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.NFSVolumeSource>(() => z.object({
  path: z.string(),
  readOnly: z.boolean().optional(),
  server: z.string(),
}))

/** Kubernetes' `PersistentVolumeClaimVolumeSource`. */
export const persistentVolumeClaimVolumeSource: SchemaOf<coreV1.PersistentVolumeClaimVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.PersistentVolumeClaimVolumeSource>(() => z.object({
  claimName: z.string(),
  readOnly: z.boolean().optional(),
}))

/** Kubernetes' `PhotonPersistentDiskVolumeSource`. */
export const photonPersistentDiskVolumeSource: SchemaOf<coreV1.PhotonPersistentDiskVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.PhotonPersistentDiskVolumeSource>(() => z.object({
  fsType: z.string().optional(),
  pdID: z.string(),
}))

/** Kubernetes' `PortworxVolumeSource`. */
export const portworxVolumeSource: SchemaOf<coreV1.PortworxVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.PortworxVolumeSource>(() => z.object({
  fsType: z.string().optional(),
  readOnly: z.boolean().optional(),
  volumeID: z.string(),
}))

/** Kubernetes' `ClusterTrustBundleProjection`. */
export const clusterTrustBundleProjection: SchemaOf<coreV1.ClusterTrustBundleProjection> = /* @__PURE__ */ schemaOf<coreV1.ClusterTrustBundleProjection>(() => z.object({
  labelSelector: labelSelector.optional(),
  name: z.string().optional(),
  optional: z.boolean().optional(),
  path: z.string(),
  signerName: z.string().optional(),
}))

/** Kubernetes' `ConfigMapProjection`. */
export const configMapProjection: SchemaOf<coreV1.ConfigMapProjection> = /* @__PURE__ */ schemaOf<coreV1.ConfigMapProjection>(() => z.object({
  items: z.array(keyToPath).optional(),
  name: z.string().optional(),
  optional: z.boolean().optional(),
}))

/** Kubernetes' `DownwardAPIProjection`. */
export const downwardAPIProjection: SchemaOf<coreV1.DownwardAPIProjection> = /* @__PURE__ */ schemaOf<coreV1.DownwardAPIProjection>(() => z.object({
  items: z.array(downwardAPIVolumeFile).optional(),
}))

/** Kubernetes' `PodCertificateProjection`. */
export const podCertificateProjection: SchemaOf<coreV1.PodCertificateProjection> = /* @__PURE__ */ schemaOf<coreV1.PodCertificateProjection>(() => z.object({
  certificateChainPath: z.string().optional(),
  credentialBundlePath: z.string().optional(),
  keyPath: z.string().optional(),
  keyType: z.string(),
  maxExpirationSeconds: z.int32().optional(),
  signerName: z.string(),
}))

/** Kubernetes' `SecretProjection`. */
export const secretProjection: SchemaOf<coreV1.SecretProjection> = /* @__PURE__ */ schemaOf<coreV1.SecretProjection>(() => z.object({
  items: z.array(keyToPath).optional(),
  name: z.string().optional(),
  optional: z.boolean().optional(),
}))

/** Kubernetes' `ServiceAccountTokenProjection`. */
export const serviceAccountTokenProjection: SchemaOf<coreV1.ServiceAccountTokenProjection> = /* @__PURE__ */ schemaOf<coreV1.ServiceAccountTokenProjection>(() => z.object({
  audience: z.string().optional(),
  expirationSeconds: z.int().optional(),
  path: z.string(),
}))

/** Kubernetes' `VolumeProjection`. */
export const volumeProjection: SchemaOf<coreV1.VolumeProjection> = /* @__PURE__ */ schemaOf<coreV1.VolumeProjection>(() => z.object({
  clusterTrustBundle: clusterTrustBundleProjection.optional(),
  configMap: configMapProjection.optional(),
  downwardAPI: downwardAPIProjection.optional(),
  podCertificate: podCertificateProjection.optional(),
  secret: secretProjection.optional(),
  serviceAccountToken: serviceAccountTokenProjection.optional(),
}))

/** Kubernetes' `ProjectedVolumeSource`. */
export const projectedVolumeSource: SchemaOf<coreV1.ProjectedVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.ProjectedVolumeSource>(() => z.object({
  defaultMode: z.int32().optional(),
  sources: z.array(volumeProjection).optional(),
}))

/** Kubernetes' `QuobyteVolumeSource`. */
export const quobyteVolumeSource: SchemaOf<coreV1.QuobyteVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.QuobyteVolumeSource>(() => z.object({
  group: z.string().optional(),
  readOnly: z.boolean().optional(),
  registry: z.string(),
  tenant: z.string().optional(),
  user: z.string().optional(),
  volume: z.string(),
}))

/** Kubernetes' `RBDVolumeSource`. */
export const rbdVolumeSource: SchemaOf<coreV1.RBDVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.RBDVolumeSource>(() => z.object({
  fsType: z.string().optional(),
  image: z.string(),
  keyring: z.string().optional(),
  monitors: z.array(z.string()),
  pool: z.string().optional(),
  readOnly: z.boolean().optional(),
  secretRef: localObjectReference.optional(),
  user: z.string().optional(),
}))

/** Kubernetes' `ScaleIOVolumeSource`. */
export const scaleIOVolumeSource: SchemaOf<coreV1.ScaleIOVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.ScaleIOVolumeSource>(() => z.object({
  fsType: z.string().optional(),
  gateway: z.string(),
  protectionDomain: z.string().optional(),
  readOnly: z.boolean().optional(),
  secretRef: localObjectReference,
  sslEnabled: z.boolean().optional(),
  storageMode: z.string().optional(),
  storagePool: z.string().optional(),
  system: z.string(),
  volumeName: z.string().optional(),
}))

/** Kubernetes' `SecretVolumeSource`. */
export const secretVolumeSource: SchemaOf<coreV1.SecretVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.SecretVolumeSource>(() => z.object({
  defaultMode: z.int32().optional(),
  items: z.array(keyToPath).optional(),
  optional: z.boolean().optional(),
  secretName: z.string().optional(),
}))

/** Kubernetes' `StorageOSVolumeSource`. */
export const storageOSVolumeSource: SchemaOf<coreV1.StorageOSVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.StorageOSVolumeSource>(() => z.object({
  fsType: z.string().optional(),
  readOnly: z.boolean().optional(),
  secretRef: localObjectReference.optional(),
  volumeName: z.string().optional(),
  volumeNamespace: z.string().optional(),
}))

/** Kubernetes' `VsphereVirtualDiskVolumeSource`. */
export const vsphereVirtualDiskVolumeSource: SchemaOf<coreV1.VsphereVirtualDiskVolumeSource> = /* @__PURE__ */ schemaOf<coreV1.VsphereVirtualDiskVolumeSource>(() => z.object({
  fsType: z.string().optional(),
  storagePolicyID: z.string().optional(),
  storagePolicyName: z.string().optional(),
  volumePath: z.string(),
}))

/** Kubernetes' `Volume`. */
export const volume: SchemaOf<coreV1.Volume> = /* @__PURE__ */ schemaOf<coreV1.Volume>(() => z.object({
  awsElasticBlockStore: awsElasticBlockStoreVolumeSource.optional(),
  azureDisk: azureDiskVolumeSource.optional(),
  azureFile: azureFileVolumeSource.optional(),
  cephfs: cephFSVolumeSource.optional(),
  cinder: cinderVolumeSource.optional(),
  configMap: configMapVolumeSource.optional(),
  csi: csiVolumeSource.optional(),
  downwardAPI: downwardAPIVolumeSource.optional(),
  emptyDir: emptyDirVolumeSource.optional(),
  ephemeral: ephemeralVolumeSource.optional(),
  fc: fcVolumeSource.optional(),
  flexVolume: flexVolumeSource.optional(),
  flocker: flockerVolumeSource.optional(),
  gcePersistentDisk: gcePersistentDiskVolumeSource.optional(),
  gitRepo: gitRepoVolumeSource.optional(),
  glusterfs: glusterfsVolumeSource.optional(),
  hostPath: hostPathVolumeSource.optional(),
  image: imageVolumeSource.optional(),
  iscsi: iscsiVolumeSource.optional(),
  name: z.string(),
  nfs: nfsVolumeSource.optional(),
  persistentVolumeClaim: persistentVolumeClaimVolumeSource.optional(),
  photonPersistentDisk: photonPersistentDiskVolumeSource.optional(),
  portworxVolume: portworxVolumeSource.optional(),
  projected: projectedVolumeSource.optional(),
  quobyte: quobyteVolumeSource.optional(),
  rbd: rbdVolumeSource.optional(),
  scaleIO: scaleIOVolumeSource.optional(),
  secret: secretVolumeSource.optional(),
  storageos: storageOSVolumeSource.optional(),
  vsphereVolume: vsphereVirtualDiskVolumeSource.optional(),
}))

/** Kubernetes' `PodSpec`. */
export const podSpec: SchemaOf<coreV1.PodSpec> = /* @__PURE__ */ schemaOf<coreV1.PodSpec>(() => z.object({
  activeDeadlineSeconds: z.int().optional(),
  affinity: affinity.optional(),
  automountServiceAccountToken: z.boolean().optional(),
  containers: z.array(container).meta({ listKeys: ['name'] }),
  dnsConfig: podDNSConfig.optional(),
  dnsPolicy: z.string().optional(),
  enableServiceLinks: z.boolean().optional(),
  ephemeralContainers: z.array(ephemeralContainer).meta({ listKeys: ['name'] }).optional(),
  hostAliases: z.array(hostAlias).meta({ listKeys: ['ip'] }).optional(),
  hostIPC: z.boolean().optional(),
  hostNetwork: z.boolean().optional(),
  hostPID: z.boolean().optional(),
  hostUsers: z.boolean().optional(),
  hostname: z.string().optional(),
  hostnameOverride: z.string().optional(),
  imagePullSecrets: z.array(localObjectReference).optional(),
  initContainers: z.array(container).meta({ listKeys: ['name'] }).optional(),
  nodeName: z.string().optional(),
  nodeSelector: z.record(z.string(), z.string()).optional(),
  os: podOS.optional(),
  overhead: z.record(z.string(), quantity).optional(),
  preemptionPolicy: z.string().optional(),
  priority: z.int32().optional(),
  priorityClassName: z.string().optional(),
  readinessGates: z.array(podReadinessGate).optional(),
  resourceClaims: z.array(podResourceClaim).meta({ listKeys: ['name'] }).optional(),
  resources: resourceRequirements.optional(),
  restartPolicy: z.string().optional(),
  runtimeClassName: z.string().optional(),
  schedulerName: z.string().optional(),
  schedulingGates: z.array(podSchedulingGate).meta({ listKeys: ['name'] }).optional(),
  securityContext: podSecurityContext.optional(),
  serviceAccount: z.string().optional(),
  serviceAccountName: z.string().optional(),
  setHostnameAsFQDN: z.boolean().optional(),
  shareProcessNamespace: z.boolean().optional(),
  subdomain: z.string().optional(),
  terminationGracePeriodSeconds: z.int().optional(),
  tolerations: z.array(toleration).optional(),
  topologySpreadConstraints: z.array(topologySpreadConstraint).meta({ listKeys: ['topologyKey', 'whenUnsatisfiable'] }).optional(),
  volumes: z.array(volume).meta({ listKeys: ['name'] }).optional(),
}))

/** Kubernetes' `PodTemplateSpec`. */
export const podTemplateSpec: SchemaOf<coreV1.PodTemplateSpec> = /* @__PURE__ */ schemaOf<coreV1.PodTemplateSpec>(() => z.object({
  metadata: templateMetadata.optional(),
  spec: podSpec.optional(),
}))
