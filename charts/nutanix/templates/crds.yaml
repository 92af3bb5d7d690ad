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
    cluster.x-k8s.io/v1beta2: v1beta1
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
        - type: string
          name: FailureDomains
          jsonPath: .status.failureDomains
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
                      description: Its host name or IP address.
                    port:
                      type: integer
                      format: int32
                      minimum: -2147483648
                      maximum: 2147483647
                      description: Its port.
                  description: Where the workload cluster's API server is reached. Only Cluster API reads it, and it may be empty.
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
                      description: Its host name or IP address, with no scheme or port.
                    port:
                      type: integer
                      format: int64
                      minimum: 1
                      maximum: 65535
                      default: 9440
                      description: Its HTTPS port.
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
                          description: The kind of the object.
                        name:
                          type: string
                          minLength: 1
                          description: The Secret's name.
                        namespace:
                          type: string
                          description: By default the cluster's. Another one needs `--allow-cross-namespace-secrets`.
                      required:
                        - kind
                        - name
                      description: The Secret whose key `credentials` has a user name and password, or an API key.
                    additionalTrustBundle:
                      type: object
                      properties:
                        kind:
                          type: string
                          enum:
                            - String
                            - ConfigMap
                          description: Whether the certificates are in `data` or in a ConfigMap.
                        data:
                          type: string
                          description: The certificates, as PEM.
                        name:
                          type: string
                          description: The ConfigMap that has them under `ca.crt`.
                        namespace:
                          type: string
                          description: The ConfigMap's namespace. By default the cluster's.
                      required:
                        - kind
                      description: Certificate authorities to trust besides the system's.
                  required:
                    - address
                  description: The Prism Central that manages the cluster's VMs. By default the one in `--prism-config-file`.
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
                        description: What a Machine's `spec.failureDomain` calls it.
                      cluster:
                        type: object
                        properties:
                          type:
                            type: string
                            enum:
                              - uuid
                              - name
                            description: Which of the two other fields identifies it.
                          uuid:
                            type: string
                            description: Its UUID in Prism Central.
                          name:
                            type: string
                            description: Its name in Prism Central. No other may have the same one.
                        required:
                          - type
                        description: The Prism Element cluster that runs its VMs.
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
                              description: Which of the two other fields identifies it.
                            uuid:
                              type: string
                              description: Its UUID in Prism Central.
                            name:
                              type: string
                              description: Its name in Prism Central. No other may have the same one.
                          required:
                            - type
                        minItems: 1
                        description: Its VMs get one NIC in each.
                      controlPlane:
                        type: boolean
                        description: Whether control plane machines may be put in it.
                    required:
                      - name
                      - cluster
                      - subnets
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  description: Failure domains that are written out here. One of these hides a NutanixFailureDomain of its name.
                controlPlaneFailureDomains:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        default: ""
                        description: A NutanixFailureDomain in the cluster's namespace.
                  description: The failure domains over which Cluster API spreads the control plane.
              description: Where one Cluster's VMs are made.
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
                        description: What it is about.
                      status:
                        type: string
                        description: "`True`, `False` or `Unknown`."
                      severity:
                        type: string
                        description: "For a false one: `Info`, `Warning` or `Error`."
                      reason:
                        type: string
                        description: The cause, in one word for programs.
                      message:
                        type: string
                        description: The cause, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                    required:
                      - type
                      - status
                      - lastTransitionTime
                  description: How each step went.
                v1beta2:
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
                      description: The same conditions, without a severity.
                  description: The conditions in Kubernetes' standard form.
                ready:
                  type: boolean
                  description: True once it has been provisioned. Cluster API reads this under the v1beta1 contract.
                initialization:
                  type: object
                  properties:
                    provisioned:
                      type: boolean
                      description: The same as `ready`.
                  default: {}
                  description: What Cluster API reads under the v1beta2 contract.
                failureReason:
                  type: string
                  description: One word for a failure that is final. Nothing but deletion follows it.
                failureMessage:
                  type: string
                  description: That failure in a sentence.
                failureDomains:
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                  description: The domains that Cluster API may use, each with `controlPlane`. A list with `name` under the v1beta2 contract, and a map by name under v1beta1.
              description: What the provider reports to Cluster API.
{{- end }}
{{- if not $.Values.skipCrds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nutanixclustertemplates.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta1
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
                              description: Its host name or IP address.
                            port:
                              type: integer
                              format: int32
                              minimum: -2147483648
                              maximum: 2147483647
                              description: Its port.
                          description: Where the workload cluster's API server is reached. Only Cluster API reads it, and it may be empty.
                        prismCentral:
                          type: object
                          properties:
                            address:
                              type: string
                              maxLength: 256
                              description: Its host name or IP address, with no scheme or port.
                            port:
                              type: integer
                              format: int64
                              minimum: 1
                              maximum: 65535
                              default: 9440
                              description: Its HTTPS port.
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
                                  description: The kind of the object.
                                name:
                                  type: string
                                  minLength: 1
                                  description: The Secret's name.
                                namespace:
                                  type: string
                                  description: By default the cluster's. Another one needs `--allow-cross-namespace-secrets`.
                              required:
                                - kind
                                - name
                              description: The Secret whose key `credentials` has a user name and password, or an API key.
                            additionalTrustBundle:
                              type: object
                              properties:
                                kind:
                                  type: string
                                  enum:
                                    - String
                                    - ConfigMap
                                  description: Whether the certificates are in `data` or in a ConfigMap.
                                data:
                                  type: string
                                  description: The certificates, as PEM.
                                name:
                                  type: string
                                  description: The ConfigMap that has them under `ca.crt`.
                                namespace:
                                  type: string
                                  description: The ConfigMap's namespace. By default the cluster's.
                              required:
                                - kind
                              description: Certificate authorities to trust besides the system's.
                          required:
                            - address
                          description: The Prism Central that manages the cluster's VMs. By default the one in `--prism-config-file`.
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
                                description: What a Machine's `spec.failureDomain` calls it.
                              cluster:
                                type: object
                                properties:
                                  type:
                                    type: string
                                    enum:
                                      - uuid
                                      - name
                                    description: Which of the two other fields identifies it.
                                  uuid:
                                    type: string
                                    description: Its UUID in Prism Central.
                                  name:
                                    type: string
                                    description: Its name in Prism Central. No other may have the same one.
                                required:
                                  - type
                                description: The Prism Element cluster that runs its VMs.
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
                                      description: Which of the two other fields identifies it.
                                    uuid:
                                      type: string
                                      description: Its UUID in Prism Central.
                                    name:
                                      type: string
                                      description: Its name in Prism Central. No other may have the same one.
                                  required:
                                    - type
                                minItems: 1
                                description: Its VMs get one NIC in each.
                              controlPlane:
                                type: boolean
                                description: Whether control plane machines may be put in it.
                            required:
                              - name
                              - cluster
                              - subnets
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys:
                            - name
                          description: Failure domains that are written out here. One of these hides a NutanixFailureDomain of its name.
                        controlPlaneFailureDomains:
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                                default: ""
                                description: A NutanixFailureDomain in the cluster's namespace.
                          description: The failure domains over which Cluster API spreads the control plane.
                      description: Each NutanixCluster's spec, before the ClusterClass's patches.
                  required:
                    - spec
                  description: What Cluster API copies into each NutanixCluster.
              required:
                - template
              description: The pattern from which a ClusterClass makes NutanixClusters.
{{- end }}
{{- if not $.Values.skipCrds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nutanixmachines.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta1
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
        - type: string
          name: FailureDomain
          jsonPath: .status.failureDomain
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
                  description: Set to `nutanix://UUID` once the VM exists. Cluster API finds the Node by it.
                vcpuSockets:
                  type: integer
                  format: int32
                  minimum: 1
                  maximum: 2147483647
                  description: The VM's CPU sockets.
                vcpusPerSocket:
                  type: integer
                  format: int32
                  minimum: 1
                  maximum: 2147483647
                  description: The vCPUs in each socket.
                memorySize:
                  x-kubernetes-int-or-string: true
                  anyOf:
                    - type: integer
                    - type: string
                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                  description: The VM's memory, at least 2Gi.
                systemDiskSize:
                  x-kubernetes-int-or-string: true
                  anyOf:
                    - type: integer
                    - type: string
                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                  description: The size of the boot disk, at least 20Gi.
                image:
                  type: object
                  properties:
                    type:
                      type: string
                      enum:
                        - uuid
                        - name
                      description: Which of the two other fields identifies it.
                    uuid:
                      type: string
                      description: Its UUID in Prism Central.
                    name:
                      type: string
                      description: Its name in Prism Central. No other may have the same one.
                  required:
                    - type
                  description: The image that the boot disk is cloned from. Give this or `imageLookup`.
                imageLookup:
                  type: object
                  properties:
                    baseOS:
                      type: string
                      minLength: 1
                      description: Stands for `{{"{{"}}.BaseOS}}` in `format`.
                    format:
                      type: string
                      default: capx-{{"{{"}}.BaseOS}}-{{"{{"}}.K8sVersion}}-*
                      description: A regular expression. `{{"{{"}}.K8sVersion}}` is the Machine's version, without its `v`.
                  required:
                    - baseOS
                  description: Takes the newest image whose name matches `format`.
                cluster:
                  type: object
                  properties:
                    type:
                      type: string
                      enum:
                        - uuid
                        - name
                      description: Which of the two other fields identifies it.
                    uuid:
                      type: string
                      description: Its UUID in Prism Central.
                    name:
                      type: string
                      description: Its name in Prism Central. No other may have the same one.
                  required:
                    - type
                  description: The Prism Element cluster. The Machine's failure domain, if any, replaces it.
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
                        description: Which of the two other fields identifies it.
                      uuid:
                        type: string
                        description: Its UUID in Prism Central.
                      name:
                        type: string
                        description: Its name in Prism Central. No other may have the same one.
                    required:
                      - type
                  description: One NIC in each. The Machine's failure domain, if any, replaces them.
                additionalCategories:
                  type: array
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                        description: The category's key.
                      value:
                        type: string
                        description: The category's value.
                  description: Categories for the VM besides its cluster's. They must exist in Prism Central.
                project:
                  type: object
                  properties:
                    type:
                      type: string
                      enum:
                        - uuid
                        - name
                      description: Which of the two other fields identifies it.
                    uuid:
                      type: string
                      description: Its UUID in Prism Central.
                    name:
                      type: string
                      description: Its name in Prism Central. No other may have the same one.
                  required:
                    - type
                  description: The Prism Central project that the VM belongs to.
                bootType:
                  type: string
                  enum:
                    - legacy
                    - uefi
                  description: The VM's firmware. By default Prism chooses.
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
                        description: Which of the two other fields identifies it.
                      deviceID:
                        type: integer
                        format: int64
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        description: The card's PCI device id.
                      name:
                        type: string
                        description: The card's or the vGPU profile's name.
                    required:
                      - type
                  description: One GPU for each entry, physical before virtual.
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
                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                        description: Its size, at least 1Gi.
                      dataSource:
                        type: object
                        properties:
                          type:
                            type: string
                            enum:
                              - uuid
                              - name
                            description: Which of the two other fields identifies it.
                          uuid:
                            type: string
                            description: Its UUID in Prism Central.
                          name:
                            type: string
                            description: Its name in Prism Central. No other may have the same one.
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
                            description: What the guest sees.
                          adapterType:
                            type: string
                            enum:
                              - SCSI
                              - IDE
                              - PCI
                              - SATA
                              - SPAPR
                            description: Its bus. A CDRom takes IDE or SATA.
                          deviceIndex:
                            type: integer
                            format: int32
                            minimum: 0
                            maximum: 2147483647
                            default: 0
                            description: Its place on the bus. 0 takes the lowest that is free.
                        description: How it is attached. By default as a disk on SCSI.
                      storageConfig:
                        type: object
                        properties:
                          diskMode:
                            type: string
                            enum:
                              - Standard
                              - Flash
                            default: Standard
                            description: "`Flash` keeps its data on the fastest tier."
                          storageContainer:
                            type: object
                            properties:
                              type:
                                type: string
                                enum:
                                  - uuid
                                  - name
                                description: Which of the two other fields identifies it.
                              uuid:
                                type: string
                                description: Its UUID in Prism Central.
                              name:
                                type: string
                                description: Its name in Prism Central. No other may have the same one.
                            required:
                              - type
                            description: A storage container of the VM's Prism Element cluster.
                        description: Where its data is kept. By default Prism chooses.
                    required:
                      - diskSize
                  description: Disks and CD-ROMs besides the boot disk.
                bootstrapRef:
                  type: object
                  properties:
                    apiVersion:
                      type: string
                      description: The object's API version. Not read.
                    kind:
                      type: string
                      description: The object's kind.
                    name:
                      type: string
                      description: The object's name.
                    namespace:
                      type: string
                      description: The object's namespace. By default the machine's.
                    uid:
                      type: string
                      description: The object's UID. Not read.
                    resourceVersion:
                      type: string
                      description: A version of the object. Not read.
                    fieldPath:
                      type: string
                      description: A field within the object. Not read.
                  x-kubernetes-map-type: atomic
                  description: A Secret with cloud-init data, or a Prism `Image` to attach as a CD-ROM. By default the Machine's Secret.
              required:
                - vcpuSockets
                - vcpusPerSocket
                - memorySize
                - systemDiskSize
              description: One Machine's VM. A change does not reach a VM that has been made.
              x-kubernetes-validations:
                - rule: has(self.image) != has(self.imageLookup)
                  message: give exactly one of image and imageLookup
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
                        description: What it is about.
                      status:
                        type: string
                        description: "`True`, `False` or `Unknown`."
                      severity:
                        type: string
                        description: "For a false one: `Info`, `Warning` or `Error`."
                      reason:
                        type: string
                        description: The cause, in one word for programs.
                      message:
                        type: string
                        description: The cause, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                    required:
                      - type
                      - status
                      - lastTransitionTime
                  description: How each step went.
                v1beta2:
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
                      description: The same conditions, without a severity.
                  description: The conditions in Kubernetes' standard form.
                ready:
                  type: boolean
                  description: True once it has been provisioned. Cluster API reads this under the v1beta1 contract.
                initialization:
                  type: object
                  properties:
                    provisioned:
                      type: boolean
                      description: The same as `ready`.
                  default: {}
                  description: What Cluster API reads under the v1beta2 contract.
                failureReason:
                  type: string
                  description: One word for a failure that is final. Nothing but deletion follows it.
                failureMessage:
                  type: string
                  description: That failure in a sentence.
                vmUUID:
                  type: string
                  description: The VM's id in Prism Central.
                addresses:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: "`InternalIP` or `Hostname`."
                      address:
                        type: string
                        description: The IP address or the name.
                    required:
                      - type
                      - address
                  description: The VM's addresses when it became ready.
                nodeRef:
                  type: object
                  properties:
                    apiVersion:
                      type: string
                      description: The object's API version. Not read.
                    kind:
                      type: string
                      description: The object's kind.
                    name:
                      type: string
                      description: The object's name.
                    namespace:
                      type: string
                      description: The object's namespace. By default the machine's.
                    uid:
                      type: string
                      description: The object's UID. Not read.
                    resourceVersion:
                      type: string
                      description: A version of the object. Not read.
                    fieldPath:
                      type: string
                      description: A field within the object. Not read.
                  x-kubernetes-map-type: atomic
                  description: Kept if CAPX wrote it, and never written. See the Machine's `status.nodeRef`.
                failureDomain:
                  type: string
                  description: The failure domain that the VM is in.
              description: What the provider reports to Cluster API.
{{- end }}
{{- if not $.Values.skipCrds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nutanixmachinetemplates.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta1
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
                          description: Labels for each NutanixMachine.
                        annotations:
                          type: object
                          additionalProperties:
                            type: string
                          description: Annotations for each NutanixMachine.
                      description: What each NutanixMachine's metadata starts with.
                    spec:
                      type: object
                      properties:
                        providerID:
                          type: string
                          description: Set to `nutanix://UUID` once the VM exists. Cluster API finds the Node by it.
                        vcpuSockets:
                          type: integer
                          format: int32
                          minimum: 1
                          maximum: 2147483647
                          description: The VM's CPU sockets.
                        vcpusPerSocket:
                          type: integer
                          format: int32
                          minimum: 1
                          maximum: 2147483647
                          description: The vCPUs in each socket.
                        memorySize:
                          x-kubernetes-int-or-string: true
                          anyOf:
                            - type: integer
                            - type: string
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                          description: The VM's memory, at least 2Gi.
                        systemDiskSize:
                          x-kubernetes-int-or-string: true
                          anyOf:
                            - type: integer
                            - type: string
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                          description: The size of the boot disk, at least 20Gi.
                        image:
                          type: object
                          properties:
                            type:
                              type: string
                              enum:
                                - uuid
                                - name
                              description: Which of the two other fields identifies it.
                            uuid:
                              type: string
                              description: Its UUID in Prism Central.
                            name:
                              type: string
                              description: Its name in Prism Central. No other may have the same one.
                          required:
                            - type
                          description: The image that the boot disk is cloned from. Give this or `imageLookup`.
                        imageLookup:
                          type: object
                          properties:
                            baseOS:
                              type: string
                              minLength: 1
                              description: Stands for `{{"{{"}}.BaseOS}}` in `format`.
                            format:
                              type: string
                              default: capx-{{"{{"}}.BaseOS}}-{{"{{"}}.K8sVersion}}-*
                              description: A regular expression. `{{"{{"}}.K8sVersion}}` is the Machine's version, without its `v`.
                          required:
                            - baseOS
                          description: Takes the newest image whose name matches `format`.
                        cluster:
                          type: object
                          properties:
                            type:
                              type: string
                              enum:
                                - uuid
                                - name
                              description: Which of the two other fields identifies it.
                            uuid:
                              type: string
                              description: Its UUID in Prism Central.
                            name:
                              type: string
                              description: Its name in Prism Central. No other may have the same one.
                          required:
                            - type
                          description: The Prism Element cluster. The Machine's failure domain, if any, replaces it.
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
                                description: Which of the two other fields identifies it.
                              uuid:
                                type: string
                                description: Its UUID in Prism Central.
                              name:
                                type: string
                                description: Its name in Prism Central. No other may have the same one.
                            required:
                              - type
                          description: One NIC in each. The Machine's failure domain, if any, replaces them.
                        additionalCategories:
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                                description: The category's key.
                              value:
                                type: string
                                description: The category's value.
                          description: Categories for the VM besides its cluster's. They must exist in Prism Central.
                        project:
                          type: object
                          properties:
                            type:
                              type: string
                              enum:
                                - uuid
                                - name
                              description: Which of the two other fields identifies it.
                            uuid:
                              type: string
                              description: Its UUID in Prism Central.
                            name:
                              type: string
                              description: Its name in Prism Central. No other may have the same one.
                          required:
                            - type
                          description: The Prism Central project that the VM belongs to.
                        bootType:
                          type: string
                          enum:
                            - legacy
                            - uefi
                          description: The VM's firmware. By default Prism chooses.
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
                                description: Which of the two other fields identifies it.
                              deviceID:
                                type: integer
                                format: int64
                                minimum: -9007199254740991
                                maximum: 9007199254740991
                                description: The card's PCI device id.
                              name:
                                type: string
                                description: The card's or the vGPU profile's name.
                            required:
                              - type
                          description: One GPU for each entry, physical before virtual.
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
                                pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                                description: Its size, at least 1Gi.
                              dataSource:
                                type: object
                                properties:
                                  type:
                                    type: string
                                    enum:
                                      - uuid
                                      - name
                                    description: Which of the two other fields identifies it.
                                  uuid:
                                    type: string
                                    description: Its UUID in Prism Central.
                                  name:
                                    type: string
                                    description: Its name in Prism Central. No other may have the same one.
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
                                    description: What the guest sees.
                                  adapterType:
                                    type: string
                                    enum:
                                      - SCSI
                                      - IDE
                                      - PCI
                                      - SATA
                                      - SPAPR
                                    description: Its bus. A CDRom takes IDE or SATA.
                                  deviceIndex:
                                    type: integer
                                    format: int32
                                    minimum: 0
                                    maximum: 2147483647
                                    default: 0
                                    description: Its place on the bus. 0 takes the lowest that is free.
                                description: How it is attached. By default as a disk on SCSI.
                              storageConfig:
                                type: object
                                properties:
                                  diskMode:
                                    type: string
                                    enum:
                                      - Standard
                                      - Flash
                                    default: Standard
                                    description: "`Flash` keeps its data on the fastest tier."
                                  storageContainer:
                                    type: object
                                    properties:
                                      type:
                                        type: string
                                        enum:
                                          - uuid
                                          - name
                                        description: Which of the two other fields identifies it.
                                      uuid:
                                        type: string
                                        description: Its UUID in Prism Central.
                                      name:
                                        type: string
                                        description: Its name in Prism Central. No other may have the same one.
                                    required:
                                      - type
                                    description: A storage container of the VM's Prism Element cluster.
                                description: Where its data is kept. By default Prism chooses.
                            required:
                              - diskSize
                          description: Disks and CD-ROMs besides the boot disk.
                        bootstrapRef:
                          type: object
                          properties:
                            apiVersion:
                              type: string
                              description: The object's API version. Not read.
                            kind:
                              type: string
                              description: The object's kind.
                            name:
                              type: string
                              description: The object's name.
                            namespace:
                              type: string
                              description: The object's namespace. By default the machine's.
                            uid:
                              type: string
                              description: The object's UID. Not read.
                            resourceVersion:
                              type: string
                              description: A version of the object. Not read.
                            fieldPath:
                              type: string
                              description: A field within the object. Not read.
                          x-kubernetes-map-type: atomic
                          description: A Secret with cloud-init data, or a Prism `Image` to attach as a CD-ROM. By default the Machine's Secret.
                      required:
                        - vcpuSockets
                        - vcpusPerSocket
                        - memorySize
                        - systemDiskSize
                      description: Each NutanixMachine's spec.
                      x-kubernetes-validations:
                        - rule: has(self.image) != has(self.imageLookup)
                          message: give exactly one of image and imageLookup
                  required:
                    - spec
                  description: What Cluster API copies into each NutanixMachine.
              required:
                - template
              description: The pattern from which a MachineDeployment or a control plane makes NutanixMachines.
            status:
              type: object
              properties:
                capacity:
                  type: object
                  additionalProperties:
                    x-kubernetes-int-or-string: true
                    anyOf:
                      - type: integer
                      - type: string
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                  description: The `cpu`, `memory` and `nvidia.com/gpu` of one Node, for the Cluster Autoscaler to scale from zero.
              description: What follows from the template.
{{- end }}
{{- if not $.Values.skipCrds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nutanixfailuredomains.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta1
    cluster.x-k8s.io/provider: infrastructure-nutanix
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move: ""
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: NutanixFailureDomain
    listKind: NutanixFailureDomainList
    plural: nutanixfailuredomains
    singular: nutanixfailuredomain
    shortNames:
      - nfd
    categories:
      - cluster-api
  versions:
    - name: v1beta1
      served: true
      storage: true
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
                prismElementCluster:
                  type: object
                  properties:
                    type:
                      type: string
                      enum:
                        - uuid
                        - name
                      description: Which of the two other fields identifies it.
                    uuid:
                      type: string
                      description: Its UUID in Prism Central.
                    name:
                      type: string
                      description: Its name in Prism Central. No other may have the same one.
                  required:
                    - type
                  description: The Prism Element cluster that runs its VMs. It cannot change.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: "it cannot change: make another NutanixFailureDomain"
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
                        description: Which of the two other fields identifies it.
                      uuid:
                        type: string
                        description: Its UUID in Prism Central.
                      name:
                        type: string
                        description: Its name in Prism Central. No other may have the same one.
                    required:
                      - type
                  minItems: 1
                  maxItems: 32
                  description: Its VMs get one NIC in each. They cannot change.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: "it cannot change: make another NutanixFailureDomain"
              required:
                - prismElementCluster
                - subnets
              description: A place for VMs, which a Machine in this namespace chooses by the object's name.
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
                        description: What it is about.
                      status:
                        type: string
                        description: "`True`, `False` or `Unknown`."
                      severity:
                        type: string
                        description: "For a false one: `Info`, `Warning` or `Error`."
                      reason:
                        type: string
                        description: The cause, in one word for programs.
                      message:
                        type: string
                        description: The cause, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                    required:
                      - type
                      - status
                      - lastTransitionTime
                  description: How each step went.
                v1beta2:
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
                      description: The same conditions, without a severity.
                  description: The conditions in Kubernetes' standard form.
              description: Whether anything holds up its deletion.
{{- end }}
