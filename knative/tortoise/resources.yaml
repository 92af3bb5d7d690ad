apiVersion: v1
kind: Namespace
metadata:
  name: tortoise-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tortoise-bridge
  namespace: tortoise-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.tortoise-system.tortoise-bridge
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
rules:
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - mutatingwebhookconfigurations
    resourceNames:
      - ebbtide.tortoise-system.tortoise
    verbs:
      - get
      - patch
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingwebhookconfigurations
    resourceNames:
      - ebbtide.tortoise-system.tortoise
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
      - autoscaling.k8s.io
    resources:
      - verticalpodautoscalers
    verbs:
      - list
      - watch
  - apiGroups:
      - autoscaling.mercari.com
    resources:
      - tortoises
    verbs:
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ebbtide.tortoise-system.tortoise-bridge
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ebbtide.tortoise-system.tortoise-bridge
subjects:
  - kind: ServiceAccount
    name: tortoise-bridge
    namespace: tortoise-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tortoise-bridge
  namespace: tortoise-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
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
      - tortoise-webhook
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
      - 76c4d78a.mercari.com
    verbs:
      - get
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tortoise-bridge
  namespace: tortoise-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tortoise-bridge
subjects:
  - kind: ServiceAccount
    name: tortoise-bridge
    namespace: tortoise-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tortoise-functions
  namespace: tortoise-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.tortoise-system.tortoise-functions
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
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
      - limitranges
    verbs:
      - get
      - list
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - create
  - apiGroups:
      - ""
    resources:
      - resourcequotas
    verbs:
      - get
      - list
  - apiGroups:
      - analysis.scaleops.sh
    resources:
      - automatednamespaces
    verbs:
      - get
      - list
  - apiGroups:
      - analysis.scaleops.sh
    resources:
      - recommendations
    verbs:
      - get
      - list
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - apps
    resources:
      - replicasets
    verbs:
      - get
      - list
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
      - autoscaling.k8s.io
    resources:
      - verticalpodautoscalers
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - autoscaling.mercari.com
    resources:
      - tortoises
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - autoscaling.mercari.com
    resources:
      - tortoises/status
    verbs:
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ebbtide.tortoise-system.tortoise-functions
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ebbtide.tortoise-system.tortoise-functions
subjects:
  - kind: ServiceAccount
    name: tortoise-functions
    namespace: tortoise-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tortoise-functions
  namespace: tortoise-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
rules:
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
  name: tortoise-functions
  namespace: tortoise-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tortoise-functions
subjects:
  - kind: ServiceAccount
    name: tortoise-functions
    namespace: tortoise-system
---
apiVersion: v1
kind: Secret
metadata:
  name: tortoise-webhook
  namespace: tortoise-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.tortoise-system.tortoise-metrics-reader
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tortoise-bridge
  namespace: tortoise-system
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
    app.kubernetes.io/component: bridge
spec:
  podSelector:
    matchLabels:
      ebbtide.dev/installation: tortoise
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
                  - tortoise-system
                  - knative-eventing
        - namespaceSelector:
            matchLabels:
              ebbtide.dev/ingress: allowed
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tortoise-functions
  namespace: tortoise-system
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
    app.kubernetes.io/component: functions
spec:
  podSelector:
    matchLabels:
      ebbtide.dev/installation: tortoise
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
              ebbtide.dev/installation: tortoise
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
  name: tortoise-functions
  namespace: tortoise-system
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
    app.kubernetes.io/component: functions
    networking.knative.dev/visibility: cluster-local
spec:
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tortoise
        app.kubernetes.io/instance: tortoise
        ebbtide.dev/installation: tortoise
        app.kubernetes.io/component: functions
    spec:
      timeoutSeconds: 60
      serviceAccountName: tortoise-functions
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-tortoise
          args:
            - serve
            - tortoise
          env:
            - name: POD_NAMESPACE
              value: tortoise-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768
            - name: BRIDGE_ACCOUNT
              value: tortoise-system/tortoise-bridge
          envFrom:
            - configMapRef:
                name: tortoise-settings
                optional: true
            - secretRef:
                name: tortoise-secret-settings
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
            name: tortoise-files
            optional: true
        - name: secret-files
          secret:
            secretName: tortoise-secret-files
            optional: true
---
apiVersion: v1
kind: Service
metadata:
  name: tortoise-webhooks
  namespace: tortoise-system
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
    app.kubernetes.io/component: webhooks
spec:
  selector:
    ebbtide.dev/installation: tortoise
    app.kubernetes.io/component: webhooks
  ports:
    - name: http
      port: 80
      targetPort: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tortoise-webhooks
  namespace: tortoise-system
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
    app.kubernetes.io/component: webhooks
spec:
  replicas: 2
  selector:
    matchLabels:
      ebbtide.dev/installation: tortoise
      app.kubernetes.io/component: webhooks
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tortoise
        app.kubernetes.io/instance: tortoise
        ebbtide.dev/installation: tortoise
        app.kubernetes.io/component: webhooks
    spec:
      serviceAccountName: tortoise-functions
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-tortoise
          args:
            - serve
            - tortoise
          env:
            - name: POD_NAMESPACE
              value: tortoise-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768
            - name: BRIDGE_ACCOUNT
              value: tortoise-system/tortoise-bridge
          envFrom:
            - configMapRef:
                name: tortoise-settings
                optional: true
            - secretRef:
                name: tortoise-secret-settings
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
            name: tortoise-files
            optional: true
        - name: secret-files
          secret:
            secretName: tortoise-secret-files
            optional: true
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              ebbtide.dev/installation: tortoise
              app.kubernetes.io/component: webhooks
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tortoise-webhooks
  namespace: tortoise-system
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
    app.kubernetes.io/component: webhooks
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      ebbtide.dev/installation: tortoise
      app.kubernetes.io/component: webhooks
---
apiVersion: v1
kind: Service
metadata:
  name: tortoise-bridge
  namespace: tortoise-system
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
    app.kubernetes.io/component: bridge
spec:
  selector:
    ebbtide.dev/installation: tortoise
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
  name: tortoise-peers
  namespace: tortoise-system
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    ebbtide.dev/installation: tortoise
    app.kubernetes.io/component: bridge
  ports:
    - name: tcp-events
      port: 8082
      targetPort: 8082
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tortoise-bridge
  namespace: tortoise-system
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
    app.kubernetes.io/component: bridge
spec:
  replicas: 2
  selector:
    matchLabels:
      ebbtide.dev/installation: tortoise
      app.kubernetes.io/component: bridge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tortoise
        app.kubernetes.io/instance: tortoise
        ebbtide.dev/installation: tortoise
        app.kubernetes.io/component: bridge
      annotations:
        traffic.sidecar.istio.io/excludeInboundPorts: 8443,9443
    spec:
      serviceAccountName: tortoise-bridge
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-tortoise
          args:
            - bridge
            - tortoise
          env:
            - name: POD_NAMESPACE
              value: tortoise-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768 --max-semi-space-size=4
            - name: TOKEN_FILE
              value: /var/run/secrets/ebbtide.dev/token
            - name: BRIDGE_ACCOUNT
              value: tortoise-system/tortoise-bridge
            - name: K_SINK
              value: http://tortoise-functions.tortoise-system.svc.cluster.local
            - name: ADMISSION_SINK
              value: http://tortoise-webhooks.tortoise-system.svc
            - name: LEADER_ELECT
              value: "true"
            - name: LEADER_ELECTION_ID
              value: 76c4d78a.mercari.com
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
              value: tortoise-system/tortoise-functions
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          envFrom:
            - configMapRef:
                name: tortoise-settings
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
                  audience: ebbtide.dev/tortoise
                  expirationSeconds: 3600
                  path: token
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              ebbtide.dev/installation: tortoise
              app.kubernetes.io/component: bridge
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tortoise-bridge
  namespace: tortoise-system
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
    app.kubernetes.io/component: bridge
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      ebbtide.dev/installation: tortoise
      app.kubernetes.io/component: bridge
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: ebbtide.tortoise-system.tortoise
  annotations:
    admissions.enforcer/disabled: "true"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
webhooks:
  - name: validate-tortoise.tortoise.ebbtide.dev
    clientConfig:
      service:
        namespace: tortoise-system
        name: tortoise-bridge
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 10
    rules:
      - apiGroups:
          - autoscaling.mercari.com
        apiVersions:
          - v1beta3
        resources:
          - tortoises
        operations:
          - CREATE
          - UPDATE
        scope: Namespaced
  - name: validate-hpa.tortoise.ebbtide.dev
    clientConfig:
      service:
        namespace: tortoise-system
        name: tortoise-bridge
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 10
    rules:
      - apiGroups:
          - autoscaling
        apiVersions:
          - v2
        resources:
          - horizontalpodautoscalers
        operations:
          - DELETE
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - tortoise-system
            - kube-system
            - kube-node-lease
            - knative-serving
            - knative-eventing
            - kourier-system
            - aks-command
            - aks-istio-system
            - app-routing-system
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: ebbtide.tortoise-system.tortoise
  annotations:
    admissions.enforcer/disabled: "true"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: tortoise
    ebbtide.dev/installation: tortoise
webhooks:
  - name: mutate-tortoise.tortoise.ebbtide.dev
    clientConfig:
      service:
        namespace: tortoise-system
        name: tortoise-bridge
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 10
    rules:
      - apiGroups:
          - autoscaling.mercari.com
        apiVersions:
          - v1beta3
        resources:
          - tortoises
        operations:
          - CREATE
          - UPDATE
        scope: Namespaced
  - name: mutate-hpa.tortoise.ebbtide.dev
    clientConfig:
      service:
        namespace: tortoise-system
        name: tortoise-bridge
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 10
    rules:
      - apiGroups:
          - autoscaling
        apiVersions:
          - v2
        resources:
          - horizontalpodautoscalers
        operations:
          - CREATE
          - UPDATE
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - tortoise-system
            - kube-system
            - kube-node-lease
            - knative-serving
            - knative-eventing
            - kourier-system
            - aks-command
            - aks-istio-system
            - app-routing-system
  - name: mutate-pod.tortoise.ebbtide.dev
    clientConfig:
      service:
        namespace: tortoise-system
        name: tortoise-bridge
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
    failurePolicy: Ignore
    timeoutSeconds: 10
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - pods
        operations:
          - CREATE
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - tortoise-system
            - kube-system
            - kube-node-lease
            - knative-serving
            - knative-eventing
            - kourier-system
            - aks-command
            - aks-istio-system
            - app-routing-system
