{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "autoscaler.facts" $) }}
{{- if not $.Values.skipCrds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: variantautoscalings.llmd.ai
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: llmd.ai
  scope: Namespaced
  names:
    kind: VariantAutoscaling
    listKind: VariantAutoscalingList
    plural: variantautoscalings
    singular: variantautoscaling
    shortNames:
      - va
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: Target
          jsonPath: .spec.scaleTargetRef.name
        - type: string
          name: Model
          jsonPath: .spec.modelID
        - type: integer
          name: Min
          jsonPath: .spec.minReplicas
        - type: integer
          name: Max
          jsonPath: .spec.maxReplicas
        - type: string
          name: Optimized
          jsonPath: .status.desiredOptimizedAlloc.numReplicas
        - type: string
          name: MetricsReady
          jsonPath: .status.conditions[?(@.type=='MetricsAvailable')].status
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
                scaleTargetRef:
                  type: object
                  properties:
                    apiVersion:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                  required:
                    - kind
                    - name
                  description: The workload that serves this variant, in the same namespace.
                modelID:
                  type: string
                  minLength: 1
                  description: The model's name, as in the model_name label of the server's metrics.
                minReplicas:
                  type: integer
                  format: int32
                  minimum: 0
                  maximum: 2147483647
                  default: 1
                maxReplicas:
                  type: integer
                  format: int32
                  minimum: 1
                  maximum: 2147483647
                  description: If it is left out, growth stops at 2 and no running replica is cut.
                variantCost:
                  type: string
                  pattern: ^\d+(\.\d+)?$
                  default: "10.0"
                  description: The cost of one replica, compared among the model's variants.
              required:
                - scaleTargetRef
                - modelID
              x-kubernetes-validations:
                - rule: "!has(self.maxReplicas) || self.minReplicas <= self.maxReplicas"
                  message: minReplicas must not be above maxReplicas
            status:
              type: object
              properties:
                desiredOptimizedAlloc:
                  type: object
                  properties:
                    numReplicas:
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                      description: The decision. Absent until there is one.
                    accelerator:
                      type: string
                    lastRunTime:
                      type: string
                      format: date-time
                actuation:
                  type: object
                  properties:
                    applied:
                      type: boolean
                      description: The decision is published as wva_desired_replicas.
                  required:
                    - applied
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        maxLength: 316
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                        maxLength: 1024
                      message:
                        type: string
                        maxLength: 32768
                      lastTransitionTime:
                        type: string
                        format: date-time
                      observedGeneration:
                        type: integer
                        format: int64
                        minimum: 0
                        maximum: 9007199254740991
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
