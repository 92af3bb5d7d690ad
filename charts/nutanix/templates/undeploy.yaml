{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "nutanix.facts" $) }}
{{- if lookup "v1" "ServiceAccount" $.Release.Namespace "" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ toJson (print $f.installation "-undeploy") }}
  namespace: {{ toJson $.Release.Namespace }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: "0"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-undeploy") }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: "0"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - mutatingwebhookconfigurations
    resourceNames:
      - {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation) }}
    verbs:
      - delete
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingwebhookconfigurations
    resourceNames:
      - {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation) }}
    verbs:
      - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-undeploy") }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: "0"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-undeploy") }}
subjects:
  - kind: ServiceAccount
    name: {{ toJson (print $f.installation "-undeploy") }}
    namespace: {{ toJson $.Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ toJson (print $f.installation "-undeploy") }}
  namespace: {{ toJson $.Release.Namespace }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: "0"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - list
  - apiGroups:
      - apps
    resources:
      - deployments
    resourceNames:
      - {{ toJson (print $f.installation "-admission") }}
    verbs:
      - delete
  - apiGroups:
      - apps
    resources:
      - deployments
    resourceNames:
      - {{ toJson (print $f.installation "-bridge") }}
    verbs:
      - delete
  - apiGroups:
      - apps
    resources:
      - deployments
    resourceNames:
      - {{ toJson (print $f.installation "-functions") }}
    verbs:
      - delete
  - apiGroups:
      - apps
    resources:
      - deployments
    resourceNames:
      - {{ toJson (print $f.installation "-public") }}
    verbs:
      - delete
  - apiGroups:
      - apps
    resources:
      - deployments
    resourceNames:
      - {{ toJson (print $f.installation "-sources") }}
    verbs:
      - delete
  - apiGroups:
      - apps
    resources:
      - deployments
    resourceNames:
      - {{ toJson (print $f.installation "-webhooks") }}
    verbs:
      - delete
  - apiGroups:
      - serving.knative.dev
    resources:
      - services
    resourceNames:
      - {{ toJson (print $f.installation "-admission") }}
    verbs:
      - delete
  - apiGroups:
      - serving.knative.dev
    resources:
      - services
    resourceNames:
      - {{ toJson (print $f.installation "-functions") }}
    verbs:
      - delete
  - apiGroups:
      - serving.knative.dev
    resources:
      - services
    resourceNames:
      - {{ toJson (print $f.installation "-public") }}
    verbs:
      - delete
  - apiGroups:
      - serving.knative.dev
    resources:
      - services
    resourceNames:
      - {{ toJson (print $f.installation "-webhooks") }}
    verbs:
      - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ toJson (print $f.installation "-undeploy") }}
  namespace: {{ toJson $.Release.Namespace }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: "0"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ toJson (print $f.installation "-undeploy") }}
subjects:
  - kind: ServiceAccount
    name: {{ toJson (print $f.installation "-undeploy") }}
    namespace: {{ toJson $.Release.Namespace }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ toJson (print $f.installation "-undeploy") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: undeploy
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: "1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  activeDeadlineSeconds: 240
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nutanix
        app.kubernetes.io/instance: {{ toJson $f.installation }}
        ebbtide.dev/installation: {{ toJson $f.installation }}
        app.kubernetes.io/component: undeploy
        sidecar.istio.io/inject: "false"
    spec:
      serviceAccountName: {{ toJson (print $f.installation "-undeploy") }}
      enableServiceLinks: false
      {{- with $.Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      {{- with $.Values.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with $.Values.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      {{- with $.Values.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      {{- with $.Values.priorityClassName }}
      priorityClassName: {{ toJson . }}
      {{- end }}
      containers:
        - name: ebbtide
          image: {{ toJson $f.image }}
          {{- with $.Values.image.pullPolicy }}
          imagePullPolicy: {{ toJson . }}
          {{- end }}
          args:
            - undeploy
            - nutanix
          env:
            {{- range $f.functions.settings }}
            - {{ toJson . }}
            {{- end }}
            - name: POD_NAMESPACE
              value: {{ toJson $.Release.Namespace }}
            {{- if $f.functions.heap }}
            - name: NODE_OPTIONS
              value: {{ toJson (print "--max-old-space-size=" $f.functions.heap) }}
            {{- end }}
          envFrom:
            - configMapRef:
                name: {{ toJson (print $f.installation "-settings") }}
                optional: true
          resources: {{ toJson $f.functions.resources }}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            seccompProfile:
              type: RuntimeDefault
          volumeMounts: []
      volumes: []
      restartPolicy: Never
{{- end }}
