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
