apiVersion: v1
kind: Namespace
metadata:
  name: nutanix-system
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
  name: nutanixclusters.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/provider: infrastructure-nutanix
    clusterctl.cluster.x-k8s.io: ""
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NutanixCluster
    listKind: NutanixClusterList
    plural: nutanixclusters
    singular: nutanixcluster
    shortNames:
      - ncl
    categories:
      - cluster-api
  versions:
    - name: v1beta1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: ControlplaneEndpoint
          jsonPath: .spec.controlPlaneEndpoint.host
        - type: string
          name: Ready
          jsonPath: .status.ready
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
              default: {}
              type: object
              properties:
                controlPlaneEndpoint:
                  type: object
                  properties:
                    host:
                      type: string
                    port:
                      type: integer
                      format: int32
                      minimum: -2147483648
                      maximum: 2147483647
                prismCentral:
                  type: object
                  properties:
                    address:
                      type: string
                      anyOf:
                        - format: hostname
                        - format: ipv4
                        - format: ipv6
                      maxLength: 256
                    port:
                      type: integer
                      format: int64
                      minimum: 1
                      maximum: 65535
                      default: 9440
                    insecure:
                      type: boolean
                      default: false
                      description: Skips the check of Prism Central's certificate.
                    credentialRef:
                      type: object
                      properties:
                        kind:
                          type: string
                          enum:
                            - Secret
                        name:
                          type: string
                          minLength: 1
                        namespace:
                          type: string
                      required:
                        - kind
                        - name
                    additionalTrustBundle:
                      type: object
                      properties:
                        kind:
                          type: string
                          enum:
                            - String
                            - ConfigMap
                        data:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                      required:
                        - kind
                      description: "Authorities to trust besides the system's: PEM in data, or under ca.crt in a ConfigMap."
                  required:
                    - address
                failureDomains:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        pattern: "[a-z0-9]"
                        minLength: 1
                        maxLength: 64
                      cluster:
                        type: object
                        properties:
                          type:
                            type: string
                            enum:
                              - uuid
                              - name
                          uuid:
                            type: string
                          name:
                            type: string
                        required:
                          - type
                      subnets:
                        type: array
                        items:
                          type: object
                          properties:
                            type:
                              type: string
                              enum:
                                - uuid
                                - name
                            uuid:
                              type: string
                            name:
                              type: string
                          required:
                            - type
                        minItems: 1
                      controlPlane:
                        type: boolean
                    required:
                      - name
                      - cluster
                      - subnets
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                controlPlaneFailureDomains:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        default: ""
                  description: Stored for CAPX 1.7 and later, and reported as unsupported.
            status:
              type: object
              properties:
                ready:
                  type: boolean
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      severity:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - lastTransitionTime
                failureReason:
                  type: string
                failureMessage:
                  type: string
                v1beta2:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  description: Stored for CAPX 1.7 and later, and never written.
                failureDomains:
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      controlPlane:
                        type: boolean
                      attributes:
                        type: object
                        additionalProperties:
                          type: string
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nutanixclustertemplates.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/provider: infrastructure-nutanix
    clusterctl.cluster.x-k8s.io: ""
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NutanixClusterTemplate
    listKind: NutanixClusterTemplateList
    plural: nutanixclustertemplates
    singular: nutanixclustertemplate
    categories:
      - cluster-api
  versions:
    - name: v1beta1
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
                template:
                  type: object
                  properties:
                    spec:
                      type: object
                      properties:
                        controlPlaneEndpoint:
                          type: object
                          properties:
                            host:
                              type: string
                            port:
                              type: integer
                              format: int32
                              minimum: -2147483648
                              maximum: 2147483647
                        prismCentral:
                          type: object
                          properties:
                            address:
                              type: string
                              maxLength: 256
                            port:
                              type: integer
                              format: int64
                              minimum: 1
                              maximum: 65535
                              default: 9440
                            insecure:
                              type: boolean
                              default: false
                              description: Skips the check of Prism Central's certificate.
                            credentialRef:
                              type: object
                              properties:
                                kind:
                                  type: string
                                  enum:
                                    - Secret
                                name:
                                  type: string
                                  minLength: 1
                                namespace:
                                  type: string
                              required:
                                - kind
                                - name
                            additionalTrustBundle:
                              type: object
                              properties:
                                kind:
                                  type: string
                                  enum:
                                    - String
                                    - ConfigMap
                                data:
                                  type: string
                                name:
                                  type: string
                                namespace:
                                  type: string
                              required:
                                - kind
                              description: "Authorities to trust besides the system's: PEM in data, or under ca.crt in a ConfigMap."
                          required:
                            - address
                        failureDomains:
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                pattern: "[a-z0-9]"
                                minLength: 1
                                maxLength: 64
                              cluster:
                                type: object
                                properties:
                                  type:
                                    type: string
                                    enum:
                                      - uuid
                                      - name
                                  uuid:
                                    type: string
                                  name:
                                    type: string
                                required:
                                  - type
                              subnets:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    type:
                                      type: string
                                      enum:
                                        - uuid
                                        - name
                                    uuid:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                    - type
                                minItems: 1
                              controlPlane:
                                type: boolean
                            required:
                              - name
                              - cluster
                              - subnets
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys:
                            - name
                        controlPlaneFailureDomains:
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                default: ""
                          description: Stored for CAPX 1.7 and later, and reported as unsupported.
                  required:
                    - spec
              required:
                - template
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nutanixmachines.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/provider: infrastructure-nutanix
    clusterctl.cluster.x-k8s.io: ""
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NutanixMachine
    listKind: NutanixMachineList
    plural: nutanixmachines
    singular: nutanixmachine
    shortNames:
      - nma
    categories:
      - cluster-api
  versions:
    - name: v1beta1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: Address
          jsonPath: .status.addresses[0].address
        - type: string
          name: Ready
          jsonPath: .status.ready
        - type: string
          name: ProviderID
          jsonPath: .spec.providerID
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
                providerID:
                  type: string
                  description: Set to nutanix://UUID once the VM exists.
                vcpuSockets:
                  type: integer
                  format: int32
                  minimum: 1
                  maximum: 2147483647
                vcpusPerSocket:
                  type: integer
                  format: int32
                  minimum: 1
                  maximum: 2147483647
                memorySize:
                  x-kubernetes-int-or-string: true
                  anyOf:
                    - type: integer
                    - type: string
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                  description: At least 2Gi.
                systemDiskSize:
                  x-kubernetes-int-or-string: true
                  anyOf:
                    - type: integer
                    - type: string
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                  description: At least 20Gi.
                image:
                  type: object
                  properties:
                    type:
                      type: string
                      enum:
                        - uuid
                        - name
                    uuid:
                      type: string
                    name:
                      type: string
                  required:
                    - type
                imageLookup:
                  type: object
                  properties:
                    baseOS:
                      type: string
                      minLength: 1
                    format:
                      type: string
                      default: capx-{{.BaseOS}}-{{.K8sVersion}}-*
                  required:
                    - baseOS
                  description: Takes the newest image whose name matches format, a regular expression.
                cluster:
                  type: object
                  properties:
                    type:
                      type: string
                      enum:
                        - uuid
                        - name
                    uuid:
                      type: string
                    name:
                      type: string
                  required:
                    - type
                  description: The Prism Element cluster, unless the Machine has a failure domain.
                subnet:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        enum:
                          - uuid
                          - name
                      uuid:
                        type: string
                      name:
                        type: string
                    required:
                      - type
                  description: One NIC each, unless the Machine has a failure domain.
                additionalCategories:
                  type: array
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                      value:
                        type: string
                project:
                  type: object
                  properties:
                    type:
                      type: string
                      enum:
                        - uuid
                        - name
                    uuid:
                      type: string
                    name:
                      type: string
                  required:
                    - type
                bootType:
                  type: string
                  enum:
                    - legacy
                    - uefi
                gpus:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        enum:
                          - deviceID
                          - name
                      deviceID:
                        type: integer
                        format: int64
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                      name:
                        type: string
                    required:
                      - type
                dataDisks:
                  type: array
                  items:
                    type: object
                    properties:
                      diskSize:
                        x-kubernetes-int-or-string: true
                        anyOf:
                          - type: integer
                          - type: string
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                        description: At least 1Gi.
                      dataSource:
                        type: object
                        properties:
                          type:
                            type: string
                            enum:
                              - uuid
                              - name
                          uuid:
                            type: string
                          name:
                            type: string
                        required:
                          - type
                        description: An image to fill the disk from.
                      deviceProperties:
                        type: object
                        properties:
                          deviceType:
                            type: string
                            enum:
                              - Disk
                              - CDRom
                            default: Disk
                          adapterType:
                            type: string
                            enum:
                              - SCSI
                              - IDE
                              - PCI
                              - SATA
                              - SPAPR
                          deviceIndex:
                            type: integer
                            format: int32
                            minimum: 0
                            maximum: 2147483647
                            default: 0
                            description: 0 takes the lowest free index on the adapter.
                      storageConfig:
                        type: object
                        properties:
                          diskMode:
                            type: string
                            enum:
                              - Standard
                              - Flash
                            default: Standard
                          storageContainer:
                            type: object
                            properties:
                              type:
                                type: string
                                enum:
                                  - uuid
                                  - name
                              uuid:
                                type: string
                              name:
                                type: string
                            required:
                              - type
                    required:
                      - diskSize
                bootstrapRef:
                  type: object
                  properties:
                    apiVersion:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    uid:
                      type: string
                    resourceVersion:
                      type: string
                    fieldPath:
                      type: string
                  x-kubernetes-map-type: atomic
                  description: A Secret or an Image. By default the Machine's Secret.
              required:
                - vcpuSockets
                - vcpusPerSocket
                - memorySize
                - systemDiskSize
              x-kubernetes-validations:
                - rule: has(self.image) != has(self.imageLookup)
                  message: give exactly one of image and imageLookup
            status:
              type: object
              properties:
                ready:
                  type: boolean
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      severity:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - lastTransitionTime
                failureReason:
                  type: string
                failureMessage:
                  type: string
                v1beta2:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  description: Stored for CAPX 1.7 and later, and never written.
                vmUUID:
                  type: string
                addresses:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      address:
                        type: string
                    required:
                      - type
                      - address
                nodeRef:
                  type: object
                  properties:
                    apiVersion:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    uid:
                      type: string
                    resourceVersion:
                      type: string
                    fieldPath:
                      type: string
                  x-kubernetes-map-type: atomic
                failureDomain:
                  type: string
                  description: Stored for CAPX 1.7 and later, and never written.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nutanixmachinetemplates.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/provider: infrastructure-nutanix
    clusterctl.cluster.x-k8s.io: ""
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NutanixMachineTemplate
    listKind: NutanixMachineTemplateList
    plural: nutanixmachinetemplates
    singular: nutanixmachinetemplate
    shortNames:
      - nmtmpl
    categories:
      - cluster-api
  versions:
    - name: v1beta1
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
                template:
                  type: object
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels:
                          type: object
                          additionalProperties:
                            type: string
                        annotations:
                          type: object
                          additionalProperties:
                            type: string
                    spec:
                      type: object
                      properties:
                        providerID:
                          type: string
                          description: Set to nutanix://UUID once the VM exists.
                        vcpuSockets:
                          type: integer
                          format: int32
                          minimum: 1
                          maximum: 2147483647
                        vcpusPerSocket:
                          type: integer
                          format: int32
                          minimum: 1
                          maximum: 2147483647
                        memorySize:
                          x-kubernetes-int-or-string: true
                          anyOf:
                            - type: integer
                            - type: string
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          description: At least 2Gi.
                        systemDiskSize:
                          x-kubernetes-int-or-string: true
                          anyOf:
                            - type: integer
                            - type: string
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          description: At least 20Gi.
                        image:
                          type: object
                          properties:
                            type:
                              type: string
                              enum:
                                - uuid
                                - name
                            uuid:
                              type: string
                            name:
                              type: string
                          required:
                            - type
                        imageLookup:
                          type: object
                          properties:
                            baseOS:
                              type: string
                              minLength: 1
                            format:
                              type: string
                              default: capx-{{.BaseOS}}-{{.K8sVersion}}-*
                          required:
                            - baseOS
                          description: Takes the newest image whose name matches format, a regular expression.
                        cluster:
                          type: object
                          properties:
                            type:
                              type: string
                              enum:
                                - uuid
                                - name
                            uuid:
                              type: string
                            name:
                              type: string
                          required:
                            - type
                          description: The Prism Element cluster, unless the Machine has a failure domain.
                        subnet:
                          type: array
                          items:
                            type: object
                            properties:
                              type:
                                type: string
                                enum:
                                  - uuid
                                  - name
                              uuid:
                                type: string
                              name:
                                type: string
                            required:
                              - type
                          description: One NIC each, unless the Machine has a failure domain.
                        additionalCategories:
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                              value:
                                type: string
                        project:
                          type: object
                          properties:
                            type:
                              type: string
                              enum:
                                - uuid
                                - name
                            uuid:
                              type: string
                            name:
                              type: string
                          required:
                            - type
                        bootType:
                          type: string
                          enum:
                            - legacy
                            - uefi
                        gpus:
                          type: array
                          items:
                            type: object
                            properties:
                              type:
                                type: string
                                enum:
                                  - deviceID
                                  - name
                              deviceID:
                                type: integer
                                format: int64
                                minimum: -9007199254740991
                                maximum: 9007199254740991
                              name:
                                type: string
                            required:
                              - type
                        dataDisks:
                          type: array
                          items:
                            type: object
                            properties:
                              diskSize:
                                x-kubernetes-int-or-string: true
                                anyOf:
                                  - type: integer
                                  - type: string
                                minimum: -9007199254740991
                                maximum: 9007199254740991
                                pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                                description: At least 1Gi.
                              dataSource:
                                type: object
                                properties:
                                  type:
                                    type: string
                                    enum:
                                      - uuid
                                      - name
                                  uuid:
                                    type: string
                                  name:
                                    type: string
                                required:
                                  - type
                                description: An image to fill the disk from.
                              deviceProperties:
                                type: object
                                properties:
                                  deviceType:
                                    type: string
                                    enum:
                                      - Disk
                                      - CDRom
                                    default: Disk
                                  adapterType:
                                    type: string
                                    enum:
                                      - SCSI
                                      - IDE
                                      - PCI
                                      - SATA
                                      - SPAPR
                                  deviceIndex:
                                    type: integer
                                    format: int32
                                    minimum: 0
                                    maximum: 2147483647
                                    default: 0
                                    description: 0 takes the lowest free index on the adapter.
                              storageConfig:
                                type: object
                                properties:
                                  diskMode:
                                    type: string
                                    enum:
                                      - Standard
                                      - Flash
                                    default: Standard
                                  storageContainer:
                                    type: object
                                    properties:
                                      type:
                                        type: string
                                        enum:
                                          - uuid
                                          - name
                                      uuid:
                                        type: string
                                      name:
                                        type: string
                                    required:
                                      - type
                            required:
                              - diskSize
                        bootstrapRef:
                          type: object
                          properties:
                            apiVersion:
                              type: string
                            kind:
                              type: string
                            name:
                              type: string
                            namespace:
                              type: string
                            uid:
                              type: string
                            resourceVersion:
                              type: string
                            fieldPath:
                              type: string
                          x-kubernetes-map-type: atomic
                          description: A Secret or an Image. By default the Machine's Secret.
                      required:
                        - vcpuSockets
                        - vcpusPerSocket
                        - memorySize
                        - systemDiskSize
                      x-kubernetes-validations:
                        - rule: has(self.image) != has(self.imageLookup)
                          message: give exactly one of image and imageLookup
                  required:
                    - spec
              required:
                - template
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nutanix-bridge
  namespace: nutanix-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.nutanix-system.nutanix-bridge
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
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
      - cluster.x-k8s.io
    resources:
      - clusters
    verbs:
      - list
      - watch
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - machines
    verbs:
      - list
      - watch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixclusters
    verbs:
      - list
      - watch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixfailuredomains
    verbs:
      - list
      - watch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachines
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ebbtide.nutanix-system.nutanix-bridge
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ebbtide.nutanix-system.nutanix-bridge
subjects:
  - kind: ServiceAccount
    name: nutanix-bridge
    namespace: nutanix-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nutanix-bridge
  namespace: nutanix-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - watch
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
      - f265110d.cluster.x-k8s.io
    verbs:
      - get
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nutanix-bridge
  namespace: nutanix-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nutanix-bridge
subjects:
  - kind: ServiceAccount
    name: nutanix-bridge
    namespace: nutanix-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nutanix-functions
  namespace: nutanix-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.nutanix-system.nutanix-functions
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
      - list
      - patch
      - delete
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
      - secrets
    verbs:
      - get
      - list
      - patch
      - delete
  - apiGroups:
      - authentication.k8s.io
    resources:
      - tokenreviews
    verbs:
      - create
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - clusters
    verbs:
      - get
      - list
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - machines
    verbs:
      - get
      - list
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixclusters
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixclusters/status
    verbs:
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixfailuredomains
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixfailuredomains/status
    verbs:
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachines
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachines/status
    verbs:
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ebbtide.nutanix-system.nutanix-functions
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ebbtide.nutanix-system.nutanix-functions
subjects:
  - kind: ServiceAccount
    name: nutanix-functions
    namespace: nutanix-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nutanix-functions
  namespace: nutanix-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
      - list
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
  name: nutanix-functions
  namespace: nutanix-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nutanix-functions
subjects:
  - kind: ServiceAccount
    name: nutanix-functions
    namespace: nutanix-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.nutanix-system.nutanix-metrics-reader
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nutanix-bridge
  namespace: nutanix-system
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
    app.kubernetes.io/component: bridge
spec:
  podSelector:
    matchLabels:
      ebbtide.dev/installation: nutanix
      app.kubernetes.io/component: bridge
  policyTypes:
    - Ingress
  ingress:
    - ports:
        - port: 8081
          protocol: TCP
        - port: 8443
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
                  - nutanix-system
                  - knative-eventing
        - namespaceSelector:
            matchLabels:
              ebbtide.dev/ingress: allowed
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nutanix-functions
  namespace: nutanix-system
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
    app.kubernetes.io/component: functions
spec:
  podSelector:
    matchLabels:
      ebbtide.dev/installation: nutanix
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
              ebbtide.dev/installation: nutanix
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
  name: nutanix-functions
  namespace: nutanix-system
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
    app.kubernetes.io/component: functions
    networking.knative.dev/visibility: cluster-local
spec:
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nutanix
        app.kubernetes.io/instance: nutanix
        ebbtide.dev/installation: nutanix
        app.kubernetes.io/component: functions
    spec:
      timeoutSeconds: 150
      serviceAccountName: nutanix-functions
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-nutanix
          args:
            - serve
            - nutanix
          env:
            - name: POD_NAMESPACE
              value: nutanix-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768
            - name: BRIDGE_ACCOUNT
              value: nutanix-system/nutanix-bridge
          envFrom:
            - configMapRef:
                name: nutanix-settings
                optional: true
            - secretRef:
                name: nutanix-secret-settings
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
            name: nutanix-files
            optional: true
        - name: secret-files
          secret:
            secretName: nutanix-secret-files
            optional: true
---
apiVersion: v1
kind: Service
metadata:
  name: nutanix-bridge
  namespace: nutanix-system
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
    app.kubernetes.io/component: bridge
spec:
  selector:
    ebbtide.dev/installation: nutanix
    app.kubernetes.io/component: bridge
  ports:
    - name: events
      port: 80
      targetPort: 8082
    - name: https
      port: 8443
      targetPort: 8443
---
apiVersion: v1
kind: Service
metadata:
  name: nutanix-peers
  namespace: nutanix-system
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    ebbtide.dev/installation: nutanix
    app.kubernetes.io/component: bridge
  ports:
    - name: tcp-events
      port: 8082
      targetPort: 8082
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nutanix-bridge
  namespace: nutanix-system
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
    app.kubernetes.io/component: bridge
spec:
  replicas: 2
  selector:
    matchLabels:
      ebbtide.dev/installation: nutanix
      app.kubernetes.io/component: bridge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nutanix
        app.kubernetes.io/instance: nutanix
        ebbtide.dev/installation: nutanix
        app.kubernetes.io/component: bridge
      annotations:
        traffic.sidecar.istio.io/excludeInboundPorts: "8443"
    spec:
      serviceAccountName: nutanix-bridge
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-nutanix
          args:
            - bridge
            - nutanix
          env:
            - name: POD_NAMESPACE
              value: nutanix-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768 --max-semi-space-size=4
            - name: TOKEN_FILE
              value: /var/run/secrets/ebbtide.dev/token
            - name: BRIDGE_ACCOUNT
              value: nutanix-system/nutanix-bridge
            - name: K_SINK
              value: http://nutanix-functions.nutanix-system.svc.cluster.local
            - name: LEADER_ELECT
              value: "true"
            - name: LEADER_ELECTION_ID
              value: f265110d.cluster.x-k8s.io
            - name: METRICS_BIND_ADDRESS
              value: :8443
            - name: METRICS_SECURE
              value: "true"
            - name: HEALTH_PROBE_BIND_ADDRESS
              value: :8081
            - name: EVENTS_BIND_ADDRESS
              value: :8082
            - name: ALLOW_SENDERS
              value: nutanix-system/nutanix-functions
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          envFrom:
            - configMapRef:
                name: nutanix-settings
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
                  audience: ebbtide.dev/nutanix
                  expirationSeconds: 3600
                  path: token
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              ebbtide.dev/installation: nutanix
              app.kubernetes.io/component: bridge
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nutanix-bridge
  namespace: nutanix-system
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: nutanix
    ebbtide.dev/installation: nutanix
    app.kubernetes.io/component: bridge
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      ebbtide.dev/installation: nutanix
      app.kubernetes.io/component: bridge
