{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "modelmesh.facts" $) }}
{{- if not $.Values.skipCrds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterservingruntimes.serving.kserve.io
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: serving.kserve.io
  scope: Cluster
  names:
    kind: ClusterServingRuntime
    listKind: ClusterServingRuntimeList
    plural: clusterservingruntimes
    singular: clusterservingruntime
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: boolean
          name: Disabled
          jsonPath: .spec.disabled
        - type: string
          name: ModelType
          jsonPath: .spec.supportedModelFormats[*].name
        - type: string
          name: Containers
          jsonPath: .spec.containers[*].name
        - type: date
          name: Age
          jsonPath: .metadata.creationTimestamp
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
                multiModel:
                  type: boolean
                  description: Only runtimes that set this are run by ModelMesh.
                disabled:
                  type: boolean
                  description: Removes the runtime's Deployment, and places no model in it.
                replicas:
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  description: From 0 to 65535, and not beside an autoscaler. By default `podsPerRuntime` of the config.
                supportedModelFormats:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The format, such as onnx or sklearn.
                      version:
                        type: string
                        description: The format's version, which is matched as text.
                      autoSelect:
                        type: boolean
                        description: Takes predictors of this format that name no runtime.
                    required:
                      - name
                    x-kubernetes-preserve-unknown-fields: true
                  description: The formats that it can load.
                protocolVersions:
                  type: array
                  items:
                    type: string
                  description: The inference protocols that it speaks, such as grpc-v2.
                grpcEndpoint:
                  type: string
                  description: "Where it loads and unloads models: `port:NUMBER` or `unix:PATH`."
                grpcDataEndpoint:
                  type: string
                  description: "Where it takes inference requests: `port:NUMBER` or `unix:PATH`."
                storageHelper:
                  type: object
                  properties:
                    disabled:
                      type: boolean
                      description: Leaves it out, for a server that fetches its own models.
                  description: The puller, a container that downloads models where there is no built-in adapter.
                builtInAdapter:
                  type: object
                  properties:
                    serverType:
                      type: string
                      description: One of the config's `builtInServerTypes`, and the server container's name.
                    runtimeManagementPort:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: The port at which the adapter reaches the server.
                    memBufferBytes:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: How much of the server's memory request is kept free of models.
                    modelLoadingTimeoutMillis:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: How long one model may take to load.
                    env:
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The variable's name.
                        required:
                          - name
                        x-kubernetes-preserve-unknown-fields: true
                      description: Environment variables that add to the adapter's, or replace them.
                  description: Adds a container that downloads models and loads them into a known model server.
                containers:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The container's name.
                      image:
                        type: string
                        description: Its image.
                      env:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              description: The variable's name.
                          required:
                            - name
                          x-kubernetes-preserve-unknown-fields: true
                        description: Its environment variables.
                      ports:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              description: Any name but grpc, http and prometheus.
                            containerPort:
                              type: integer
                              format: int64
                              minimum: -9007199254740991
                              maximum: 9007199254740991
                              description: Any port but 8080, 8085, 8089, 8090 and 11881 to 11899.
                          required:
                            - containerPort
                          x-kubernetes-preserve-unknown-fields: true
                        description: The ports that it listens on.
                      volumeMounts:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              description: The volume's name.
                            mountPath:
                              type: string
                              description: Where it is mounted.
                          required:
                            - name
                            - mountPath
                          x-kubernetes-preserve-unknown-fields: true
                        description: Its mounts. The models are added, at /models.
                    required:
                      - name
                    x-kubernetes-preserve-unknown-fields: true
                  description: The model server and its sidecars, as in a Pod.
                volumes:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The volume's name.
                    required:
                      - name
                    x-kubernetes-preserve-unknown-fields: true
                  description: Further volumes, as in a Pod.
                nodeSelector:
                  type: object
                  additionalProperties:
                    type: string
                  description: The labels that a node must have to run its Pods.
                affinity:
                  type: object
                  properties:
                    nodeAffinity:
                      type: object
                      properties:
                        preferredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            properties:
                              preference:
                                type: object
                                properties:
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
                                  matchFields:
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
                                x-kubernetes-map-type: atomic
                              weight:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                            required:
                              - preference
                              - weight
                        requiredDuringSchedulingIgnoredDuringExecution:
                          type: object
                          properties:
                            nodeSelectorTerms:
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
                                        operator:
                                          type: string
                                        values:
                                          type: array
                                          items:
                                            type: string
                                      required:
                                        - key
                                        - operator
                                  matchFields:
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
                                x-kubernetes-map-type: atomic
                          required:
                            - nodeSelectorTerms
                          x-kubernetes-map-type: atomic
                    podAffinity:
                      type: object
                      properties:
                        preferredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            properties:
                              podAffinityTerm:
                                type: object
                                properties:
                                  labelSelector:
                                    type: object
                                    properties:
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
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                    x-kubernetes-map-type: atomic
                                  matchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                  mismatchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                  namespaceSelector:
                                    type: object
                                    properties:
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
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                    x-kubernetes-map-type: atomic
                                  namespaces:
                                    type: array
                                    items:
                                      type: string
                                  topologyKey:
                                    type: string
                                required:
                                  - topologyKey
                              weight:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                            required:
                              - podAffinityTerm
                              - weight
                        requiredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            properties:
                              labelSelector:
                                type: object
                                properties:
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
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                x-kubernetes-map-type: atomic
                              matchLabelKeys:
                                type: array
                                items:
                                  type: string
                              mismatchLabelKeys:
                                type: array
                                items:
                                  type: string
                              namespaceSelector:
                                type: object
                                properties:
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
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                x-kubernetes-map-type: atomic
                              namespaces:
                                type: array
                                items:
                                  type: string
                              topologyKey:
                                type: string
                            required:
                              - topologyKey
                    podAntiAffinity:
                      type: object
                      properties:
                        preferredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            properties:
                              podAffinityTerm:
                                type: object
                                properties:
                                  labelSelector:
                                    type: object
                                    properties:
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
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                    x-kubernetes-map-type: atomic
                                  matchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                  mismatchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                  namespaceSelector:
                                    type: object
                                    properties:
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
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                    x-kubernetes-map-type: atomic
                                  namespaces:
                                    type: array
                                    items:
                                      type: string
                                  topologyKey:
                                    type: string
                                required:
                                  - topologyKey
                              weight:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                            required:
                              - podAffinityTerm
                              - weight
                        requiredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            properties:
                              labelSelector:
                                type: object
                                properties:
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
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                x-kubernetes-map-type: atomic
                              matchLabelKeys:
                                type: array
                                items:
                                  type: string
                              mismatchLabelKeys:
                                type: array
                                items:
                                  type: string
                              namespaceSelector:
                                type: object
                                properties:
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
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                x-kubernetes-map-type: atomic
                              namespaces:
                                type: array
                                items:
                                  type: string
                              topologyKey:
                                type: string
                            required:
                              - topologyKey
                  description: As in a Pod. Each node term also gets the architectures that the mesh runs on.
                tolerations:
                  type: array
                  items:
                    type: object
                    properties:
                      effect:
                        type: string
                      key:
                        type: string
                      operator:
                        type: string
                      tolerationSeconds:
                        type: integer
                        format: int64
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                      value:
                        type: string
                  description: As in a Pod.
                labels:
                  type: object
                  additionalProperties:
                    type: string
                  description: Labels for its Pods, over the config's `runtimePodLabels`.
                annotations:
                  type: object
                  additionalProperties:
                    type: string
                  description: Annotations for its Pods, over the config's `runtimePodAnnotations`.
                imagePullSecrets:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The Secret's name.
                  description: Pull secrets for its Pods, beside the config's.
              required:
                - containers
              x-kubernetes-preserve-unknown-fields: true
              description: A model server, and the models that it can load.
          required:
            - spec
{{- end }}
{{- if not $.Values.skipCrds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: predictors.serving.kserve.io
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: serving.kserve.io
  scope: Namespaced
  names:
    kind: Predictor
    listKind: PredictorList
    plural: predictors
    singular: predictor
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: Type
          jsonPath: .spec.modelType.name
        - type: boolean
          name: Available
          jsonPath: .status.available
        - type: string
          name: ActiveModel
          jsonPath: .status.activeModelState
        - type: string
          name: TargetModel
          jsonPath: .status.targetModelState
        - type: string
          name: Transition
          jsonPath: .status.transitionStatus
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
                serviceAccountName:
                  type: string
                  description: Has no effect, except that a change reloads the model.
                modelType:
                  type: object
                  properties:
                    name:
                      type: string
                      description: The format, such as onnx or sklearn.
                    version:
                      type: string
                      description: The format's version, which is matched as text.
                  required:
                    - name
                  description: The model's format, by which a runtime is chosen.
                path:
                  type: string
                  description: "Deprecated: use `storage.path`."
                schemaPath:
                  type: string
                  description: "Deprecated: use `storage.schemaPath`."
                storage:
                  type: object
                  properties:
                    path:
                      type: string
                      description: Where the model is in the storage.
                    schemaPath:
                      type: string
                      description: Where the schema of the model's inputs and outputs is in the storage.
                    parameters:
                      type: object
                      additionalProperties:
                        type: string
                      description: Override those of the storage Secret's entry.
                    key:
                      type: string
                      description: The entry of the storage Secret that says how to reach the storage.
                    persistentVolumeClaim:
                      type: object
                      properties:
                        claimName:
                          type: string
                          description: The claim's name.
                        readOnly:
                          type: boolean
                          description: Whether it would be mounted read-only.
                      required:
                        - claimName
                      description: "Not supported: use the parameters `type: pvc` and `name`."
                    s3:
                      type: object
                      properties:
                        secretKey:
                          type: string
                          description: The entry of the storage Secret.
                        bucket:
                          type: string
                          description: The bucket, in place of that entry's.
                      required:
                        - secretKey
                      description: "Deprecated: use `key` and `parameters`."
                  description: Where the model is loaded from.
                gpu:
                  type: string
                  enum:
                    - required
                    - preferred
                  description: Has no effect, except that a change reloads the model.
                runtime:
                  type: object
                  properties:
                    name:
                      type: string
                      description: The name of a ServingRuntime or a ClusterServingRuntime.
                  required:
                    - name
                  description: The runtime to load it in. By default, any that selects the model type.
                protocolVersion:
                  type: string
                  description: The inference protocol that the runtime must speak, such as grpc-v2.
              required:
                - modelType
              description: The model to serve.
            status:
              type: object
              properties:
                available:
                  type: boolean
                  default: false
                  description: Whether the mesh takes inference requests for it.
                transitionStatus:
                  type: string
                  enum:
                    - UpToDate
                    - InProgress
                    - BlockedByFailedLoad
                    - InvalidSpec
                  default: UpToDate
                  description: How far the latest spec is from serving.
                activeModelState:
                  type: string
                  enum:
                    - ""
                    - Pending
                    - Standby
                    - Loading
                    - Loaded
                    - FailedToLoad
                  default: Pending
                  description: The state of the model that gets the requests.
                targetModelState:
                  type: string
                  enum:
                    - ""
                    - Pending
                    - Standby
                    - Loading
                    - Loaded
                    - FailedToLoad
                  default: ""
                  description: The state of the model that is to replace it, if there is one.
                totalCopies:
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  default: 0
                  description: The copies of both models in the mesh, failed ones included.
                failedCopies:
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  default: 0
                  description: The copies that could not be loaded.
                grpcEndpoint:
                  type: string
                  description: Where to send gRPC requests, inside the cluster.
                httpEndpoint:
                  type: string
                  description: Where to send REST requests. Empty while the REST proxy is off.
                lastFailureInfo:
                  type: object
                  properties:
                    reason:
                      type: string
                      enum:
                        - ModelLoadFailed
                        - RuntimeUnhealthy
                        - NoSupportingRuntime
                        - RuntimeNotRecognized
                        - InvalidPredictorSpec
                      description: The cause, for programs.
                    message:
                      type: string
                      description: The cause, for people.
                    location:
                      type: string
                      description: The mesh's name for the Pod in which the load failed.
                    time:
                      type: string
                      format: date-time
                      description: When it failed.
                    modelId:
                      type: string
                      description: The mesh's id of the model that failed.
                  description: Why the latest spec is not serving. It goes when the model loads.
              default:
                available: false
                transitionStatus: UpToDate
                activeModelState: Pending
                targetModelState: ""
                totalCopies: 0
                failedCopies: 0
              description: What the mesh says of the model.
          required:
            - spec
{{- end }}
{{- if not $.Values.skipCrds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: servingruntimes.serving.kserve.io
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: serving.kserve.io
  scope: Namespaced
  names:
    kind: ServingRuntime
    listKind: ServingRuntimeList
    plural: servingruntimes
    singular: servingruntime
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: boolean
          name: Disabled
          jsonPath: .spec.disabled
        - type: string
          name: ModelType
          jsonPath: .spec.supportedModelFormats[*].name
        - type: string
          name: Containers
          jsonPath: .spec.containers[*].name
        - type: date
          name: Age
          jsonPath: .metadata.creationTimestamp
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
                multiModel:
                  type: boolean
                  description: Only runtimes that set this are run by ModelMesh.
                disabled:
                  type: boolean
                  description: Removes the runtime's Deployment, and places no model in it.
                replicas:
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  description: From 0 to 65535, and not beside an autoscaler. By default `podsPerRuntime` of the config.
                supportedModelFormats:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The format, such as onnx or sklearn.
                      version:
                        type: string
                        description: The format's version, which is matched as text.
                      autoSelect:
                        type: boolean
                        description: Takes predictors of this format that name no runtime.
                    required:
                      - name
                    x-kubernetes-preserve-unknown-fields: true
                  description: The formats that it can load.
                protocolVersions:
                  type: array
                  items:
                    type: string
                  description: The inference protocols that it speaks, such as grpc-v2.
                grpcEndpoint:
                  type: string
                  description: "Where it loads and unloads models: `port:NUMBER` or `unix:PATH`."
                grpcDataEndpoint:
                  type: string
                  description: "Where it takes inference requests: `port:NUMBER` or `unix:PATH`."
                storageHelper:
                  type: object
                  properties:
                    disabled:
                      type: boolean
                      description: Leaves it out, for a server that fetches its own models.
                  description: The puller, a container that downloads models where there is no built-in adapter.
                builtInAdapter:
                  type: object
                  properties:
                    serverType:
                      type: string
                      description: One of the config's `builtInServerTypes`, and the server container's name.
                    runtimeManagementPort:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: The port at which the adapter reaches the server.
                    memBufferBytes:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: How much of the server's memory request is kept free of models.
                    modelLoadingTimeoutMillis:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: How long one model may take to load.
                    env:
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The variable's name.
                        required:
                          - name
                        x-kubernetes-preserve-unknown-fields: true
                      description: Environment variables that add to the adapter's, or replace them.
                  description: Adds a container that downloads models and loads them into a known model server.
                containers:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The container's name.
                      image:
                        type: string
                        description: Its image.
                      env:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              description: The variable's name.
                          required:
                            - name
                          x-kubernetes-preserve-unknown-fields: true
                        description: Its environment variables.
                      ports:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              description: Any name but grpc, http and prometheus.
                            containerPort:
                              type: integer
                              format: int64
                              minimum: -9007199254740991
                              maximum: 9007199254740991
                              description: Any port but 8080, 8085, 8089, 8090 and 11881 to 11899.
                          required:
                            - containerPort
                          x-kubernetes-preserve-unknown-fields: true
                        description: The ports that it listens on.
                      volumeMounts:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              description: The volume's name.
                            mountPath:
                              type: string
                              description: Where it is mounted.
                          required:
                            - name
                            - mountPath
                          x-kubernetes-preserve-unknown-fields: true
                        description: Its mounts. The models are added, at /models.
                    required:
                      - name
                    x-kubernetes-preserve-unknown-fields: true
                  description: The model server and its sidecars, as in a Pod.
                volumes:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The volume's name.
                    required:
                      - name
                    x-kubernetes-preserve-unknown-fields: true
                  description: Further volumes, as in a Pod.
                nodeSelector:
                  type: object
                  additionalProperties:
                    type: string
                  description: The labels that a node must have to run its Pods.
                affinity:
                  type: object
                  properties:
                    nodeAffinity:
                      type: object
                      properties:
                        preferredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            properties:
                              preference:
                                type: object
                                properties:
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
                                  matchFields:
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
                                x-kubernetes-map-type: atomic
                              weight:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                            required:
                              - preference
                              - weight
                        requiredDuringSchedulingIgnoredDuringExecution:
                          type: object
                          properties:
                            nodeSelectorTerms:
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
                                        operator:
                                          type: string
                                        values:
                                          type: array
                                          items:
                                            type: string
                                      required:
                                        - key
                                        - operator
                                  matchFields:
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
                                x-kubernetes-map-type: atomic
                          required:
                            - nodeSelectorTerms
                          x-kubernetes-map-type: atomic
                    podAffinity:
                      type: object
                      properties:
                        preferredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            properties:
                              podAffinityTerm:
                                type: object
                                properties:
                                  labelSelector:
                                    type: object
                                    properties:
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
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                    x-kubernetes-map-type: atomic
                                  matchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                  mismatchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                  namespaceSelector:
                                    type: object
                                    properties:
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
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                    x-kubernetes-map-type: atomic
                                  namespaces:
                                    type: array
                                    items:
                                      type: string
                                  topologyKey:
                                    type: string
                                required:
                                  - topologyKey
                              weight:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                            required:
                              - podAffinityTerm
                              - weight
                        requiredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            properties:
                              labelSelector:
                                type: object
                                properties:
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
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                x-kubernetes-map-type: atomic
                              matchLabelKeys:
                                type: array
                                items:
                                  type: string
                              mismatchLabelKeys:
                                type: array
                                items:
                                  type: string
                              namespaceSelector:
                                type: object
                                properties:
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
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                x-kubernetes-map-type: atomic
                              namespaces:
                                type: array
                                items:
                                  type: string
                              topologyKey:
                                type: string
                            required:
                              - topologyKey
                    podAntiAffinity:
                      type: object
                      properties:
                        preferredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            properties:
                              podAffinityTerm:
                                type: object
                                properties:
                                  labelSelector:
                                    type: object
                                    properties:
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
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                    x-kubernetes-map-type: atomic
                                  matchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                  mismatchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                  namespaceSelector:
                                    type: object
                                    properties:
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
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                    x-kubernetes-map-type: atomic
                                  namespaces:
                                    type: array
                                    items:
                                      type: string
                                  topologyKey:
                                    type: string
                                required:
                                  - topologyKey
                              weight:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                            required:
                              - podAffinityTerm
                              - weight
                        requiredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            properties:
                              labelSelector:
                                type: object
                                properties:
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
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                x-kubernetes-map-type: atomic
                              matchLabelKeys:
                                type: array
                                items:
                                  type: string
                              mismatchLabelKeys:
                                type: array
                                items:
                                  type: string
                              namespaceSelector:
                                type: object
                                properties:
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
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                x-kubernetes-map-type: atomic
                              namespaces:
                                type: array
                                items:
                                  type: string
                              topologyKey:
                                type: string
                            required:
                              - topologyKey
                  description: As in a Pod. Each node term also gets the architectures that the mesh runs on.
                tolerations:
                  type: array
                  items:
                    type: object
                    properties:
                      effect:
                        type: string
                      key:
                        type: string
                      operator:
                        type: string
                      tolerationSeconds:
                        type: integer
                        format: int64
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                      value:
                        type: string
                  description: As in a Pod.
                labels:
                  type: object
                  additionalProperties:
                    type: string
                  description: Labels for its Pods, over the config's `runtimePodLabels`.
                annotations:
                  type: object
                  additionalProperties:
                    type: string
                  description: Annotations for its Pods, over the config's `runtimePodAnnotations`.
                imagePullSecrets:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The Secret's name.
                  description: Pull secrets for its Pods, beside the config's.
              required:
                - containers
              x-kubernetes-preserve-unknown-fields: true
              description: A model server, and the models that it can load.
          required:
            - spec
{{- end }}
