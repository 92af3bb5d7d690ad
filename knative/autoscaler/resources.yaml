apiVersion: v1
kind: Namespace
metadata:
  name: workload-variant-autoscaler-system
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
  name: modelautoscalers.autoscaling.ebbtide.dev
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: autoscaling.ebbtide.dev
  scope: Namespaced
  names:
    kind: ModelAutoscaler
    listKind: ModelAutoscalerList
    plural: modelautoscalers
    singular: modelautoscaler
    shortNames:
      - mas
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: Mode
          jsonPath: .status.mode
        - type: string
          name: Ready
          jsonPath: .status.conditions[?(@.type=='Ready')].status
        - type: integer
          name: Replicas
          jsonPath: .status.replicas
        - type: integer
          name: Desired
          jsonPath: .status.desiredReplicas
        - type: number
          name: Attainment
          jsonPath: .status.attainment
        - type: number
          name: Cost/hour
          jsonPath: .status.costPerHour
        - type: string
          name: Reason
          jsonPath: .status.reason
        - type: date
          name: Age
          jsonPath: .metadata.creationTimestamp
        - type: string
          name: Message
          jsonPath: .status.message
          priority: 1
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
                objective:
                  type: object
                  properties:
                    timeToFirstToken:
                      type: string
                      maxLength: 32
                      description: The longest that a request should wait for its first token.
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1ms') && duration(self) <= duration('1h')
                          message: must be a duration from 1ms to 1h, such as 2s
                    timeBetweenTokens:
                      type: string
                      maxLength: 32
                      description: The longest mean time between a request's tokens.
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1ms') && duration(self) <= duration('1m')
                          message: must be a duration from 1ms to 1m, such as 50ms
                    attainment:
                      type: number
                      default: 0.95
                      description: The share of requests that are to meet these times.
                      x-kubernetes-validations:
                        - rule: self > 0.0 && self < 1.0
                          message: must be a share above 0 and below 1, such as 0.95
                  required:
                    - timeToFirstToken
                  description: What the model is scaled to meet, at the least cost.
                variants:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: The workload, in the same namespace.
                        x-kubernetes-validations:
                          - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                            message: must be the name of a workload in this namespace
                      kind:
                        type: string
                        maxLength: 63
                        default: Deployment
                        description: Deployment, StatefulSet, LeaderWorkerSet, or a kind in SCALE_TARGET_KINDS.
                        x-kubernetes-validations:
                          - rule: self.matches('^[A-Z][A-Za-z0-9]*$')
                            message: must be a kind, such as Deployment or StatefulSet
                      minReplicas:
                        type: integer
                        format: int64
                        minimum: 0
                        maximum: 10000
                        default: 0
                        description: Without scaleToZero, the model keeps one replica of each role anyway.
                      maxReplicas:
                        type: integer
                        format: int64
                        minimum: 1
                        maximum: 10000
                        description: The most replicas that it may have.
                      cost:
                        type: number
                        minimum: 0
                        maximum: 1000000000
                        description: Of one replica for an hour, in any currency. By default its number of GPUs.
                      role:
                        type: string
                        enum:
                          - prefill
                          - decode
                          - both
                        description: Each role is sized by its own load. By default the Pod label llm-d.ai/role, or both.
                      startupTime:
                        type: string
                        maxLength: 32
                        description: How long a new replica takes to be ready. Starts are also timed.
                        x-kubernetes-validations:
                          - rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1s') && duration(self) <= duration('1h')
                            message: must be a duration from 1s to 1h, such as 5m
                      pin:
                        type: object
                        properties:
                          replicas:
                            type: integer
                            format: int64
                            minimum: 0
                            maximum: 10000
                            description: It wins over the bounds and the schedules.
                          until:
                            type: string
                            format: date-time
                            pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|([+-](?:[01]\d|2[0-3]):[0-5]\d)))$
                            description: When the pin ends. By default never.
                        required:
                          - replicas
                        description: Holds this variant at one size. The others make up for it.
                    required:
                      - name
                      - maxReplicas
                    x-kubernetes-validations:
                      - rule: self.minReplicas <= self.maxReplicas
                        message: minReplicas must not be above maxReplicas
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  minItems: 1
                  maxItems: 16
                  description: The workloads that serve the model and share its requests.
                mode:
                  type: string
                  enum:
                    - Active
                    - Shadow
                    - Paused
                  default: Active
                  description: Shadow decides and changes nothing. Paused keeps every workload as it is.
                actuation:
                  type: string
                  enum:
                    - Direct
                    - GaugesOnly
                  default: Direct
                  description: GaugesOnly writes to no workload, and leaves wva_desired_replicas to an HPA or KEDA.
                scaleToZero:
                  type: object
                  properties:
                    after:
                      type: string
                      maxLength: 32
                      default: 10m
                      description: How long the model must have had no request.
                      x-kubernetes-validations:
                        - rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('1s') && duration(self) <= duration('24h')
                          message: must be a duration from 1s to 24h, such as 10m
                  description: Lets an idle model go to zero replicas.
                scaleDownDelay:
                  type: string
                  maxLength: 32
                  description: "How long demand must stay low before replicas go: 4m, or 30s under GaugesOnly."
                  x-kubernetes-validations:
                    - rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$') && duration(self) >= duration('0s') && duration(self) <= duration('1h')
                      message: must be a duration from 0s to 1h, such as 4m
                schedules:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 63
                        description: Shown in the reasons.
                      timeZone:
                        type: string
                        maxLength: 64
                        description: An IANA time zone. Its daylight saving time is followed.
                        x-kubernetes-validations:
                          - rule: self.matches('^[A-Z]') && self != 'Local' && timestamp('2030-01-01T00:00:00Z').getHours(self) >= 0
                            message: must be a time zone, such as Europe/Paris or UTC
                      days:
                        type: array
                        items:
                          type: string
                          enum:
                            - Mon
                            - Tue
                            - Wed
                            - Thu
                            - Fri
                            - Sat
                            - Sun
                        description: The days on which it starts. By default all.
                        minItems: 1
                        maxItems: 7
                      start:
                        type: string
                        maxLength: 16
                        description: The replicas are ready by this time of day.
                        x-kubernetes-validations:
                          - rule: self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                            message: must be a time of day, such as "08:30"
                      end:
                        type: string
                        maxLength: 16
                        description: If it is before start, it is on the next day.
                        x-kubernetes-validations:
                          - rule: self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                            message: must be a time of day, such as "08:30"
                      variants:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              minLength: 1
                              maxLength: 253
                              description: One of spec.variants.
                            minReplicas:
                              type: integer
                              format: int64
                              minimum: 0
                              maximum: 10000
                              description: In place of the variant's own.
                            maxReplicas:
                              type: integer
                              format: int64
                              minimum: 0
                              maximum: 10000
                              description: In place of the variant's own. 0 turns it off.
                          required:
                            - name
                          x-kubernetes-validations:
                            - rule: has(self.minReplicas) || has(self.maxReplicas)
                              message: give minReplicas, maxReplicas or both
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys:
                          - name
                        minItems: 1
                        maxItems: 16
                        description: The bounds that hold meanwhile.
                    required:
                      - name
                      - timeZone
                      - start
                      - end
                      - variants
                    x-kubernetes-validations:
                      - rule: self.start != self.end
                        message: 'start and end must differ: a whole day is "00:00" to "24:00"'
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  description: Other bounds for times of the week. Where several hold, the highest of each bound wins.
                  maxItems: 16
                maxGPUs:
                  type: integer
                  format: int32
                  minimum: 1
                  maximum: 2147483647
                  description: The most GPUs for all variants together. Only minimums and pins go past it.
                priority:
                  type: integer
                  format: int64
                  minimum: 1
                  maximum: 1000
                  default: 1
                  description: Multiplies the model's claim on the free GPUs, where LIMIT_TO_FREE_GPUS shares those.
                modelName:
                  type: string
                  minLength: 1
                  maxLength: 512
                  description: The name that clients ask for. Only for a model that has never run, in an InferencePool with others.
              required:
                - objective
                - variants
              x-kubernetes-validations:
                - rule: self.variants.all(v, has(v.cost)) || self.variants.all(v, !has(v.cost))
                  message: give every variant a cost or none, as they are compared
                  fieldPath: .variants
                - rule: "!has(self.scaleToZero) || self.variants.all(v, v.minReplicas == 0)"
                  message: scaleToZero needs minReplicas 0 on every variant. A schedule can set a minimum for busy hours
                  fieldPath: .scaleToZero
                - rule: "!has(self.schedules) || self.schedules.all(s, s.variants.all(o, self.variants.exists(v, v.name == o.name)))"
                  message: a schedule names a variant that is not in spec.variants
                  fieldPath: .schedules
                - rule: "!has(self.schedules) || self.schedules.all(s, s.variants.all(o, self.variants.all(v, v.name != o.name || (has(o.minReplicas) ? o.minReplicas : v.minReplicas) <= (has(o.maxReplicas) ? o.maxReplicas : v.maxReplicas))))"
                  message: "a schedule puts a variant's minReplicas above its maxReplicas: give both in the schedule"
                  fieldPath: .schedules
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  format: int64
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  description: The generation of the spec that the last decision was for.
                mode:
                  type: string
                  enum:
                    - Active
                    - Shadow
                    - Paused
                  description: The mode in force. It is Shadow while something else scales every workload.
                replicas:
                  type: integer
                  format: int32
                  minimum: 0
                  maximum: 2147483647
                  description: Over all variants, as are the next two.
                readyReplicas:
                  type: integer
                  format: int32
                  minimum: 0
                  maximum: 2147483647
                  description: Of those, the ones that serve.
                desiredReplicas:
                  type: integer
                  format: int32
                  minimum: 0
                  maximum: 2147483647
                  description: The decision.
                attainment:
                  type: number
                  description: The share of requests that met the objective, over about the last hour.
                costPerHour:
                  type: number
                  description: Of the replicas that run or are loading.
                reason:
                  type: string
                  description: Why the model has this size, or is not ready.
                message:
                  type: string
                  description: The same for people.
                modelNames:
                  type: array
                  items:
                    type: string
                  description: The names under which its Pods were last seen to serve.
                lastUpdateTime:
                  type: string
                  format: date-time
                  description: When a cycle last wrote this status.
                variants:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      replicas:
                        type: integer
                        format: int32
                        minimum: 0
                        maximum: 2147483647
                        description: In the workload's spec.
                      readyReplicas:
                        type: integer
                        format: int32
                        minimum: 0
                        maximum: 2147483647
                        description: Of those, the ones that serve.
                      desiredReplicas:
                        type: integer
                        format: int32
                        minimum: 0
                        maximum: 2147483647
                        description: The decision.
                      reason:
                        type: string
                        description: Why, as a word for programs.
                      message:
                        type: string
                        description: Why, for people.
                      hold:
                        type: string
                        description: What keeps it from the size that the demand calls for, if anything does.
                      scaledBy:
                        type: string
                        description: What else scales the workload, which is left to that.
                      startupTime:
                        type: string
                        description: How long its starts have taken.
                      starting:
                        type: object
                        properties:
                          since:
                            type: string
                            format: date-time
                          replicas:
                            type: integer
                            format: int32
                            minimum: 0
                            maximum: 2147483647
                        required:
                          - since
                          - replicas
                        description: The start that is being timed.
                      decidedAtGeneration:
                        type: integer
                        format: int64
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        description: The workload's generation, while the decision is not applied.
                      overwrites:
                        type: object
                        properties:
                          count:
                            type: integer
                            format: int32
                            minimum: 0
                            maximum: 2147483647
                          lastTime:
                            type: string
                            format: date-time
                        required:
                          - count
                          - lastTime
                        description: Recent changes of its replicas by others.
                    required:
                      - name
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  description: In the order of the spec.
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
          required:
            - spec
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
          required:
            - spec
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: autoscaler-bridge
  namespace: workload-variant-autoscaler-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.workload-variant-autoscaler-system.autoscaler-bridge
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
rules:
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - statefulsets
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
      - autoscaling.ebbtide.dev
    resources:
      - modelautoscalers
    verbs:
      - list
      - watch
  - apiGroups:
      - keda.sh
    resources:
      - scaledobjects
    verbs:
      - list
      - watch
  - apiGroups:
      - leaderworkerset.x-k8s.io
    resources:
      - leaderworkersets
    verbs:
      - list
      - watch
  - apiGroups:
      - llmd.ai
    resources:
      - variantautoscalings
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ebbtide.workload-variant-autoscaler-system.autoscaler-bridge
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ebbtide.workload-variant-autoscaler-system.autoscaler-bridge
subjects:
  - kind: ServiceAccount
    name: autoscaler-bridge
    namespace: workload-variant-autoscaler-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: autoscaler-bridge
  namespace: workload-variant-autoscaler-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
      - list
      - watch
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
      - 72dd1cf1.llm-d.ai
    verbs:
      - get
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: autoscaler-bridge
  namespace: workload-variant-autoscaler-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: autoscaler-bridge
subjects:
  - kind: ServiceAccount
    name: autoscaler-bridge
    namespace: workload-variant-autoscaler-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: autoscaler-functions
  namespace: workload-variant-autoscaler-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.workload-variant-autoscaler-system.autoscaler-functions
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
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
      - nodes
    verbs:
      - get
      - list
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
      - resourcequotas
    verbs:
      - get
      - list
  - apiGroups:
      - ""
    resources:
      - services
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
  - apiGroups:
      - apps
    resources:
      - deployments/scale
    verbs:
      - get
      - patch
  - apiGroups:
      - apps
    resources:
      - replicasets
    verbs:
      - get
      - list
  - apiGroups:
      - apps
    resources:
      - statefulsets
    verbs:
      - get
      - list
  - apiGroups:
      - apps
    resources:
      - statefulsets/scale
    verbs:
      - get
      - patch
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
  - apiGroups:
      - autoscaling.ebbtide.dev
    resources:
      - modelautoscalers
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - autoscaling.ebbtide.dev
    resources:
      - modelautoscalers/status
    verbs:
      - patch
  - apiGroups:
      - inference.networking.k8s.io
    resources:
      - inferencepools
    verbs:
      - get
      - list
  - apiGroups:
      - inference.networking.x-k8s.io
    resources:
      - inferencepools
    verbs:
      - get
      - list
  - apiGroups:
      - keda.sh
    resources:
      - scaledobjects
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - leaderworkerset.x-k8s.io
    resources:
      - leaderworkersets
    verbs:
      - get
      - list
  - apiGroups:
      - leaderworkerset.x-k8s.io
    resources:
      - leaderworkersets/scale
    verbs:
      - get
      - patch
  - apiGroups:
      - llmd.ai
    resources:
      - variantautoscalings
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - llmd.ai
    resources:
      - variantautoscalings/status
    verbs:
      - patch
  - apiGroups:
      - monitoring.coreos.com
    resources:
      - servicemonitors
    verbs:
      - get
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ebbtide.workload-variant-autoscaler-system.autoscaler-functions
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: ebbtide.workload-variant-autoscaler-system.autoscaler-functions
subjects:
  - kind: ServiceAccount
    name: autoscaler-functions
    namespace: workload-variant-autoscaler-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: autoscaler-functions
  namespace: workload-variant-autoscaler-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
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
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - get
      - create
      - patch
      - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: autoscaler-functions
  namespace: workload-variant-autoscaler-system
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: autoscaler-functions
subjects:
  - kind: ServiceAccount
    name: autoscaler-functions
    namespace: workload-variant-autoscaler-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebbtide.workload-variant-autoscaler-system.autoscaler-metrics-reader
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: autoscaler-bridge
  namespace: workload-variant-autoscaler-system
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
    app.kubernetes.io/component: bridge
spec:
  podSelector:
    matchLabels:
      ebbtide.dev/installation: autoscaler
      app.kubernetes.io/component: bridge
  policyTypes:
    - Ingress
  ingress:
    - ports:
        - port: 8081
          protocol: TCP
        - port: 8443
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
                  - workload-variant-autoscaler-system
                  - knative-eventing
        - namespaceSelector:
            matchLabels:
              ebbtide.dev/ingress: allowed
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: autoscaler-functions
  namespace: workload-variant-autoscaler-system
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
    app.kubernetes.io/component: functions
spec:
  podSelector:
    matchLabels:
      ebbtide.dev/installation: autoscaler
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
              ebbtide.dev/installation: autoscaler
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
  name: autoscaler-functions
  namespace: workload-variant-autoscaler-system
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
    app.kubernetes.io/component: functions
    networking.knative.dev/visibility: cluster-local
spec:
  template:
    metadata:
      labels:
        app.kubernetes.io/name: autoscaler
        app.kubernetes.io/instance: autoscaler
        ebbtide.dev/installation: autoscaler
        app.kubernetes.io/component: functions
    spec:
      timeoutSeconds: 150
      serviceAccountName: autoscaler-functions
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-autoscaler
          args:
            - serve
            - autoscaler
          env:
            - name: POD_NAMESPACE
              value: workload-variant-autoscaler-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768
            - name: TOKEN_FILE
              value: /var/run/secrets/ebbtide.dev/token
            - name: BRIDGE_ACCOUNT
              value: workload-variant-autoscaler-system/autoscaler-bridge
            - name: BRIDGE_URL
              value: http://autoscaler-bridge.workload-variant-autoscaler-system.svc
          envFrom:
            - configMapRef:
                name: autoscaler-settings
                optional: true
            - secretRef:
                name: autoscaler-secret-settings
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
          ports:
            - containerPort: 8080
          readinessProbe:
            httpGet:
              path: /readyz
      volumes:
        - name: token
          projected:
            sources:
              - serviceAccountToken:
                  audience: ebbtide.dev/autoscaler
                  expirationSeconds: 3600
                  path: token
        - name: files
          configMap:
            name: autoscaler-files
            optional: true
        - name: secret-files
          secret:
            secretName: autoscaler-secret-files
            optional: true
---
apiVersion: v1
kind: Service
metadata:
  name: autoscaler-bridge
  namespace: workload-variant-autoscaler-system
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
    app.kubernetes.io/component: bridge
spec:
  selector:
    ebbtide.dev/installation: autoscaler
    app.kubernetes.io/component: bridge
  ports:
    - name: events
      port: 80
      targetPort: 8082
    - name: https
      port: 8443
      targetPort: 8443
---
apiVersion: v1
kind: Service
metadata:
  name: autoscaler-peers
  namespace: workload-variant-autoscaler-system
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    ebbtide.dev/installation: autoscaler
    app.kubernetes.io/component: bridge
  ports:
    - name: tcp-events
      port: 8082
      targetPort: 8082
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: autoscaler-bridge
  namespace: workload-variant-autoscaler-system
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
    app.kubernetes.io/component: bridge
spec:
  replicas: 2
  selector:
    matchLabels:
      ebbtide.dev/installation: autoscaler
      app.kubernetes.io/component: bridge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: autoscaler
        app.kubernetes.io/instance: autoscaler
        ebbtide.dev/installation: autoscaler
        app.kubernetes.io/component: bridge
      annotations:
        traffic.sidecar.istio.io/excludeInboundPorts: "8443"
    spec:
      serviceAccountName: autoscaler-bridge
      enableServiceLinks: false
      containers:
        - name: ebbtide
          image: ebbtide-autoscaler
          args:
            - bridge
            - autoscaler
          env:
            - name: POD_NAMESPACE
              value: workload-variant-autoscaler-system
            - name: NODE_OPTIONS
              value: --max-old-space-size=768 --max-semi-space-size=4
            - name: TOKEN_FILE
              value: /var/run/secrets/ebbtide.dev/token
            - name: BRIDGE_ACCOUNT
              value: workload-variant-autoscaler-system/autoscaler-bridge
            - name: K_SINK
              value: http://autoscaler-functions.workload-variant-autoscaler-system.svc.cluster.local
            - name: LEADER_ELECT
              value: "true"
            - name: LEADER_ELECTION_ID
              value: 72dd1cf1.llm-d.ai
            - name: METRICS_BIND_ADDRESS
              value: :8443
            - name: METRICS_SECURE
              value: "true"
            - name: HEALTH_PROBE_BIND_ADDRESS
              value: :8081
            - name: EVENTS_BIND_ADDRESS
              value: :8082
            - name: ALLOW_SENDERS
              value: workload-variant-autoscaler-system/autoscaler-functions
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          envFrom:
            - configMapRef:
                name: autoscaler-settings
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
                  audience: ebbtide.dev/autoscaler
                  expirationSeconds: 3600
                  path: token
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              ebbtide.dev/installation: autoscaler
              app.kubernetes.io/component: bridge
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: autoscaler-bridge
  namespace: workload-variant-autoscaler-system
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: autoscaler
    ebbtide.dev/installation: autoscaler
    app.kubernetes.io/component: bridge
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      ebbtide.dev/installation: autoscaler
      app.kubernetes.io/component: bridge
