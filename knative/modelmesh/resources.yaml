apiVersion: v1
kind: Namespace
metadata:
  name: modelmesh-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: modelmesh-bridge
  namespace: modelmesh-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.modelmesh-system.modelmesh-bridge
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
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
      - services
    verbs:
      - list
      - watch
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - mutatingwebhookconfigurations
    resourceNames:
      - ebbtide.modelmesh-system.modelmesh
    verbs:
      - get
      - patch
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingwebhookconfigurations
    resourceNames:
      - ebbtide.modelmesh-system.modelmesh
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
      - autoscaling
    resources:
      - horizontalpodautoscalers
    verbs:
      - list
      - watch
  - apiGroups:
      - discovery.k8s.io
    resources:
      - endpointslices
    verbs:
      - list
      - watch
  - apiGroups:
      - monitoring.coreos.com
    resources:
      - servicemonitors
    verbs:
      - list
      - watch
  - apiGroups:
      - serving.kserve.io
    resources:
      - clusterservingruntimes
    verbs:
      - list
      - watch
  - apiGroups:
      - serving.kserve.io
    resources:
      - inferenceservices
    verbs:
      - list
      - watch
  - apiGroups:
      - serving.kserve.io
    resources:
      - predictors
    verbs:
      - list
      - watch
  - apiGroups:
      - serving.kserve.io
    resources:
      - servingruntimes
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ebbtide.modelmesh-system.modelmesh-bridge
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ebbtide.modelmesh-system.modelmesh-bridge
subjects:
  - kind: ServiceAccount
    name: modelmesh-bridge
    namespace: modelmesh-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: modelmesh-bridge
  namespace: modelmesh-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - watch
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
      - modelmesh-webhook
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
      - modelmesh-controller-leader-lock
    verbs:
      - get
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: modelmesh-bridge
  namespace: modelmesh-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: modelmesh-bridge
subjects:
  - kind: ServiceAccount
    name: modelmesh-bridge
    namespace: modelmesh-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: modelmesh-functions
  namespace: modelmesh-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.modelmesh-system.modelmesh-functions
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
      - list
      - create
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
      - namespaces
    verbs:
      - get
      - list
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
      - create
      - patch
      - delete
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
      - create
      - patch
      - delete
  - apiGroups:
      - apps
    resources:
      - deployments/finalizers
    verbs:
      - update
  - apiGroups:
      - authentication.k8s.io
    resources:
      - tokenreviews
    verbs:
      - create
  - apiGroups:
      - autoscaling
    resources:
      - horizontalpodautoscalers
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - discovery.k8s.io
    resources:
      - endpointslices
    verbs:
      - get
      - list
  - apiGroups:
      - monitoring.coreos.com
    resources:
      - servicemonitors
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - serving.kserve.io
    resources:
      - clusterservingruntimes
    verbs:
      - get
      - list
  - apiGroups:
      - serving.kserve.io
    resources:
      - inferenceservices
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - serving.kserve.io
    resources:
      - inferenceservices/status
    verbs:
      - patch
  - apiGroups:
      - serving.kserve.io
    resources:
      - predictors
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - serving.kserve.io
    resources:
      - predictors/status
    verbs:
      - patch
  - apiGroups:
      - serving.kserve.io
    resources:
      - servingruntimes
    verbs:
      - get
      - list
  - apiGroups:
      - serving.kserve.io
    resources:
      - servingruntimes/finalizers
    verbs:
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ebbtide.modelmesh-system.modelmesh-functions
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ebbtide.modelmesh-system.modelmesh-functions
subjects:
  - kind: ServiceAccount
    name: modelmesh-functions
    namespace: modelmesh-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: modelmesh-functions
  namespace: modelmesh-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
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
  name: modelmesh-functions
  namespace: modelmesh-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: modelmesh-functions
subjects:
  - kind: ServiceAccount
    name: modelmesh-functions
    namespace: modelmesh-system
---
apiVersion: v1
kind: Secret
metadata:
  name: modelmesh-webhook
  namespace: modelmesh-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.modelmesh-system.modelmesh-metrics-reader
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: modelmesh-bridge
  namespace: modelmesh-system
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
    app.kubernetes.io/component: bridge
spec:
  podSelector:
    matchLabels:
      ebbtide.dev/installation: modelmesh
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
                  - modelmesh-system
                  - knative-eventing
        - namespaceSelector:
            matchLabels:
              ebbtide.dev/ingress: allowed
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: modelmesh-functions
  namespace: modelmesh-system
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
    app.kubernetes.io/component: functions
spec:
  podSelector:
    matchLabels:
      ebbtide.dev/installation: modelmesh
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
              ebbtide.dev/installation: modelmesh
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
  name: modelmesh-functions
  namespace: modelmesh-system
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
    app.kubernetes.io/component: functions
    networking.knative.dev/visibility: cluster-local
spec:
  template:
    metadata:
      labels:
        app.kubernetes.io/name: modelmesh
        app.kubernetes.io/instance: modelmesh
        ebbtide.dev/installation: modelmesh
        app.kubernetes.io/component: functions
    spec:
      timeoutSeconds: 150
      serviceAccountName: modelmesh-functions
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-modelmesh
          args:
            - serve
            - modelmesh
          env:
            - name: POD_NAMESPACE
              value: modelmesh-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768
            - name: BRIDGE_ACCOUNT
              value: modelmesh-system/modelmesh-bridge
          envFrom:
            - configMapRef:
                name: modelmesh-settings
                optional: true
            - secretRef:
                name: modelmesh-secret-settings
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
            name: modelmesh-files
            optional: true
        - name: secret-files
          secret:
            secretName: modelmesh-secret-files
            optional: true
---
apiVersion: v1
kind: Service
metadata:
  name: modelmesh-webhooks
  namespace: modelmesh-system
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
    app.kubernetes.io/component: webhooks
spec:
  selector:
    ebbtide.dev/installation: modelmesh
    app.kubernetes.io/component: webhooks
  ports:
    - name: http
      port: 80
      targetPort: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: modelmesh-webhooks
  namespace: modelmesh-system
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
    app.kubernetes.io/component: webhooks
spec:
  replicas: 2
  selector:
    matchLabels:
      ebbtide.dev/installation: modelmesh
      app.kubernetes.io/component: webhooks
  template:
    metadata:
      labels:
        app.kubernetes.io/name: modelmesh
        app.kubernetes.io/instance: modelmesh
        ebbtide.dev/installation: modelmesh
        app.kubernetes.io/component: webhooks
    spec:
      serviceAccountName: modelmesh-functions
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-modelmesh
          args:
            - serve
            - modelmesh
          env:
            - name: POD_NAMESPACE
              value: modelmesh-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768
            - name: BRIDGE_ACCOUNT
              value: modelmesh-system/modelmesh-bridge
          envFrom:
            - configMapRef:
                name: modelmesh-settings
                optional: true
            - secretRef:
                name: modelmesh-secret-settings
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
            name: modelmesh-files
            optional: true
        - name: secret-files
          secret:
            secretName: modelmesh-secret-files
            optional: true
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              ebbtide.dev/installation: modelmesh
              app.kubernetes.io/component: webhooks
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: modelmesh-webhooks
  namespace: modelmesh-system
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
    app.kubernetes.io/component: webhooks
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      ebbtide.dev/installation: modelmesh
      app.kubernetes.io/component: webhooks
---
apiVersion: v1
kind: Service
metadata:
  name: modelmesh-bridge
  namespace: modelmesh-system
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
    app.kubernetes.io/component: bridge
spec:
  selector:
    ebbtide.dev/installation: modelmesh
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
  name: modelmesh-peers
  namespace: modelmesh-system
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    ebbtide.dev/installation: modelmesh
    app.kubernetes.io/component: bridge
  ports:
    - name: tcp-events
      port: 8082
      targetPort: 8082
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: modelmesh-bridge
  namespace: modelmesh-system
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
    app.kubernetes.io/component: bridge
spec:
  replicas: 2
  selector:
    matchLabels:
      ebbtide.dev/installation: modelmesh
      app.kubernetes.io/component: bridge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: modelmesh
        app.kubernetes.io/instance: modelmesh
        ebbtide.dev/installation: modelmesh
        app.kubernetes.io/component: bridge
      annotations:
        traffic.sidecar.istio.io/excludeInboundPorts: 8443,9443
    spec:
      serviceAccountName: modelmesh-bridge
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-modelmesh
          args:
            - bridge
            - modelmesh
          env:
            - name: POD_NAMESPACE
              value: modelmesh-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768 --max-semi-space-size=4
            - name: TOKEN_FILE
              value: /var/run/secrets/ebbtide.dev/token
            - name: BRIDGE_ACCOUNT
              value: modelmesh-system/modelmesh-bridge
            - name: K_SINK
              value: http://modelmesh-functions.modelmesh-system.svc.cluster.local
            - name: ADMISSION_SINK
              value: http://modelmesh-webhooks.modelmesh-system.svc
            - name: LEADER_ELECT
              value: "true"
            - name: LEADER_ELECTION_ID
              value: modelmesh-controller-leader-lock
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
              value: modelmesh-system/modelmesh-functions
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          envFrom:
            - configMapRef:
                name: modelmesh-settings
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
                  audience: ebbtide.dev/modelmesh
                  expirationSeconds: 3600
                  path: token
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              ebbtide.dev/installation: modelmesh
              app.kubernetes.io/component: bridge
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: modelmesh-bridge
  namespace: modelmesh-system
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
    app.kubernetes.io/component: bridge
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      ebbtide.dev/installation: modelmesh
      app.kubernetes.io/component: bridge
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: modelmesh-sources
  namespace: modelmesh-system
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
    app.kubernetes.io/component: sources
spec:
  replicas: 1
  selector:
    matchLabels:
      ebbtide.dev/installation: modelmesh
      app.kubernetes.io/component: sources
  template:
    metadata:
      labels:
        app.kubernetes.io/name: modelmesh
        app.kubernetes.io/instance: modelmesh
        ebbtide.dev/installation: modelmesh
        app.kubernetes.io/component: sources
    spec:
      serviceAccountName: modelmesh-functions
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-modelmesh
          args:
            - sources
            - modelmesh
          env:
            - name: POD_NAMESPACE
              value: modelmesh-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768
            - name: TOKEN_FILE
              value: /var/run/secrets/ebbtide.dev/token
            - name: K_SINK
              value: http://modelmesh-bridge.modelmesh-system.svc
          envFrom:
            - configMapRef:
                name: modelmesh-settings
                optional: true
            - secretRef:
                name: modelmesh-secret-settings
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
            - name: files
              mountPath: /etc/ebbtide/files
              readOnly: true
            - name: secret-files
              mountPath: /etc/ebbtide/secret-files
              readOnly: true
      volumes:
        - name: token
          projected:
            sources:
              - serviceAccountToken:
                  audience: ebbtide.dev/modelmesh
                  expirationSeconds: 3600
                  path: token
        - name: files
          configMap:
            name: modelmesh-files
            optional: true
        - name: secret-files
          secret:
            secretName: modelmesh-secret-files
            optional: true
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: ebbtide.modelmesh-system.modelmesh
  annotations:
    admissions.enforcer/disabled: "true"
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: modelmesh
    ebbtide.dev/installation: modelmesh
webhooks:
  - name: check-runtime.modelmesh.ebbtide.dev
    clientConfig:
      service:
        namespace: modelmesh-system
        name: modelmesh-bridge
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 10
    rules:
      - apiGroups:
          - serving.kserve.io
        apiVersions:
          - v1alpha1
        resources:
          - servingruntimes
        operations:
          - CREATE
          - UPDATE
        scope: Namespaced
  - name: check-cluster-runtime.modelmesh.ebbtide.dev
    clientConfig:
      service:
        namespace: modelmesh-system
        name: modelmesh-bridge
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 10
    rules:
      - apiGroups:
          - serving.kserve.io
        apiVersions:
          - v1alpha1
        resources:
          - clusterservingruntimes
        operations:
          - CREATE
          - UPDATE
        scope: Cluster
