{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "autoscaler.facts" $) }}
{{- if or $f.secureMetrics (not $f.watchNamespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-bridge") }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - apps
    resources:
      - statefulsets
    verbs:
      - list
      - watch
  {{- end }}
  - apiGroups:
      - authentication.k8s.io
    resources:
      - tokenreviews
    verbs:
      - create
  {{- if $f.secureMetrics }}
  - apiGroups:
      - authorization.k8s.io
    resources:
      - subjectaccessreviews
    verbs:
      - create
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - autoscaling
    resources:
      - horizontalpodautoscalers
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - autoscaling.ebbtide.dev
    resources:
      - modelautoscalers
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - keda.sh
    resources:
      - scaledobjects
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - leaderworkerset.x-k8s.io
    resources:
      - leaderworkersets
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - llmd.ai
    resources:
      - variantautoscalings
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - monitoring.coreos.com
    resources:
      - servicemonitors
    verbs:
      - list
      - watch
  {{- end }}
{{- end }}
{{- if not $f.watchNamespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-functions") }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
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
{{- end }}
{{- if or $f.secureMetrics (not $f.watchNamespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-bridge") }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-bridge") }}
subjects:
  - kind: ServiceAccount
    name: {{ toJson (print $f.installation "-bridge") }}
    namespace: {{ toJson $.Release.Namespace }}
{{- end }}
{{- if not $f.watchNamespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-functions") }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-functions") }}
subjects:
  - kind: ServiceAccount
    name: {{ toJson (print $f.installation "-functions") }}
    namespace: {{ toJson $.Release.Namespace }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ toJson (print $f.installation "-bridge") }}
  namespace: {{ toJson $.Release.Namespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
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
  {{- if and $f.secureMetrics $.Values.monitoring.serviceMonitor }}
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - create
  {{- end }}
  {{- if and $f.secureMetrics $.Values.monitoring.serviceMonitor }}
  - apiGroups:
      - ""
    resources:
      - secrets
    resourceNames:
      - {{ toJson (print $f.installation "-metrics") }}
    verbs:
      - get
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - apps
    resources:
      - statefulsets
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - autoscaling
    resources:
      - horizontalpodautoscalers
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - autoscaling.ebbtide.dev
    resources:
      - modelautoscalers
    verbs:
      - list
      - watch
  {{- end }}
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
      - {{ toJson (default (ternary "72dd1cf1.llm-d.ai" (print $f.installation "-bridge") (empty $f.instance)) (get $f.settings "LEADER_ELECTION_ID")) }}
    verbs:
      - get
      - patch
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - keda.sh
    resources:
      - scaledobjects
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - leaderworkerset.x-k8s.io
    resources:
      - leaderworkersets
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - llmd.ai
    resources:
      - variantautoscalings
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - monitoring.coreos.com
    resources:
      - servicemonitors
    verbs:
      - list
      - watch
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ toJson (print $f.installation "-functions") }}
  namespace: {{ toJson $.Release.Namespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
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
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - resourcequotas
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - apps
    resources:
      - deployments/scale
    verbs:
      - get
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - apps
    resources:
      - replicasets
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - apps
    resources:
      - statefulsets
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - apps
    resources:
      - statefulsets/scale
    verbs:
      - get
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - autoscaling
    resources:
      - horizontalpodautoscalers
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - autoscaling.ebbtide.dev
    resources:
      - modelautoscalers
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - autoscaling.ebbtide.dev
    resources:
      - modelautoscalers/status
    verbs:
      - patch
  {{- end }}
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - get
      - create
      - patch
      - delete
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - inference.networking.k8s.io
    resources:
      - inferencepools
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - inference.networking.x-k8s.io
    resources:
      - inferencepools
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - keda.sh
    resources:
      - scaledobjects
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - leaderworkerset.x-k8s.io
    resources:
      - leaderworkersets
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - leaderworkerset.x-k8s.io
    resources:
      - leaderworkersets/scale
    verbs:
      - get
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - llmd.ai
    resources:
      - variantautoscalings
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - llmd.ai
    resources:
      - variantautoscalings/status
    verbs:
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - monitoring.coreos.com
    resources:
      - servicemonitors
    verbs:
      - get
      - list
  {{- end }}
{{- if and $f.watchNamespace (not (eq $f.watchNamespace $.Release.Namespace)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-bridge") }}
  namespace: {{ toJson $f.watchNamespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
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
{{- end }}
{{- if and $f.watchNamespace (not (eq $f.watchNamespace $.Release.Namespace)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-functions") }}
  namespace: {{ toJson $f.watchNamespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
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
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ toJson (print $f.installation "-bridge") }}
  namespace: {{ toJson $.Release.Namespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ toJson (print $f.installation "-bridge") }}
subjects:
  - kind: ServiceAccount
    name: {{ toJson (print $f.installation "-bridge") }}
    namespace: {{ toJson $.Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ toJson (print $f.installation "-functions") }}
  namespace: {{ toJson $.Release.Namespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ toJson (print $f.installation "-functions") }}
subjects:
  - kind: ServiceAccount
    name: {{ toJson (print $f.installation "-functions") }}
    namespace: {{ toJson $.Release.Namespace }}
{{- if and $f.watchNamespace (not (eq $f.watchNamespace $.Release.Namespace)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-bridge") }}
  namespace: {{ toJson $f.watchNamespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-bridge") }}
subjects:
  - kind: ServiceAccount
    name: {{ toJson (print $f.installation "-bridge") }}
    namespace: {{ toJson $.Release.Namespace }}
{{- end }}
{{- if and $f.watchNamespace (not (eq $f.watchNamespace $.Release.Namespace)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-functions") }}
  namespace: {{ toJson $f.watchNamespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-functions") }}
subjects:
  - kind: ServiceAccount
    name: {{ toJson (print $f.installation "-functions") }}
    namespace: {{ toJson $.Release.Namespace }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ toJson (print $f.installation "-bridge") }}
  namespace: {{ toJson $.Release.Namespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ toJson (print $f.installation "-functions") }}
  namespace: {{ toJson $.Release.Namespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
