{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "tortoise.facts" $) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-bridge") }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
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
      - get
      - patch
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingwebhookconfigurations
    resourceNames:
      - {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation) }}
    verbs:
      - get
      - patch
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - list
      - watch
  {{- end }}
  {{- if or $f.secureMetrics (not $f.watchNamespace) }}
  - apiGroups:
      - authentication.k8s.io
    resources:
      - tokenreviews
    verbs:
      - create
  {{- end }}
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
      - autoscaling.k8s.io
    resources:
      - verticalpodautoscalers
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - autoscaling.mercari.com
    resources:
      - tortoises
    verbs:
      - list
      - watch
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
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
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
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-bridge") }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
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
{{- if not $f.watchNamespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-functions") }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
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
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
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
  - apiGroups:
      - ""
    resources:
      - secrets
    resourceNames:
      - {{ toJson (print $f.installation "-webhook") }}
    verbs:
      - get
      - patch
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
      - autoscaling.k8s.io
    resources:
      - verticalpodautoscalers
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - autoscaling.mercari.com
    resources:
      - tortoises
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
      - {{ toJson (default (ternary "76c4d78a.mercari.com" (print $f.installation "-bridge") (empty $f.instance)) (get $f.settings "LEADER_ELECTION_ID")) }}
    verbs:
      - get
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ toJson (print $f.installation "-functions") }}
  namespace: {{ toJson $.Release.Namespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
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
      - limitranges
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - create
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
      - analysis.scaleops.sh
    resources:
      - automatednamespaces
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - analysis.scaleops.sh
    resources:
      - recommendations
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
      - autoscaling
    resources:
      - horizontalpodautoscalers
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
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
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - autoscaling.mercari.com
    resources:
      - tortoises
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - autoscaling.mercari.com
    resources:
      - tortoises/status
    verbs:
      - patch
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
    app.kubernetes.io/name: tortoise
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
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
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
    app.kubernetes.io/name: tortoise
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
    app.kubernetes.io/name: tortoise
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
    app.kubernetes.io/name: tortoise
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
    app.kubernetes.io/name: tortoise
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
    app.kubernetes.io/name: tortoise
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
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
