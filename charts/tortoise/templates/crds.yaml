{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "tortoise.facts" $) }}
{{- if not $.Values.skipCrds }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tortoises.autoscaling.mercari.com
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: autoscaling.mercari.com
  scope: Namespaced
  names:
    kind: Tortoise
    listKind: TortoiseList
    plural: tortoises
    singular: tortoise
  versions:
    - name: v1beta3
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: MODE
          jsonPath: .spec.updateMode
        - type: string
          name: PHASE
          jsonPath: .status.tortoisePhase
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
                targetRefs:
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
                      description: The Deployment to right-size, in the same namespace.
                    horizontalPodAutoscalerName:
                      type: string
                      description: An existing HPA to tune in place of a new one.
                  required:
                    - scaleTargetRef
                updateMode:
                  type: string
                  enum:
                    - "Off"
                    - Auto
                    - Emergency
                  description: Off, the default, only recommends. Auto applies. Emergency raises minReplicas to maxReplicas.
                deletionPolicy:
                  type: string
                  enum:
                    - DeleteAll
                    - NoDelete
                  description: Whether the HPA and VPA that were made for this Tortoise go with it. NoDelete by default.
                autoscalingPolicy:
                  type: array
                  items:
                    type: object
                    properties:
                      containerName:
                        type: string
                      policy:
                        type: object
                        additionalProperties:
                          type: string
                          enum:
                            - "Off"
                            - Horizontal
                            - Vertical
                    required:
                      - containerName
                  description: How the cpu and memory of each container are scaled. Inferred when empty.
                resourcePolicy:
                  type: array
                  items:
                    type: object
                    properties:
                      containerName:
                        type: string
                      minAllocatedResources:
                        type: object
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                          anyOf:
                            - type: integer
                            - type: string
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                      maxAllocatedResources:
                        type: object
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                          anyOf:
                            - type: integer
                            - type: string
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                    required:
                      - containerName
                  description: Bounds on the recommended requests.
                maxReplicas:
                  type: integer
                  format: int32
                  minimum: -2147483648
                  maximum: 2147483647
                  description: A cap on the HPA's maxReplicas.
                horizontalPodAutoscalerBehavior:
                  type: object
                  properties:
                    scaleUp:
                      type: object
                      properties:
                        policies:
                          type: array
                          items:
                            type: object
                            properties:
                              type:
                                type: string
                              value:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                              periodSeconds:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                            required:
                              - type
                              - value
                              - periodSeconds
                        selectPolicy:
                          type: string
                        stabilizationWindowSeconds:
                          type: integer
                          format: int32
                          minimum: -2147483648
                          maximum: 2147483647
                        tolerance:
                          x-kubernetes-int-or-string: true
                          anyOf:
                            - type: integer
                            - type: string
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                    scaleDown:
                      type: object
                      properties:
                        policies:
                          type: array
                          items:
                            type: object
                            properties:
                              type:
                                type: string
                              value:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                              periodSeconds:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                            required:
                              - type
                              - value
                              - periodSeconds
                        selectPolicy:
                          type: string
                        stabilizationWindowSeconds:
                          type: integer
                          format: int32
                          minimum: -2147483648
                          maximum: 2147483647
                        tolerance:
                          x-kubernetes-int-or-string: true
                          anyOf:
                            - type: integer
                            - type: string
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                  description: The HPA's spec.behavior.
              required:
                - targetRefs
            status:
              type: object
              properties:
                tortoisePhase:
                  type: string
                  description: Initializing, GatheringData, PartlyWorking, Working, Emergency or BackToNormal.
                autoscalingPolicy:
                  type: array
                  items:
                    type: object
                    properties:
                      containerName:
                        type: string
                      policy:
                        type: object
                        additionalProperties:
                          type: string
                          enum:
                            - "Off"
                            - Horizontal
                            - Vertical
                    required:
                      - containerName
                  description: The policy in force.
                containerResourcePhases:
                  type: array
                  items:
                    type: object
                    properties:
                      containerName:
                        type: string
                      resourcePhases:
                        type: object
                        additionalProperties:
                          type: object
                          properties:
                            phase:
                              type: string
                            lastTransitionTime:
                              type: string
                              format: date-time
                          required:
                            - phase
                    required:
                      - containerName
                      - resourcePhases
                targets:
                  type: object
                  properties:
                    horizontalPodAutoscaler:
                      type: string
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
                    verticalPodAutoscalers:
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                          role:
                            type: string
                            enum:
                              - Updater
                              - Monitor
                        required:
                          - name
                          - role
                  required:
                    - scaleTargetRef
                    - verticalPodAutoscalers
                conditions:
                  type: object
                  properties:
                    containerResourceRequests:
                      type: array
                      items:
                        type: object
                        properties:
                          containerName:
                            type: string
                          resource:
                            type: object
                            additionalProperties:
                              x-kubernetes-int-or-string: true
                              anyOf:
                                - type: integer
                                - type: string
                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                        required:
                          - containerName
                          - resource
                      description: The requests that new Pods receive.
                    containerRecommendationFromVPA:
                      type: array
                      items:
                        type: object
                        properties:
                          containerName:
                            type: string
                          recommendation:
                            type: object
                            additionalProperties:
                              type: object
                              properties:
                                quantity:
                                  x-kubernetes-int-or-string: true
                                  anyOf:
                                    - type: integer
                                    - type: string
                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                                updatedAt:
                                  type: string
                                  format: date-time
                          maxRecommendation:
                            type: object
                            additionalProperties:
                              type: object
                              properties:
                                quantity:
                                  x-kubernetes-int-or-string: true
                                  anyOf:
                                    - type: integer
                                    - type: string
                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                                updatedAt:
                                  type: string
                                  format: date-time
                        required:
                          - containerName
                          - recommendation
                          - maxRecommendation
                    tortoiseConditions:
                      type: array
                      items:
                        type: object
                        properties:
                          type:
                            type: string
                          status:
                            type: string
                          reason:
                            type: string
                          message:
                            type: string
                          lastUpdateTime:
                            type: string
                            format: date-time
                          lastTransitionTime:
                            type: string
                            format: date-time
                        required:
                          - type
                          - status
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - type
                recommendations:
                  type: object
                  properties:
                    horizontal:
                      type: object
                      properties:
                        targetUtilizations:
                          type: array
                          items:
                            type: object
                            properties:
                              containerName:
                                type: string
                              targetUtilization:
                                type: object
                                additionalProperties:
                                  type: integer
                                  format: int32
                                  minimum: -2147483648
                                  maximum: 2147483647
                            required:
                              - containerName
                              - targetUtilization
                        minReplicas:
                          type: array
                          items:
                            type: object
                            properties:
                              from:
                                type: integer
                                format: int64
                                minimum: -9007199254740991
                                maximum: 9007199254740991
                              to:
                                type: integer
                                format: int64
                                minimum: -9007199254740991
                                maximum: 9007199254740991
                              weekday:
                                type: string
                              timezone:
                                type: string
                              value:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                              updatedAt:
                                type: string
                                format: date-time
                            required:
                              - from
                              - to
                              - timezone
                              - value
                        maxReplicas:
                          type: array
                          items:
                            type: object
                            properties:
                              from:
                                type: integer
                                format: int64
                                minimum: -9007199254740991
                                maximum: 9007199254740991
                              to:
                                type: integer
                                format: int64
                                minimum: -9007199254740991
                                maximum: 9007199254740991
                              weekday:
                                type: string
                              timezone:
                                type: string
                              value:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                              updatedAt:
                                type: string
                                format: date-time
                            required:
                              - from
                              - to
                              - timezone
                              - value
                    vertical:
                      type: object
                      properties:
                        containerResourceRecommendation:
                          type: array
                          items:
                            type: object
                            properties:
                              containerName:
                                type: string
                              RecommendedResource:
                                type: object
                                additionalProperties:
                                  x-kubernetes-int-or-string: true
                                  anyOf:
                                    - type: integer
                                    - type: string
                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                            required:
                              - containerName
                              - RecommendedResource
{{- end }}
