{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "autoscaler.facts" $) }}
{{- if not $.Values.skipCrds }}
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
{{- end }}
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
{{- end }}
