{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "nutanix.facts" $) }}
{{- if not $.Values.skipCrds }}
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
{{- end }}
{{- if not $.Values.skipCrds }}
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
{{- end }}
{{- if not $.Values.skipCrds }}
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
                      default: capx-{{"{{"}}.BaseOS}}-{{"{{"}}.K8sVersion}}-*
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
{{- end }}
{{- if not $.Values.skipCrds }}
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
                              default: capx-{{"{{"}}.BaseOS}}-{{"{{"}}.K8sVersion}}-*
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
{{- end }}
