apiVersion: v1
kind: Namespace
metadata:
  name: cozystack-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cozystack-bridge
  namespace: cozystack-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.cozystack-system.cozystack-bridge
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
rules:
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - resourcequotas
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - list
      - watch
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - mutatingwebhookconfigurations
    resourceNames:
      - ebbtide.cozystack-system.cozystack
    verbs:
      - get
      - patch
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingwebhookconfigurations
    resourceNames:
      - ebbtide.cozystack-system.cozystack
    verbs:
      - get
      - patch
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - list
      - watch
  - apiGroups:
      - authentication.k8s.io
    resources:
      - tokenreviews
    verbs:
      - create
  - apiGroups:
      - authorization.k8s.io
    resources:
      - subjectaccessreviews
    verbs:
      - create
  - apiGroups:
      - cert-manager.io
    resources:
      - certificates
    verbs:
      - list
      - watch
  - apiGroups:
      - cert-manager.io
    resources:
      - issuers
    verbs:
      - list
      - watch
  - apiGroups:
      - cozystack.io
    resources:
      - applicationdefinitions
    verbs:
      - list
      - watch
  - apiGroups:
      - cozystack.io
    resources:
      - workloadmonitors
    verbs:
      - list
      - watch
  - apiGroups:
      - cozystack.io
    resources:
      - workloads
    verbs:
      - list
      - watch
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways
    verbs:
      - list
      - watch
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - gateways
    verbs:
      - list
      - watch
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes
    verbs:
      - list
      - watch
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - tlsroutes
    verbs:
      - list
      - watch
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpuclasses
    verbs:
      - list
      - watch
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices
    verbs:
      - list
      - watch
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - list
      - watch
  - apiGroups:
      - internal.cozystack.io
    resources:
      - tenantprojections
    verbs:
      - list
      - watch
  - apiGroups:
      - objectstorage.k8s.io
    resources:
      - bucketclaims
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ebbtide.cozystack-system.cozystack-bridge
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ebbtide.cozystack-system.cozystack-bridge
subjects:
  - kind: ServiceAccount
    name: cozystack-bridge
    namespace: cozystack-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: cozystack-bridge
  namespace: cozystack-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - create
      - patch
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - create
  - apiGroups:
      - ""
    resources:
      - secrets
    resourceNames:
      - cozystack-webhook
    verbs:
      - get
      - patch
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - create
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    resourceNames:
      - 19a0338c.cozystack.io
    verbs:
      - get
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: cozystack-bridge
  namespace: cozystack-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cozystack-bridge
subjects:
  - kind: ServiceAccount
    name: cozystack-bridge
    namespace: cozystack-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cozystack-functions
  namespace: cozystack-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.cozystack-system.cozystack-functions
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
rules:
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - get
      - create
      - patch
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims
    verbs:
      - get
      - list
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims/finalizers
    verbs:
      - update
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
  - apiGroups:
      - ""
    resources:
      - pods/finalizers
    verbs:
      - update
  - apiGroups:
      - ""
    resources:
      - podtemplates
    verbs:
      - get
      - create
      - delete
  - apiGroups:
      - ""
    resources:
      - resourcequotas
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - get
      - list
  - apiGroups:
      - ""
    resources:
      - services/finalizers
    verbs:
      - update
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - authentication.k8s.io
    resources:
      - tokenreviews
    verbs:
      - create
  - apiGroups:
      - cert-manager.io
    resources:
      - certificates
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - cert-manager.io
    resources:
      - issuers
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - cozystack.io
    resources:
      - applicationdefinitions
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - cozystack.io
    resources:
      - workloadmonitors
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - cozystack.io
    resources:
      - workloadmonitors/status
    verbs:
      - patch
  - apiGroups:
      - cozystack.io
    resources:
      - workloads
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - cozystack.io
    resources:
      - workloads/status
    verbs:
      - patch
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways/finalizers
    verbs:
      - update
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways/status
    verbs:
      - patch
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - gateways
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes/status
    verbs:
      - patch
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - tlsroutes
    verbs:
      - get
      - list
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - tlsroutes/status
    verbs:
      - patch
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpuclasses
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - internal.cozystack.io
    resources:
      - tenantprojections
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - internal.cozystack.io
    resources:
      - tenantprojections/status
    verbs:
      - patch
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachineinstances
    verbs:
      - get
      - list
  - apiGroups:
      - objectstorage.k8s.io
    resources:
      - bucketclaims
    verbs:
      - get
      - list
  - apiGroups:
      - objectstorage.k8s.io
    resources:
      - bucketclaims/finalizers
    verbs:
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ebbtide.cozystack-system.cozystack-functions
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ebbtide.cozystack-system.cozystack-functions
subjects:
  - kind: ServiceAccount
    name: cozystack-functions
    namespace: cozystack-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: cozystack-functions
  namespace: cozystack-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - create
      - patch
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - get
      - create
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: cozystack-functions
  namespace: cozystack-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cozystack-functions
subjects:
  - kind: ServiceAccount
    name: cozystack-functions
    namespace: cozystack-system
---
apiVersion: v1
kind: Secret
metadata:
  name: cozystack-webhook
  namespace: cozystack-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.cozystack-system.cozystack-metrics-reader
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cozystack-bridge
  namespace: cozystack-system
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
    app.kubernetes.io/component: bridge
spec:
  podSelector:
    matchLabels:
      ebbtide.dev/installation: cozystack
      app.kubernetes.io/component: bridge
  policyTypes:
    - Ingress
  ingress:
    - ports:
        - port: 8081
          protocol: TCP
        - port: 8443
          protocol: TCP
        - port: 9443
          protocol: TCP
        - port: 15008
          protocol: TCP
    - ports:
        - port: 8082
          protocol: TCP
      from:
        - namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: In
                values:
                  - cozystack-system
                  - knative-eventing
        - namespaceSelector:
            matchLabels:
              ebbtide.dev/ingress: allowed
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cozystack-functions
  namespace: cozystack-system
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
    app.kubernetes.io/component: functions
spec:
  podSelector:
    matchLabels:
      ebbtide.dev/installation: cozystack
    matchExpressions:
      - key: app.kubernetes.io/component
        operator: NotIn
        values:
          - bridge
  policyTypes:
    - Ingress
  ingress:
    - from:
        - podSelector:
            matchLabels:
              ebbtide.dev/installation: cozystack
              app.kubernetes.io/component: bridge
        - namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: In
                values:
                  - knative-serving
                  - kourier-system
                  - istio-system
                  - contour-internal
                  - knative-serving-ingress
        - namespaceSelector:
            matchLabels:
              ebbtide.dev/ingress: allowed
        - ipBlock:
            cidr: 169.254.7.127/32
        - ipBlock:
            cidr: fd16:9254:7127:1337:ffff:ffff:ffff:ffff/128
---
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: cozystack-functions
  namespace: cozystack-system
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
    app.kubernetes.io/component: functions
    networking.knative.dev/visibility: cluster-local
spec:
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cozystack
        app.kubernetes.io/instance: cozystack
        ebbtide.dev/installation: cozystack
        app.kubernetes.io/component: functions
    spec:
      timeoutSeconds: 150
      serviceAccountName: cozystack-functions
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-cozystack
          args:
            - serve
            - cozystack
          env:
            - name: POD_NAMESPACE
              value: cozystack-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768
            - name: BRIDGE_ACCOUNT
              value: cozystack-system/cozystack-bridge
          envFrom:
            - configMapRef:
                name: cozystack-settings
                optional: true
            - secretRef:
                name: cozystack-secret-settings
                optional: true
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 1Gi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: files
              mountPath: /etc/ebbtide/files
              readOnly: true
            - name: secret-files
              mountPath: /etc/ebbtide/secret-files
              readOnly: true
          ports:
            - containerPort: 8080
          readinessProbe:
            httpGet:
              path: /readyz
      volumes:
        - name: files
          configMap:
            name: cozystack-files
            optional: true
        - name: secret-files
          secret:
            secretName: cozystack-secret-files
            optional: true
---
apiVersion: v1
kind: Service
metadata:
  name: cozystack-webhooks
  namespace: cozystack-system
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
    app.kubernetes.io/component: webhooks
spec:
  selector:
    ebbtide.dev/installation: cozystack
    app.kubernetes.io/component: webhooks
  ports:
    - name: http
      port: 80
      targetPort: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cozystack-webhooks
  namespace: cozystack-system
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
    app.kubernetes.io/component: webhooks
spec:
  replicas: 2
  selector:
    matchLabels:
      ebbtide.dev/installation: cozystack
      app.kubernetes.io/component: webhooks
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cozystack
        app.kubernetes.io/instance: cozystack
        ebbtide.dev/installation: cozystack
        app.kubernetes.io/component: webhooks
    spec:
      serviceAccountName: cozystack-functions
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-cozystack
          args:
            - serve
            - cozystack
          env:
            - name: POD_NAMESPACE
              value: cozystack-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768
            - name: BRIDGE_ACCOUNT
              value: cozystack-system/cozystack-bridge
          envFrom:
            - configMapRef:
                name: cozystack-settings
                optional: true
            - secretRef:
                name: cozystack-secret-settings
                optional: true
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 1Gi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: files
              mountPath: /etc/ebbtide/files
              readOnly: true
            - name: secret-files
              mountPath: /etc/ebbtide/secret-files
              readOnly: true
          ports:
            - containerPort: 8080
          startupProbe:
            httpGet:
              path: /healthz
              port: 8080
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 300
          readinessProbe:
            httpGet:
              path: /readyz
              port: 8080
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: 8080
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              exec:
                command:
                  - node
                  - -e
                  - setTimeout(() => {}, 5000)
      volumes:
        - name: files
          configMap:
            name: cozystack-files
            optional: true
        - name: secret-files
          secret:
            secretName: cozystack-secret-files
            optional: true
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              ebbtide.dev/installation: cozystack
              app.kubernetes.io/component: webhooks
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cozystack-webhooks
  namespace: cozystack-system
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
    app.kubernetes.io/component: webhooks
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      ebbtide.dev/installation: cozystack
      app.kubernetes.io/component: webhooks
---
apiVersion: v1
kind: Service
metadata:
  name: cozystack-bridge
  namespace: cozystack-system
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
    app.kubernetes.io/component: bridge
spec:
  selector:
    ebbtide.dev/installation: cozystack
    app.kubernetes.io/component: bridge
  ports:
    - name: events
      port: 80
      targetPort: 8082
    - name: https
      port: 8443
      targetPort: 8443
    - name: webhook
      port: 443
      targetPort: 9443
---
apiVersion: v1
kind: Service
metadata:
  name: cozystack-peers
  namespace: cozystack-system
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    ebbtide.dev/installation: cozystack
    app.kubernetes.io/component: bridge
  ports:
    - name: tcp-events
      port: 8082
      targetPort: 8082
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cozystack-bridge
  namespace: cozystack-system
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
    app.kubernetes.io/component: bridge
spec:
  replicas: 2
  selector:
    matchLabels:
      ebbtide.dev/installation: cozystack
      app.kubernetes.io/component: bridge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cozystack
        app.kubernetes.io/instance: cozystack
        ebbtide.dev/installation: cozystack
        app.kubernetes.io/component: bridge
      annotations:
        traffic.sidecar.istio.io/excludeInboundPorts: 8443,9443
    spec:
      serviceAccountName: cozystack-bridge
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-cozystack
          args:
            - bridge
            - cozystack
          env:
            - name: POD_NAMESPACE
              value: cozystack-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768 --max-semi-space-size=4
            - name: TOKEN_FILE
              value: /var/run/secrets/ebbtide.dev/token
            - name: BRIDGE_ACCOUNT
              value: cozystack-system/cozystack-bridge
            - name: K_SINK
              value: http://cozystack-functions.cozystack-system.svc.cluster.local
            - name: ADMISSION_SINK
              value: http://cozystack-webhooks.cozystack-system.svc
            - name: LEADER_ELECT
              value: "true"
            - name: LEADER_ELECTION_ID
              value: 19a0338c.cozystack.io
            - name: METRICS_BIND_ADDRESS
              value: :8443
            - name: METRICS_SECURE
              value: "true"
            - name: HEALTH_PROBE_BIND_ADDRESS
              value: :8081
            - name: EVENTS_BIND_ADDRESS
              value: :8082
            - name: WEBHOOK_BIND_ADDRESS
              value: :9443
            - name: ALLOW_SENDERS
              value: cozystack-system/cozystack-functions
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          envFrom:
            - configMapRef:
                name: cozystack-settings
                optional: true
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 1Gi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: token
              mountPath: /var/run/secrets/ebbtide.dev
              readOnly: true
          ports:
            - name: events
              containerPort: 8082
            - name: https
              containerPort: 8443
            - name: webhook
              containerPort: 9443
          startupProbe:
            httpGet:
              path: /healthz
              port: 8081
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 300
          readinessProbe:
            httpGet:
              path: /readyz
              port: 8081
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: 8081
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              exec:
                command:
                  - node
                  - -e
                  - setTimeout(() => {}, 5000)
      volumes:
        - name: token
          projected:
            sources:
              - serviceAccountToken:
                  audience: ebbtide.dev/cozystack
                  expirationSeconds: 3600
                  path: token
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              ebbtide.dev/installation: cozystack
              app.kubernetes.io/component: bridge
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cozystack-bridge
  namespace: cozystack-system
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
    app.kubernetes.io/component: bridge
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      ebbtide.dev/installation: cozystack
      app.kubernetes.io/component: bridge
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: ebbtide.cozystack-system.cozystack
  annotations:
    admissions.enforcer/disabled: "true"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: cozystack
    ebbtide.dev/installation: cozystack
webhooks:
  - name: tenant-quota-guard.cozystack.ebbtide.dev
    clientConfig:
      service:
        namespace: cozystack-system
        name: cozystack-bridge
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: NoneOnDryRun
    failurePolicy: Fail
    timeoutSeconds: 8
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - resourcequotas/status
        operations:
          - UPDATE
        scope: Namespaced
    objectSelector:
      matchLabels:
        quota.cozystack.io/managed-by: tenant-quota-controller
