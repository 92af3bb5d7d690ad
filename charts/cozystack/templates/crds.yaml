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
                      description: The kind. If several definitions name one, the oldest has it.
                    singular:
                      type: string
                      description: The resource's singular name.
                    plural:
                      type: string
                      description: The resource's name in URLs.
                    openAPISchema:
                      type: string
                      description: The schema of an application's values, as JSON.
                  required:
                    - kind
                    - singular
                    - plural
                    - openAPISchema
                  x-kubernetes-preserve-unknown-fields: true
                  description: The kind that the platform's API server offers.
                release:
                  type: object
                  properties:
                    chartRef:
                      type: object
                      properties:
                        apiVersion:
                          type: string
                          description: The source's API version.
                        kind:
                          type: string
                          enum:
                            - OCIRepository
                            - HelmChart
                            - ExternalArtifact
                          description: The kind of Flux source.
                        name:
                          type: string
                          minLength: 1
                          maxLength: 253
                          description: The source's name.
                        namespace:
                          type: string
                          minLength: 1
                          maxLength: 63
                          description: Its namespace. Without one, no release is updated.
                      required:
                        - kind
                        - name
                      description: The chart. Every release of the kind is pointed at it.
                    prefix:
                      type: string
                      pattern: ^[a-z0-9-]*$
                      description: Goes before an application's name to make its release's.
                    labels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels that every release of the kind gets.
                    waitStrategy:
                      type: string
                      enum:
                        - poller
                        - legacy
                      description: How Flux waits for the release's objects.
                    healthCheckExprs:
                      type: array
                      items:
                        type: object
                        properties:
                          apiVersion:
                            type: string
                            description: The API version of the objects to check.
                          kind:
                            type: string
                            description: Their kind.
                          current:
                            type: string
                            description: CEL that is true of a healthy object.
                          failed:
                            type: string
                            description: CEL that is true of one that has failed.
                          inProgress:
                            type: string
                            description: CEL that is true of one that is still changing.
                        required:
                          - apiVersion
                          - kind
                          - current
                      description: How Flux tells whether custom resources are healthy.
                  required:
                    - chartRef
                    - prefix
                  x-kubernetes-preserve-unknown-fields: true
                  description: The HelmRelease behind each application.
                dashboard:
                  type: object
                  properties:
                    category:
                      type: string
                      description: The group that it is listed in.
                    singular:
                      type: string
                      description: What one is called.
                    plural:
                      type: string
                      description: What several are called.
                    name:
                      type: string
                      description: A fixed name for the application, where users choose none.
                    description:
                      type: string
                      description: A line for the catalog.
                    icon:
                      type: string
                      description: The icon, as an SVG in base64.
                    weight:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: Its place in the group. Lower comes first.
                    module:
                      type: boolean
                      description: Whether it is one of a tenant's modules.
                    singularResource:
                      type: boolean
                      description: Whether it is shown as one object, and not as a list.
                    tags:
                      type: array
                      items:
                        type: string
                      description: Words to find it by.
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
                      description: The tabs on an application's page.
                    keysOrder:
                      type: array
                      items:
                        type: array
                        items:
                          type: string
                      description: The order of the form's fields, each given as a path.
                  required:
                    - category
                    - singular
                    - plural
                  x-kubernetes-preserve-unknown-fields: true
                  description: How the dashboard shows the kind.
                secrets:
                  type: object
                  properties:
                    exclude:
                      type: array
                      items:
                        type: object
                        properties:
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  description: The label to test.
                                operator:
                                  type: string
                                  description: "`In`, `NotIn`, `Exists` or `DoesNotExist`."
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: The values, for `In` and `NotIn`.
                              required:
                                - key
                                - operator
                            description: Tests that its labels must pass.
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that an object must have.
                          resourceNames:
                            type: array
                            items:
                              type: string
                            description: Names, of which it must have one.
                        x-kubernetes-map-type: atomic
                      description: Hides what any of these matches, even if it is included.
                    include:
                      type: array
                      items:
                        type: object
                        properties:
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  description: The label to test.
                                operator:
                                  type: string
                                  description: "`In`, `NotIn`, `Exists` or `DoesNotExist`."
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: The values, for `In` and `NotIn`.
                              required:
                                - key
                                - operator
                            description: Tests that its labels must pass.
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that an object must have.
                          resourceNames:
                            type: array
                            items:
                              type: string
                            description: Names, of which it must have one.
                        x-kubernetes-map-type: atomic
                      description: Shows what any of these matches.
                  description: Which of an application's Secrets its tenant may see.
                services:
                  type: object
                  properties:
                    exclude:
                      type: array
                      items:
                        type: object
                        properties:
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  description: The label to test.
                                operator:
                                  type: string
                                  description: "`In`, `NotIn`, `Exists` or `DoesNotExist`."
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: The values, for `In` and `NotIn`.
                              required:
                                - key
                                - operator
                            description: Tests that its labels must pass.
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that an object must have.
                          resourceNames:
                            type: array
                            items:
                              type: string
                            description: Names, of which it must have one.
                        x-kubernetes-map-type: atomic
                      description: Hides what any of these matches, even if it is included.
                    include:
                      type: array
                      items:
                        type: object
                        properties:
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  description: The label to test.
                                operator:
                                  type: string
                                  description: "`In`, `NotIn`, `Exists` or `DoesNotExist`."
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: The values, for `In` and `NotIn`.
                              required:
                                - key
                                - operator
                            description: Tests that its labels must pass.
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that an object must have.
                          resourceNames:
                            type: array
                            items:
                              type: string
                            description: Names, of which it must have one.
                        x-kubernetes-map-type: atomic
                      description: Shows what any of these matches.
                  description: Which of its Services the tenant may see.
                ingresses:
                  type: object
                  properties:
                    exclude:
                      type: array
                      items:
                        type: object
                        properties:
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  description: The label to test.
                                operator:
                                  type: string
                                  description: "`In`, `NotIn`, `Exists` or `DoesNotExist`."
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: The values, for `In` and `NotIn`.
                              required:
                                - key
                                - operator
                            description: Tests that its labels must pass.
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that an object must have.
                          resourceNames:
                            type: array
                            items:
                              type: string
                            description: Names, of which it must have one.
                        x-kubernetes-map-type: atomic
                      description: Hides what any of these matches, even if it is included.
                    include:
                      type: array
                      items:
                        type: object
                        properties:
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  description: The label to test.
                                operator:
                                  type: string
                                  description: "`In`, `NotIn`, `Exists` or `DoesNotExist`."
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: The values, for `In` and `NotIn`.
                              required:
                                - key
                                - operator
                            description: Tests that its labels must pass.
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that an object must have.
                          resourceNames:
                            type: array
                            items:
                              type: string
                            description: Names, of which it must have one.
                        x-kubernetes-map-type: atomic
                      description: Shows what any of these matches.
                  description: Which of its Ingresses the tenant may see.
              required:
                - application
                - release
              x-kubernetes-preserve-unknown-fields: true
              description: A kind of application that tenants can order. A change rolls out `cozystack-api`.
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
                  description: Whether a unit is a whole GPU or a virtual one.
                vendor:
                  type: string
                  minLength: 1
                  maxLength: 63
                  description: Who makes the GPU.
                model:
                  type: string
                  minLength: 1
                  maxLength: 63
                  description: The GPU's model.
                profile:
                  type: string
                  minLength: 1
                  maxLength: 63
                  description: The vGPU profile. Given for `vgpu`, and only then.
                displayName:
                  type: string
                  maxLength: 256
                  description: The name to show to tenants.
                memory:
                  x-kubernetes-int-or-string: true
                  anyOf:
                    - type: integer
                    - type: string
                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                  description: One unit's memory, for display only.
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
                  description: The labels of the nodes that offer it.
                onCordon:
                  type: string
                  enum:
                    - Move
                    - Stay
                  default: Move
                  description: Whether idle devices leave a cordoned node.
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
                          description: The extended resource, such as `nvidia.com/a100`.
                      required:
                        - resourceName
                      description: A device plugin advertises the units.
                  description: Where the units come from.
                  x-kubernetes-validations:
                    - rule: has(self.devicePlugin)
                      message: a devicePlugin source is required
              required:
                - mode
                - vendor
                - model
                - source
              description: A kind of GPU that tenants can order.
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
                  description: What the binder has found about the class.
                free:
                  type: integer
                  format: int32
                  minimum: -2147483648
                  maximum: 2147483647
                  description: How many units can still be ordered, on all nodes together.
                maxFreePerNode:
                  type: integer
                  format: int32
                  minimum: -2147483648
                  maximum: 2147483647
                  description: The most that are free on one node, which is the largest order that fits.
              description: What is left to order.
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
                  description: The GPUClass to order from.
                count:
                  type: integer
                  format: int32
                  minimum: 1
                  maximum: 2147483647
                  description: How many units, all on one node.
              required:
                - className
                - count
              description: An order of GPUs. It cannot be changed.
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
                  description: Not placed yet, held on a node, in use by a VMI, or without the GPUs that it had.
                nodeName:
                  type: string
                  description: The node that has its units.
                boundAt:
                  type: string
                  format: date-time
                  description: When it was placed.
                attachedTo:
                  type: object
                  properties:
                    vmi:
                      type: string
                      minLength: 1
                      description: The VMI's name, in this namespace.
                  required:
                    - vmi
                  description: The VirtualMachineInstance that has it.
                bindRequest:
                  type: object
                  properties:
                    id:
                      type: string
                      minLength: 1
                      description: The same on every device of one request.
                    vmi:
                      type: string
                      minLength: 1
                      description: The VMI that is being admitted.
                    devices:
                      type: array
                      items:
                        type: string
                      minItems: 1
                      description: The names of all the devices that must share a node.
                    requestedAt:
                      type: string
                      format: date-time
                      description: When the admission webhook asked.
                    result:
                      type: string
                      enum:
                        - Succeeded
                        - Refused
                      description: The binder's answer, once it has given one.
                    message:
                      type: string
                      description: Why it was refused.
                  required:
                    - id
                    - vmi
                    - devices
                    - requestedAt
                  description: A request to the binder to gather a VMI's devices on one node.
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
                  description: "`Waiting` says why it is not placed."
              description: Where the order stands.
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
                  description: "`LostCapacity` says whether the node has fewer GPUs than were booked on it."
                devices:
                  type: array
                  items:
                    type: object
                    properties:
                      pciAddress:
                        type: string
                        pattern: ^[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]$
                        description: Its address, such as `0000:3b:00.0`.
                      function:
                        type: string
                        enum:
                          - pf
                          - vf
                          - whole
                        description: An SR-IOV physical or virtual function, or a whole GPU.
                      healthy:
                        type: boolean
                        description: Whether it works.
                      model:
                        type: string
                        description: The GPU's model.
                      profile:
                        type: string
                        description: The vGPU profile that it is set to.
                      resourceName:
                        type: string
                        description: The extended resource that it counts towards.
                      usedBy:
                        type: object
                        properties:
                          namespace:
                            type: string
                            description: The Pod's namespace.
                          pod:
                            type: string
                            description: The Pod's name.
                        required:
                          - namespace
                          - pod
                        description: The Pod that has it.
                      vfs:
                        type: integer
                        format: int32
                        minimum: -2147483648
                        maximum: 2147483647
                        description: How many virtual functions a physical one has.
                    required:
                      - pciAddress
                      - function
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - pciAddress
                  description: The node's GPUs, one entry for each PCI function.
                resourceNames:
                  type: array
                  items:
                    type: string
                  description: The extended resources of this node that are GPUs.
              description: The inventory of the Node of the same name, which a node agent writes.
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
                  description: The tenant's domain, such as `example.org`.
                certMode:
                  type: string
                  enum:
                    - http01
                    - dns01
                    - existingSecret
                  default: http01
                  description: A certificate for each hostname, one wildcard certificate, or a wildcard that you supply.
                issuerName:
                  type: string
                  enum:
                    - letsencrypt-prod
                    - letsencrypt-stage
                  default: letsencrypt-prod
                  description: Which of Let's Encrypt's servers issues the certificates.
                gatewayClassName:
                  type: string
                  default: cilium
                  description: The GatewayClass of the Gateway.
                attachedNamespaces:
                  type: array
                  items:
                    type: string
                  description: Other namespaces whose routes may use it.
                tlsPassthroughServices:
                  type: array
                  items:
                    type: string
                  description: Each gets a listener for `NAME.APEX` that passes TLS on without ending it.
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
                      description: Who hosts the zone. The field of that name must be set.
                    cloudflare:
                      type: object
                      properties:
                        apiTokenSecretRef:
                          type: object
                          properties:
                            key:
                              type: string
                              description: The key in that Secret.
                            name:
                              type: string
                              default: ""
                              description: The name of the Secret, in this namespace.
                            optional:
                              type: boolean
                              description: "Ignored: the key must exist."
                          required:
                            - key
                          x-kubernetes-map-type: atomic
                          description: An API token that may edit the zone.
                      required:
                        - apiTokenSecretRef
                      description: The settings for Cloudflare.
                    route53:
                      type: object
                      properties:
                        region:
                          type: string
                          description: The AWS region.
                        accessKeyID:
                          type: string
                          description: The access key. Without it, cert-manager's own identity is tried.
                        secretAccessKeySecretRef:
                          type: object
                          properties:
                            key:
                              type: string
                              description: The key in that Secret.
                            name:
                              type: string
                              default: ""
                              description: The name of the Secret, in this namespace.
                            optional:
                              type: boolean
                              description: "Ignored: the key must exist."
                          required:
                            - key
                          description: The secret half of that access key.
                          x-kubernetes-map-type: atomic
                      required:
                        - region
                      description: The settings for Amazon Route 53.
                    digitalocean:
                      type: object
                      properties:
                        tokenSecretRef:
                          type: object
                          properties:
                            key:
                              type: string
                              description: The key in that Secret.
                            name:
                              type: string
                              default: ""
                              description: The name of the Secret, in this namespace.
                            optional:
                              type: boolean
                              description: "Ignored: the key must exist."
                          required:
                            - key
                          x-kubernetes-map-type: atomic
                          description: An API token that may edit the domain.
                      required:
                        - tokenSecretRef
                      description: The settings for DigitalOcean.
                    rfc2136:
                      type: object
                      properties:
                        nameserver:
                          type: string
                          description: The server that takes the updates, as `host:port`.
                        tsigKeyName:
                          type: string
                          description: The name of the key that signs them.
                        tsigAlgorithm:
                          type: string
                          default: HMACSHA256
                          description: That key's algorithm.
                        tsigSecretSecretRef:
                          type: object
                          properties:
                            key:
                              type: string
                              description: The key in that Secret.
                            name:
                              type: string
                              default: ""
                              description: The name of the Secret, in this namespace.
                            optional:
                              type: boolean
                              description: "Ignored: the key must exist."
                          required:
                            - key
                          x-kubernetes-map-type: atomic
                          description: That key's value.
                      required:
                        - nameserver
                        - tsigKeyName
                        - tsigSecretSecretRef
                      description: The settings for a name server that takes dynamic updates.
                  description: How DNS challenges are answered, in the mode `dns01`.
                wildcardSecretRef:
                  type: object
                  properties:
                    name:
                      type: string
                      default: ""
                      description: The name of the Secret, in this namespace.
                  description: The TLS Secret, in the mode `existingSecret`.
                  x-kubernetes-map-type: atomic
              required:
                - apex
              description: A tenant's Gateway, and where its certificates come from.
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
                  description: "`Ready` is true once the Gateway and all its listeners are programmed."
                observedGeneration:
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  description: The generation that this status is for.
                listeners:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The listener's name on the Gateway.
                      hostname:
                        type: string
                        description: The hostname or wildcard that it serves.
                      certificateName:
                        type: string
                        description: The Secret that has its certificate.
                      ready:
                        type: boolean
                        description: Whether the Gateway's controller has accepted and programmed it.
                      reason:
                        type: string
                        description: "If not: `Pending`, `NotAccepted` or `NotProgrammed`."
                    required:
                      - name
                      - ready
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  description: The Gateway's listeners.
              description: How far the Gateway is.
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
                        description: What to publish. A projection can have one `CACert`.
                      sourceSecretName:
                        type: string
                        minLength: 1
                        description: The Secret that has the CA, in this namespace.
                      sourceKey:
                        type: string
                        default: ca.crt
                        description: The key in that Secret whose value is the PEM chain.
                    required:
                      - type
                      - sourceSecretName
                  minItems: 1
                  description: The things to publish.
              required:
                - projections
              description: What a tenant may see of the release that the label `helm.toolkit.fluxcd.io/name` names.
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
                  description: "`Ready` says whether the Secret `RELEASE.tenant-ca` is published, or why not."
                observedGeneration:
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  description: The generation that this status is for.
              description: The result of the last check.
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
                  description: The labels of the Pods, PVCs, Services and BucketClaims to meter, in this namespace.
                kind:
                  type: string
                  description: The application, such as `postgres`. It is copied to each Workload.
                type:
                  type: string
                  description: Which part of the application this is. It is copied to each Workload.
                version:
                  type: string
                  description: The application's version, for display only.
                replicas:
                  type: integer
                  format: int32
                  minimum: 0
                  maximum: 2147483647
                  description: How many Pods there should be, for display only.
                minReplicas:
                  type: integer
                  format: int32
                  minimum: 0
                  maximum: 2147483647
                  description: How many Pods must be ready for it to count as operational.
              required:
                - selector
              description: What to meter, and how to label it.
            status:
              type: object
              properties:
                availableReplicas:
                  type: integer
                  format: int32
                  minimum: -2147483648
                  maximum: 2147483647
                  description: How many of the selected Pods are ready.
                observedReplicas:
                  type: integer
                  format: int32
                  minimum: -2147483648
                  maximum: 2147483647
                  description: How many Pods are selected.
                operational:
                  type: boolean
                  description: Whether at least `minReplicas` Pods are ready.
              description: The count of the selected Pods.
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
                  description: The monitor's `kind`, or `gpu-device`.
                type:
                  type: string
                  description: The monitor's `type`, or a device's GPUClass.
                resources:
                  type: object
                  additionalProperties:
                    x-kubernetes-int-or-string: true
                    anyOf:
                      - type: integer
                      - type: string
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                  description: The amounts to bill, by resource name.
                operational:
                  type: boolean
                  description: Whether the Pod or the bucket is ready, the PVC is bound, or the Service has an address.
              description: What one Pod, PVC, Service, bucket or GPUDevice uses.
{{- end }}
