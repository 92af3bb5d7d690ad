{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "nutanix.facts" $) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-bridge") }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - watch
  {{- end }}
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
      - cluster.x-k8s.io
    resources:
      - clusters
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - machines
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixclusters
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixfailuredomains
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachines
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachinetemplates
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
    app.kubernetes.io/name: nutanix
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
      - ""
    resources:
      - secrets
    verbs:
      - get
      - list
      - patch
      - delete
  - apiGroups:
      - authentication.k8s.io
    resources:
      - tokenreviews
    verbs:
      - create
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - clusters
    verbs:
      - get
      - list
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - machines
    verbs:
      - get
      - list
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixclusters
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixclusters/status
    verbs:
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixfailuredomains
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixfailuredomains/status
    verbs:
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachines
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachines/status
    verbs:
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachinetemplates
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachinetemplates/status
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
    app.kubernetes.io/name: nutanix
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
    app.kubernetes.io/name: nutanix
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
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - watch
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
      - cluster.x-k8s.io
    resources:
      - clusters
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - machines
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
      - {{ toJson (default (ternary "f265110d.cluster.x-k8s.io" (print $f.installation "-bridge") (empty $f.instance)) (get $f.settings "LEADER_ELECTION_ID")) }}
    verbs:
      - get
      - patch
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixclusters
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixfailuredomains
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachines
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachinetemplates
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
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
      - list
      - patch
      - delete
  {{- end }}
  {{- if or (not $f.watchNamespace) (not (eq $f.watchNamespace $.Release.Namespace)) }}
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
      - list
  {{- end }}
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
      - secrets
    verbs:
      - get
      - list
      - patch
      - delete
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - clusters
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - machines
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixclusters
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixclusters/status
    verbs:
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixfailuredomains
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixfailuredomains/status
    verbs:
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachines
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachines/status
    verbs:
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachinetemplates
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachinetemplates/status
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
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - watch
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - clusters
    verbs:
      - list
      - watch
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - machines
    verbs:
      - list
      - watch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixclusters
    verbs:
      - list
      - watch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixfailuredomains
    verbs:
      - list
      - watch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachines
    verbs:
      - list
      - watch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachinetemplates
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
    app.kubernetes.io/name: nutanix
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
      - ""
    resources:
      - secrets
    verbs:
      - get
      - list
      - patch
      - delete
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - clusters
    verbs:
      - get
      - list
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - machines
    verbs:
      - get
      - list
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixclusters
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixclusters/status
    verbs:
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixfailuredomains
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixfailuredomains/status
    verbs:
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachines
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachines/status
    verbs:
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachinetemplates
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - nutanixmachinetemplates/status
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
    app.kubernetes.io/name: nutanix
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
    app.kubernetes.io/name: nutanix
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
    app.kubernetes.io/name: nutanix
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
    app.kubernetes.io/name: nutanix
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
    app.kubernetes.io/name: nutanix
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
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
