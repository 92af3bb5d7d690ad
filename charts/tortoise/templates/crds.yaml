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
                          description: Its API version, such as apps/v1.
                        kind:
                          type: string
                          description: Its kind. Only Deployment is supported.
                        name:
                          type: string
                          description: Its name.
                      required:
                        - kind
                        - name
                      description: The Deployment to right-size, in the same namespace.
                    horizontalPodAutoscalerName:
                      type: string
                      description: An existing HPA to tune in place of a new one.
                  required:
                    - scaleTargetRef
                  description: What it acts on.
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
                        description: The container's name.
                      policy:
                        type: object
                        additionalProperties:
                          type: string
                          enum:
                            - "Off"
                            - Horizontal
                            - Vertical
                        description: For cpu and memory, how it is scaled.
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
                        description: The container's name.
                      minAllocatedResources:
                        type: object
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                          anyOf:
                            - type: integer
                            - type: string
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                        description: The least that it requests, by resource.
                      maxAllocatedResources:
                        type: object
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                          anyOf:
                            - type: integer
                            - type: string
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                        description: The most that it requests, by resource.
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
                                description: "What `value` counts: Pods or Percent."
                              value:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                                description: The largest change in one period.
                              periodSeconds:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                                description: The period's length.
                            required:
                              - type
                              - value
                              - periodSeconds
                          description: Limits on how fast the replicas change.
                        selectPolicy:
                          type: string
                          description: Max takes the loosest limit and Min the tightest. Disabled allows no change.
                        stabilizationWindowSeconds:
                          type: integer
                          format: int32
                          minimum: -2147483648
                          maximum: 2147483647
                          description: How long the HPA's earlier results hold a change back.
                        tolerance:
                          x-kubernetes-int-or-string: true
                          anyOf:
                            - type: integer
                            - type: string
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                          description: How far a metric may be from its target with no change, as a ratio.
                      description: The rules for adding replicas.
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
                                description: "What `value` counts: Pods or Percent."
                              value:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                                description: The largest change in one period.
                              periodSeconds:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                                description: The period's length.
                            required:
                              - type
                              - value
                              - periodSeconds
                          description: Limits on how fast the replicas change.
                        selectPolicy:
                          type: string
                          description: Max takes the loosest limit and Min the tightest. Disabled allows no change.
                        stabilizationWindowSeconds:
                          type: integer
                          format: int32
                          minimum: -2147483648
                          maximum: 2147483647
                          description: How long the HPA's earlier results hold a change back.
                        tolerance:
                          x-kubernetes-int-or-string: true
                          anyOf:
                            - type: integer
                            - type: string
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                          description: How far a metric may be from its target with no change, as a ratio.
                      description: The rules for removing replicas.
                  description: The HPA's spec.behavior.
              required:
                - targetRefs
              description: The workload to right-size, and how.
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
                        description: The container's name.
                      policy:
                        type: object
                        additionalProperties:
                          type: string
                          enum:
                            - "Off"
                            - Horizontal
                            - Vertical
                        description: For cpu and memory, how it is scaled.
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
                        description: The container's name.
                      resourcePhases:
                        type: object
                        additionalProperties:
                          type: object
                          properties:
                            phase:
                              type: string
                              description: GatheringData, Working or Off.
                            lastTransitionTime:
                              type: string
                              format: date-time
                              description: When that phase began.
                          required:
                            - phase
                        description: The phases of its cpu and memory.
                    required:
                      - containerName
                      - resourcePhases
                  description: How far each container's resources are from having recommendations.
                targets:
                  type: object
                  properties:
                    horizontalPodAutoscaler:
                      type: string
                      description: The name of the HPA that it tunes.
                    scaleTargetRef:
                      type: object
                      properties:
                        apiVersion:
                          type: string
                          description: Its API version, such as apps/v1.
                        kind:
                          type: string
                          description: Its kind. Only Deployment is supported.
                        name:
                          type: string
                          description: Its name.
                      required:
                        - kind
                        - name
                      description: The workload.
                    verticalPodAutoscalers:
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The VPA's name.
                          role:
                            type: string
                            enum:
                              - Updater
                              - Monitor
                            description: A Monitor only recommends.
                        required:
                          - name
                          - role
                      description: The VPAs that it reads.
                  required:
                    - scaleTargetRef
                    - verticalPodAutoscalers
                  description: The objects that it works with.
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
                            description: The container's name.
                          resource:
                            type: object
                            additionalProperties:
                              x-kubernetes-int-or-string: true
                              anyOf:
                                - type: integer
                                - type: string
                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                            description: Its requests, by resource.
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
                            description: The container's name.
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
                                  description: The amount.
                                updatedAt:
                                  type: string
                                  format: date-time
                                  description: When it was recorded.
                            description: The VPA's target as last recorded, by resource.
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
                                  description: The amount.
                                updatedAt:
                                  type: string
                                  format: date-time
                                  description: When it was recorded.
                            description: The recent peak of that target, which the recommendations follow.
                        required:
                          - containerName
                          - recommendation
                          - maxRecommendation
                      description: What the VPA says that each container uses.
                    tortoiseConditions:
                      type: array
                      items:
                        type: object
                        properties:
                          type:
                            type: string
                            description: What it is about.
                          status:
                            type: string
                            description: "Whether it holds: True, False or Unknown."
                          reason:
                            type: string
                            description: The cause, for programs.
                          message:
                            type: string
                            description: The cause, for people.
                          lastUpdateTime:
                            type: string
                            format: date-time
                            description: When it was last written.
                          lastTransitionTime:
                            type: string
                            format: date-time
                            description: When it last changed.
                        required:
                          - type
                          - status
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - type
                      description: Its conditions, one of each type.
                  description: What it has observed and applied.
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
                                description: The container's name.
                              targetUtilization:
                                type: object
                                additionalProperties:
                                  type: integer
                                  format: int32
                                  minimum: -2147483648
                                  maximum: 2147483647
                                description: A percentage of the request, by resource.
                            required:
                              - containerName
                              - targetUtilization
                          description: The targets of the HPA's metrics.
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
                                description: The hour at which the slot starts.
                              to:
                                type: integer
                                format: int64
                                minimum: -9007199254740991
                                maximum: 9007199254740991
                                description: The hour at which it ends.
                              weekday:
                                type: string
                                description: Its day, such as Monday. Without one, every day.
                              timezone:
                                type: string
                                description: The time zone of its hours.
                              value:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                                description: The replicas for those hours. 0 until they have been observed.
                              updatedAt:
                                type: string
                                format: date-time
                                description: When the value was last recorded.
                            required:
                              - from
                              - to
                              - timezone
                              - value
                          description: The HPA's minReplicas, by time slot.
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
                                description: The hour at which the slot starts.
                              to:
                                type: integer
                                format: int64
                                minimum: -9007199254740991
                                maximum: 9007199254740991
                                description: The hour at which it ends.
                              weekday:
                                type: string
                                description: Its day, such as Monday. Without one, every day.
                              timezone:
                                type: string
                                description: The time zone of its hours.
                              value:
                                type: integer
                                format: int32
                                minimum: -2147483648
                                maximum: 2147483647
                                description: The replicas for those hours. 0 until they have been observed.
                              updatedAt:
                                type: string
                                format: date-time
                                description: When the value was last recorded.
                            required:
                              - from
                              - to
                              - timezone
                              - value
                          description: The HPA's maxReplicas, by time slot.
                      description: For the HPA.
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
                                description: The container's name.
                              RecommendedResource:
                                type: object
                                additionalProperties:
                                  x-kubernetes-int-or-string: true
                                  anyOf:
                                    - type: integer
                                    - type: string
                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                                description: Its requests, by resource.
                            required:
                              - containerName
                              - RecommendedResource
                          description: Each container's recommended requests.
                      description: For the Pods.
                  description: What it recommends, whether or not that is applied.
              description: What it has learned and done.
{{- end }}
