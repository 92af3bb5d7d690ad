{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "modelmesh.facts" $) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-bridge") }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: modelmesh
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
      - ""
    resources:
      - persistentvolumeclaims
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - ""
    resources:
      - services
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
      - autoscaling
    resources:
      - horizontalpodautoscalers
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - discovery.k8s.io
    resources:
      - endpointslices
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
  {{- if or (and (eq (get $f.settings "ENABLE_CSR_WATCH") "") (not $f.watchNamespace)) (and (eq (get $f.settings "ENABLE_CSR_WATCH") "true") (not $f.watchNamespace)) }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - clusterservingruntimes
    verbs:
      - list
      - watch
  {{- end }}
  {{- if or (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "") (not $f.watchNamespace)) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "true") (not $f.watchNamespace)) }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - inferenceservices
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - predictors
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - servingruntimes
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
    app.kubernetes.io/name: modelmesh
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
      - persistentvolumeclaims
    verbs:
      - get
      - list
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - ""
    resources:
      - services/finalizers
    verbs:
      - update
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - apps
    resources:
      - deployments/finalizers
    verbs:
      - update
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
      - discovery.k8s.io
    resources:
      - endpointslices
    verbs:
      - get
      - list
  - apiGroups:
      - monitoring.coreos.com
    resources:
      - servicemonitors
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- if or (eq (get $f.settings "ENABLE_CSR_WATCH") "") (eq (get $f.settings "ENABLE_CSR_WATCH") "true") }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - clusterservingruntimes
    verbs:
      - get
      - list
  {{- end }}
  {{- if or (eq (get $f.settings "ENABLE_ISVC_WATCH") "") (eq (get $f.settings "ENABLE_ISVC_WATCH") "true") }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - inferenceservices
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if or (eq (get $f.settings "ENABLE_ISVC_WATCH") "") (eq (get $f.settings "ENABLE_ISVC_WATCH") "true") }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - inferenceservices/status
    verbs:
      - patch
  {{- end }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - predictors
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - serving.kserve.io
    resources:
      - predictors/status
    verbs:
      - patch
  - apiGroups:
      - serving.kserve.io
    resources:
      - servingruntimes
    verbs:
      - get
      - list
  - apiGroups:
      - serving.kserve.io
    resources:
      - servingruntimes/finalizers
    verbs:
      - update
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-bridge") }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: modelmesh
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
    app.kubernetes.io/name: modelmesh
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
    app.kubernetes.io/name: modelmesh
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
      - create
      - patch
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims
    verbs:
      - list
      - watch
  {{- end }}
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
      - ""
    resources:
      - services
    verbs:
      - list
      - watch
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
      - autoscaling
    resources:
      - horizontalpodautoscalers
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
      - {{ toJson (default (ternary "modelmesh-controller-leader-lock" (print $f.installation "-bridge") (empty $f.instance)) (get $f.settings "LEADER_ELECTION_ID")) }}
    verbs:
      - get
      - patch
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - discovery.k8s.io
    resources:
      - endpointslices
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
  {{- if or (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace)) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "true") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace)) }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - inferenceservices
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - predictors
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - servingruntimes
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
    app.kubernetes.io/name: modelmesh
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
      - create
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
      - persistentvolumeclaims
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - services/finalizers
    verbs:
      - update
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - apps
    resources:
      - deployments/finalizers
    verbs:
      - update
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
      - discovery.k8s.io
    resources:
      - endpointslices
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - monitoring.coreos.com
    resources:
      - servicemonitors
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if or (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace)) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "true") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace)) }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - inferenceservices
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if or (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace)) (and (eq (get $f.settings "ENABLE_ISVC_WATCH") "true") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace)) }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - inferenceservices/status
    verbs:
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - predictors
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - predictors/status
    verbs:
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - servingruntimes
    verbs:
      - get
      - list
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - servingruntimes/finalizers
    verbs:
      - update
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
    app.kubernetes.io/name: modelmesh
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
      - persistentvolumeclaims
    verbs:
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - services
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
      - autoscaling
    resources:
      - horizontalpodautoscalers
    verbs:
      - list
      - watch
  - apiGroups:
      - discovery.k8s.io
    resources:
      - endpointslices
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
  {{- if or (eq (get $f.settings "ENABLE_ISVC_WATCH") "") (eq (get $f.settings "ENABLE_ISVC_WATCH") "true") }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - inferenceservices
    verbs:
      - list
      - watch
  {{- end }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - predictors
    verbs:
      - list
      - watch
  - apiGroups:
      - serving.kserve.io
    resources:
      - servingruntimes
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
    app.kubernetes.io/name: modelmesh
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
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims
    verbs:
      - get
      - list
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - ""
    resources:
      - services/finalizers
    verbs:
      - update
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - apps
    resources:
      - deployments/finalizers
    verbs:
      - update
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
      - discovery.k8s.io
    resources:
      - endpointslices
    verbs:
      - get
      - list
  - apiGroups:
      - monitoring.coreos.com
    resources:
      - servicemonitors
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- if or (eq (get $f.settings "ENABLE_ISVC_WATCH") "") (eq (get $f.settings "ENABLE_ISVC_WATCH") "true") }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - inferenceservices
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if or (eq (get $f.settings "ENABLE_ISVC_WATCH") "") (eq (get $f.settings "ENABLE_ISVC_WATCH") "true") }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - inferenceservices/status
    verbs:
      - patch
  {{- end }}
  - apiGroups:
      - serving.kserve.io
    resources:
      - predictors
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - serving.kserve.io
    resources:
      - predictors/status
    verbs:
      - patch
  - apiGroups:
      - serving.kserve.io
    resources:
      - servingruntimes
    verbs:
      - get
      - list
  - apiGroups:
      - serving.kserve.io
    resources:
      - servingruntimes/finalizers
    verbs:
      - update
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
    app.kubernetes.io/name: modelmesh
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
    app.kubernetes.io/name: modelmesh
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
    app.kubernetes.io/name: modelmesh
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
    app.kubernetes.io/name: modelmesh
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
    app.kubernetes.io/name: modelmesh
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
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
