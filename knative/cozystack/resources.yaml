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
