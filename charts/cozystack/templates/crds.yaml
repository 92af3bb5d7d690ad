{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "cozystack.facts" $) }}
{{- if and (not $.Values.skipCrds) (has (get $f.settings "GPU_ONLY") (list "" "false")) }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applicationdefinitions.cozystack.io
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: cozystack.io
  scope: Cluster
  names:
    kind: ApplicationDefinition
    listKind: ApplicationDefinitionList
    plural: applicationdefinitions
    singular: applicationdefinition
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                application:
                  type: object
                  properties:
                    kind:
                      type: string
                    singular:
                      type: string
                    plural:
                      type: string
                    openAPISchema:
                      type: string
                  required:
                    - kind
                    - singular
                    - plural
                    - openAPISchema
                  x-kubernetes-preserve-unknown-fields: true
                release:
                  type: object
                  properties:
                    chartRef:
                      type: object
                      properties:
                        apiVersion:
                          type: string
                        kind:
                          type: string
                          enum:
                            - OCIRepository
                            - HelmChart
                            - ExternalArtifact
                        name:
                          type: string
                          minLength: 1
                          maxLength: 253
                        namespace:
                          type: string
                          minLength: 1
                          maxLength: 63
                      required:
                        - kind
                        - name
                    prefix:
                      type: string
                      pattern: ^[a-z0-9-]*$
                    labels:
                      type: object
                      additionalProperties:
                        type: string
                    waitStrategy:
                      type: string
                      enum:
                        - poller
                        - legacy
                    healthCheckExprs:
                      type: array
                      items:
                        type: object
                        properties:
                          apiVersion:
                            type: string
                          kind:
                            type: string
                          current:
                            type: string
                          failed:
                            type: string
                          inProgress:
                            type: string
                        required:
                          - apiVersion
                          - kind
                          - current
                  required:
                    - chartRef
                    - prefix
                  x-kubernetes-preserve-unknown-fields: true
                dashboard:
                  type: object
                  properties:
                    category:
                      type: string
                    singular:
                      type: string
                    plural:
                      type: string
                    name:
                      type: string
                    description:
                      type: string
                    icon:
                      type: string
                    weight:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    module:
                      type: boolean
                    singularResource:
                      type: boolean
                    tags:
                      type: array
                      items:
                        type: string
                    tabs:
                      type: array
                      items:
                        type: string
                        enum:
                          - workloads
                          - ingresses
                          - services
                          - secrets
                          - yaml
                    keysOrder:
                      type: array
                      items:
                        type: array
                        items:
                          type: string
                  required:
                    - category
                    - singular
                    - plural
                  x-kubernetes-preserve-unknown-fields: true
                secrets:
                  type: object
                  properties:
                    exclude:
                      type: array
                      items:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                values:
                                  type: array
                                  items:
                                    type: string
                              required:
                                - key
                                - operator
                          resourceNames:
                            type: array
                            items:
                              type: string
                        x-kubernetes-map-type: atomic
                    include:
                      type: array
                      items:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                values:
                                  type: array
                                  items:
                                    type: string
                              required:
                                - key
                                - operator
                          resourceNames:
                            type: array
                            items:
                              type: string
                        x-kubernetes-map-type: atomic
                services:
                  type: object
                  properties:
                    exclude:
                      type: array
                      items:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                values:
                                  type: array
                                  items:
                                    type: string
                              required:
                                - key
                                - operator
                          resourceNames:
                            type: array
                            items:
                              type: string
                        x-kubernetes-map-type: atomic
                    include:
                      type: array
                      items:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                values:
                                  type: array
                                  items:
                                    type: string
                              required:
                                - key
                                - operator
                          resourceNames:
                            type: array
                            items:
                              type: string
                        x-kubernetes-map-type: atomic
                ingresses:
                  type: object
                  properties:
                    exclude:
                      type: array
                      items:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                values:
                                  type: array
                                  items:
                                    type: string
                              required:
                                - key
                                - operator
                          resourceNames:
                            type: array
                            items:
                              type: string
                        x-kubernetes-map-type: atomic
                    include:
                      type: array
                      items:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                values:
                                  type: array
                                  items:
                                    type: string
                              required:
                                - key
                                - operator
                          resourceNames:
                            type: array
                            items:
                              type: string
                        x-kubernetes-map-type: atomic
              required:
                - application
                - release
              x-kubernetes-preserve-unknown-fields: true
{{- end }}
{{- if not $.Values.skipCrds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gpuclasses.gpu.cozystack.io
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: gpu.cozystack.io
  scope: Cluster
  names:
    kind: GPUClass
    listKind: GPUClassList
    plural: gpuclasses
    singular: gpuclass
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: Mode
          jsonPath: .spec.mode
        - type: string
          name: Model
          jsonPath: .spec.model
        - type: string
          name: Profile
          jsonPath: .spec.profile
        - type: integer
          name: Free
          jsonPath: .status.free
        - type: date
          name: Age
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                mode:
                  type: string
                  enum:
                    - passthrough
                    - vgpu
                vendor:
                  type: string
                  minLength: 1
                  maxLength: 63
                model:
                  type: string
                  minLength: 1
                  maxLength: 63
                profile:
                  type: string
                  minLength: 1
                  maxLength: 63
                displayName:
                  type: string
                  maxLength: 256
                memory:
                  x-kubernetes-int-or-string: true
                  anyOf:
                    - type: integer
                    - type: string
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  pattern: ^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+(\.\d*)?|\.\d+))?$
                maxCount:
                  type: integer
                  format: int32
                  minimum: 1
                  maximum: 2147483647
                  description: The most that one VM may take. By default 1 for vgpu.
                nodeSelector:
                  type: object
                  additionalProperties:
                    type: string
                onCordon:
                  type: string
                  enum:
                    - Move
                    - Stay
                  default: Move
                source:
                  type: object
                  properties:
                    devicePlugin:
                      type: object
                      properties:
                        resourceName:
                          type: string
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                          minLength: 3
                          maxLength: 317
                      required:
                        - resourceName
                  x-kubernetes-validations:
                    - rule: has(self.devicePlugin)
                      message: a devicePlugin source is required
              required:
                - mode
                - vendor
                - model
                - source
              x-kubernetes-validations:
                - rule: has(self.profile) == (self.mode == 'vgpu')
                  message: give a profile for vgpu, and only then
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        maxLength: 316
                        description: What it is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it holds.
                      reason:
                        type: string
                        maxLength: 1024
                        description: The cause, in one word for programs.
                      message:
                        type: string
                        maxLength: 32768
                        description: The cause, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                      observedGeneration:
                        type: integer
                        format: int64
                        minimum: 0
                        maximum: 9007199254740991
                        description: The generation that it was set for.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                free:
                  type: integer
                  format: int32
                  minimum: -2147483648
                  maximum: 2147483647
                maxFreePerNode:
                  type: integer
                  format: int32
                  minimum: -2147483648
                  maximum: 2147483647
          required:
            - spec
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63 && self.metadata.name.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
              message: the name goes into a budget key, and must be a DNS label
            - rule: self.metadata.name != 'total'
              message: the name total is the budget key for all classes
{{- end }}
{{- if not $.Values.skipCrds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gpudevices.gpu.cozystack.io
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: gpu.cozystack.io
  scope: Namespaced
  names:
    kind: GPUDevice
    listKind: GPUDeviceList
    plural: gpudevices
    singular: gpudevice
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: Class
          jsonPath: .spec.className
        - type: integer
          name: Count
          jsonPath: .spec.count
        - type: string
          name: Phase
          jsonPath: .status.phase
        - type: string
          name: Node
          jsonPath: .status.nodeName
        - type: string
          name: VMI
          jsonPath: .status.attachedTo.vmi
        - type: date
          name: Age
          jsonPath: .metadata.creationTimestamp
      selectableFields:
        - jsonPath: .status.nodeName
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                className:
                  type: string
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  minLength: 1
                  maxLength: 63
                count:
                  type: integer
                  format: int32
                  minimum: 1
                  maximum: 2147483647
              required:
                - className
                - count
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: "the spec is immutable: order another GPUDevice"
            status:
              type: object
              properties:
                phase:
                  type: string
                  enum:
                    - Pending
                    - Bound
                    - Attached
                    - Lost
                nodeName:
                  type: string
                boundAt:
                  type: string
                  format: date-time
                attachedTo:
                  type: object
                  properties:
                    vmi:
                      type: string
                      minLength: 1
                  required:
                    - vmi
                bindRequest:
                  type: object
                  properties:
                    id:
                      type: string
                      minLength: 1
                    vmi:
                      type: string
                      minLength: 1
                    devices:
                      type: array
                      items:
                        type: string
                      minItems: 1
                    requestedAt:
                      type: string
                      format: date-time
                    result:
                      type: string
                      enum:
                        - Succeeded
                        - Refused
                    message:
                      type: string
                  required:
                    - id
                    - vmi
                    - devices
                    - requestedAt
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        maxLength: 316
                        description: What it is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it holds.
                      reason:
                        type: string
                        maxLength: 1024
                        description: The cause, in one word for programs.
                      message:
                        type: string
                        maxLength: 32768
                        description: The cause, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                      observedGeneration:
                        type: integer
                        format: int64
                        minimum: 0
                        maximum: 9007199254740991
                        description: The generation that it was set for.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
          required:
            - spec
{{- end }}
{{- if and (not $.Values.skipCrds) (eq (get $f.settings "ENABLE_GPU") "true") }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gpunodes.gpu.cozystack.io
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: gpu.cozystack.io
  scope: Cluster
  names:
    kind: GPUNode
    listKind: GPUNodeList
    plural: gpunodes
    singular: gpunode
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: date
          name: Age
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        maxLength: 316
                        description: What it is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it holds.
                      reason:
                        type: string
                        maxLength: 1024
                        description: The cause, in one word for programs.
                      message:
                        type: string
                        maxLength: 32768
                        description: The cause, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                      observedGeneration:
                        type: integer
                        format: int64
                        minimum: 0
                        maximum: 9007199254740991
                        description: The generation that it was set for.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                devices:
                  type: array
                  items:
                    type: object
                    properties:
                      pciAddress:
                        type: string
                        pattern: ^[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]$
                      function:
                        type: string
                        enum:
                          - pf
                          - vf
                          - whole
                      healthy:
                        type: boolean
                      model:
                        type: string
                      profile:
                        type: string
                      resourceName:
                        type: string
                      usedBy:
                        type: object
                        properties:
                          namespace:
                            type: string
                          pod:
                            type: string
                        required:
                          - namespace
                          - pod
                      vfs:
                        type: integer
                        format: int32
                        minimum: -2147483648
                        maximum: 2147483647
                    required:
                      - pciAddress
                      - function
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - pciAddress
                resourceNames:
                  type: array
                  items:
                    type: string
{{- end }}
{{- if and (not $.Values.skipCrds) (has (get $f.settings "GPU_ONLY") (list "" "false")) }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenantgateways.gateway.cozystack.io
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: gateway.cozystack.io
  scope: Namespaced
  names:
    kind: TenantGateway
    listKind: TenantGatewayList
    plural: tenantgateways
    singular: tenantgateway
    shortNames:
      - tgw
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: Apex
          jsonPath: .spec.apex
        - type: string
          name: Mode
          jsonPath: .spec.certMode
        - type: string
          name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - type: date
          name: Age
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                apex:
                  type: string
                certMode:
                  type: string
                  enum:
                    - http01
                    - dns01
                    - existingSecret
                  default: http01
                issuerName:
                  type: string
                  enum:
                    - letsencrypt-prod
                    - letsencrypt-stage
                  default: letsencrypt-prod
                gatewayClassName:
                  type: string
                  default: cilium
                attachedNamespaces:
                  type: array
                  items:
                    type: string
                tlsPassthroughServices:
                  type: array
                  items:
                    type: string
                dns01:
                  type: object
                  properties:
                    provider:
                      type: string
                      enum:
                        - cloudflare
                        - route53
                        - digitalocean
                        - rfc2136
                      default: cloudflare
                    cloudflare:
                      type: object
                      properties:
                        apiTokenSecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                              default: ""
                            key:
                              type: string
                            optional:
                              type: boolean
                          required:
                            - key
                          x-kubernetes-map-type: atomic
                      required:
                        - apiTokenSecretRef
                    route53:
                      type: object
                      properties:
                        region:
                          type: string
                        accessKeyID:
                          type: string
                        secretAccessKeySecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                              default: ""
                            key:
                              type: string
                            optional:
                              type: boolean
                          required:
                            - key
                          x-kubernetes-map-type: atomic
                      required:
                        - region
                    digitalocean:
                      type: object
                      properties:
                        tokenSecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                              default: ""
                            key:
                              type: string
                            optional:
                              type: boolean
                          required:
                            - key
                          x-kubernetes-map-type: atomic
                      required:
                        - tokenSecretRef
                    rfc2136:
                      type: object
                      properties:
                        nameserver:
                          type: string
                        tsigKeyName:
                          type: string
                        tsigAlgorithm:
                          type: string
                          default: HMACSHA256
                        tsigSecretSecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                              default: ""
                            key:
                              type: string
                            optional:
                              type: boolean
                          required:
                            - key
                          x-kubernetes-map-type: atomic
                      required:
                        - nameserver
                        - tsigKeyName
                        - tsigSecretSecretRef
                wildcardSecretRef:
                  type: object
                  properties:
                    name:
                      type: string
                      default: ""
                  x-kubernetes-map-type: atomic
              required:
                - apex
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        maxLength: 316
                        description: What it is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it holds.
                      reason:
                        type: string
                        maxLength: 1024
                        description: The cause, in one word for programs.
                      message:
                        type: string
                        maxLength: 32768
                        description: The cause, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                      observedGeneration:
                        type: integer
                        format: int64
                        minimum: 0
                        maximum: 9007199254740991
                        description: The generation that it was set for.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedGeneration:
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                listeners:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      hostname:
                        type: string
                      certificateName:
                        type: string
                      ready:
                        type: boolean
                      reason:
                        type: string
                    required:
                      - name
                      - ready
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
{{- end }}
{{- if and (not $.Values.skipCrds) (has (get $f.settings "GPU_ONLY") (list "" "false")) }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenantprojections.internal.cozystack.io
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: internal.cozystack.io
  scope: Namespaced
  names:
    kind: TenantProjection
    listKind: TenantProjectionList
    plural: tenantprojections
    singular: tenantprojection
    shortNames:
      - tproj
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - type: date
          name: Age
          jsonPath: .metadata.creationTimestamp
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                projections:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        enum:
                          - CACert
                      sourceSecretName:
                        type: string
                        minLength: 1
                      sourceKey:
                        type: string
                        default: ca.crt
                    required:
                      - type
                      - sourceSecretName
                  minItems: 1
              required:
                - projections
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        maxLength: 316
                        description: What it is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it holds.
                      reason:
                        type: string
                        maxLength: 1024
                        description: The cause, in one word for programs.
                      message:
                        type: string
                        maxLength: 32768
                        description: The cause, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                      observedGeneration:
                        type: integer
                        format: int64
                        minimum: 0
                        maximum: 9007199254740991
                        description: The generation that it was set for.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedGeneration:
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
{{- end }}
{{- if not $.Values.skipCrds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloadmonitors.cozystack.io
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: cozystack.io
  scope: Namespaced
  names:
    kind: WorkloadMonitor
    listKind: WorkloadMonitorList
    plural: workloadmonitors
    singular: workloadmonitor
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: Kind
          jsonPath: .spec.kind
        - type: string
          name: Type
          jsonPath: .spec.type
        - type: string
          name: Version
          jsonPath: .spec.version
        - type: integer
          name: Replicas
          jsonPath: .spec.replicas
        - type: integer
          name: MinReplicas
          jsonPath: .spec.minReplicas
        - type: integer
          name: Available
          jsonPath: .status.availableReplicas
        - type: integer
          name: Observed
          jsonPath: .status.observedReplicas
        - type: boolean
          name: Operational
          jsonPath: .status.operational
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                selector:
                  type: object
                  additionalProperties:
                    type: string
                kind:
                  type: string
                type:
                  type: string
                version:
                  type: string
                replicas:
                  type: integer
                  format: int32
                  minimum: 0
                  maximum: 2147483647
                minReplicas:
                  type: integer
                  format: int32
                  minimum: 0
                  maximum: 2147483647
              required:
                - selector
            status:
              type: object
              properties:
                availableReplicas:
                  type: integer
                  format: int32
                  minimum: -2147483648
                  maximum: 2147483647
                observedReplicas:
                  type: integer
                  format: int32
                  minimum: -2147483648
                  maximum: 2147483647
                operational:
                  type: boolean
{{- end }}
{{- if not $.Values.skipCrds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloads.cozystack.io
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: cozystack.io
  scope: Namespaced
  names:
    kind: Workload
    listKind: WorkloadList
    plural: workloads
    singular: workload
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: Kind
          jsonPath: .status.kind
        - type: string
          name: Type
          jsonPath: .status.type
        - type: string
          name: CPU
          jsonPath: .status.resources.cpu
        - type: string
          name: Memory
          jsonPath: .status.resources.memory
        - type: boolean
          name: Operational
          jsonPath: .status.operational
      subresources: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            status:
              type: object
              properties:
                kind:
                  type: string
                type:
                  type: string
                resources:
                  type: object
                  additionalProperties:
                    x-kubernetes-int-or-string: true
                    anyOf:
                      - type: integer
                      - type: string
                    minimum: -9007199254740991
                    maximum: 9007199254740991
                    pattern: ^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+(\.\d*)?|\.\d+))?$
                operational:
                  type: boolean
{{- end }}
