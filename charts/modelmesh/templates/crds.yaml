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
                  description: Only runtimes that set this are run by ModelMesh
                disabled:
                  type: boolean
                replicas:
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  description: From 0 to 65535; by default podsPerRuntime of the config
                supportedModelFormats:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      version:
                        type: string
                      autoSelect:
                        type: boolean
                    required:
                      - name
                    x-kubernetes-preserve-unknown-fields: true
                protocolVersions:
                  type: array
                  items:
                    type: string
                grpcEndpoint:
                  type: string
                  description: "For model management: port:NUMBER or unix:PATH"
                grpcDataEndpoint:
                  type: string
                  description: "For inference: port:NUMBER or unix:PATH"
                storageHelper:
                  type: object
                  properties:
                    disabled:
                      type: boolean
                builtInAdapter:
                  type: object
                  properties:
                    serverType:
                      type: string
                    runtimeManagementPort:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    memBufferBytes:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    modelLoadingTimeoutMillis:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    env:
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                        required:
                          - name
                        x-kubernetes-preserve-unknown-fields: true
                containers:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      image:
                        type: string
                      env:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                          required:
                            - name
                          x-kubernetes-preserve-unknown-fields: true
                      ports:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            containerPort:
                              type: integer
                              format: int64
                              minimum: -9007199254740991
                              maximum: 9007199254740991
                          required:
                            - containerPort
                          x-kubernetes-preserve-unknown-fields: true
                      volumeMounts:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            mountPath:
                              type: string
                          required:
                            - name
                            - mountPath
                          x-kubernetes-preserve-unknown-fields: true
                    required:
                      - name
                    x-kubernetes-preserve-unknown-fields: true
                volumes:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                    required:
                      - name
                    x-kubernetes-preserve-unknown-fields: true
                nodeSelector:
                  type: object
                  additionalProperties:
                    type: string
                affinity:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                tolerations:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                labels:
                  type: object
                  additionalProperties:
                    type: string
                annotations:
                  type: object
                  additionalProperties:
                    type: string
                imagePullSecrets:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
              required:
                - containers
              x-kubernetes-preserve-unknown-fields: true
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
                modelType:
                  type: object
                  properties:
                    name:
                      type: string
                    version:
                      type: string
                  required:
                    - name
                path:
                  type: string
                  description: "Deprecated: use storage.path"
                schemaPath:
                  type: string
                  description: "Deprecated: use storage.schemaPath"
                storage:
                  type: object
                  properties:
                    path:
                      type: string
                      description: Where the model is in the storage
                    schemaPath:
                      type: string
                    parameters:
                      type: object
                      additionalProperties:
                        type: string
                      description: Override those of the storage Secret's entry
                    key:
                      type: string
                      description: The entry of the storage Secret
                    persistentVolumeClaim:
                      type: object
                      properties:
                        claimName:
                          type: string
                        readOnly:
                          type: boolean
                      required:
                        - claimName
                      description: "Not supported: use the parameters type: pvc and name"
                    s3:
                      type: object
                      properties:
                        secretKey:
                          type: string
                        bucket:
                          type: string
                      required:
                        - secretKey
                      description: "Deprecated: use key"
                gpu:
                  type: string
                  enum:
                    - required
                    - preferred
                runtime:
                  type: object
                  properties:
                    name:
                      type: string
                  required:
                    - name
                  description: By default, any runtime that selects the model type
                protocolVersion:
                  type: string
              required:
                - modelType
            status:
              type: object
              properties:
                available:
                  type: boolean
                  default: false
                transitionStatus:
                  type: string
                  enum:
                    - UpToDate
                    - InProgress
                    - BlockedByFailedLoad
                    - InvalidSpec
                  default: UpToDate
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
                totalCopies:
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  default: 0
                failedCopies:
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  default: 0
                grpcEndpoint:
                  type: string
                httpEndpoint:
                  type: string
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
                    message:
                      type: string
                    location:
                      type: string
                    time:
                      type: string
                      format: date-time
                    modelId:
                      type: string
              default:
                available: false
                transitionStatus: UpToDate
                activeModelState: Pending
                targetModelState: ""
                totalCopies: 0
                failedCopies: 0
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
                  description: Only runtimes that set this are run by ModelMesh
                disabled:
                  type: boolean
                replicas:
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  description: From 0 to 65535; by default podsPerRuntime of the config
                supportedModelFormats:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      version:
                        type: string
                      autoSelect:
                        type: boolean
                    required:
                      - name
                    x-kubernetes-preserve-unknown-fields: true
                protocolVersions:
                  type: array
                  items:
                    type: string
                grpcEndpoint:
                  type: string
                  description: "For model management: port:NUMBER or unix:PATH"
                grpcDataEndpoint:
                  type: string
                  description: "For inference: port:NUMBER or unix:PATH"
                storageHelper:
                  type: object
                  properties:
                    disabled:
                      type: boolean
                builtInAdapter:
                  type: object
                  properties:
                    serverType:
                      type: string
                    runtimeManagementPort:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    memBufferBytes:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    modelLoadingTimeoutMillis:
                      type: integer
                      format: int64
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    env:
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                        required:
                          - name
                        x-kubernetes-preserve-unknown-fields: true
                containers:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      image:
                        type: string
                      env:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                          required:
                            - name
                          x-kubernetes-preserve-unknown-fields: true
                      ports:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            containerPort:
                              type: integer
                              format: int64
                              minimum: -9007199254740991
                              maximum: 9007199254740991
                          required:
                            - containerPort
                          x-kubernetes-preserve-unknown-fields: true
                      volumeMounts:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            mountPath:
                              type: string
                          required:
                            - name
                            - mountPath
                          x-kubernetes-preserve-unknown-fields: true
                    required:
                      - name
                    x-kubernetes-preserve-unknown-fields: true
                volumes:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                    required:
                      - name
                    x-kubernetes-preserve-unknown-fields: true
                nodeSelector:
                  type: object
                  additionalProperties:
                    type: string
                affinity:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                tolerations:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                labels:
                  type: object
                  additionalProperties:
                    type: string
                annotations:
                  type: object
                  additionalProperties:
                    type: string
                imagePullSecrets:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
              required:
                - containers
              x-kubernetes-preserve-unknown-fields: true
          required:
            - spec
{{- end }}
