{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "cozystack.facts" $) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-bridge") }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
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
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - ""
    resources:
      - nodes
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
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
      - pods
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - ""
    resources:
      - resourcequotas
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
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
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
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
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - cert-manager.io
    resources:
      - certificates
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - cert-manager.io
    resources:
      - issuers
    verbs:
      - list
      - watch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - cozystack.io
    resources:
      - applicationdefinitions
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloadmonitors
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloads
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - gateways
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - tlsroutes
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpuclasses
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpunodes
    verbs:
      - list
      - watch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - internal.cozystack.io
    resources:
      - tenantprojections
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - kubevirts
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachineinstances
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachines
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - objectstorage.k8s.io
    resources:
      - bucketclaims
    verbs:
      - list
      - watch
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-functions") }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace }}
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - patch
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
      - list
      - create
      - patch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - get
      - create
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and (eq (get $f.settings "GPU_ONLY") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - ""
    resources:
      - nodes
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims/finalizers
    verbs:
      - update
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - ""
    resources:
      - pods/finalizers
    verbs:
      - update
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - ""
    resources:
      - podtemplates
    verbs:
      - get
      - create
      - delete
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - ""
    resources:
      - resourcequotas
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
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
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - ""
    resources:
      - services/finalizers
    verbs:
      - update
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - authentication.k8s.io
    resources:
      - tokenreviews
    verbs:
      - create
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - cert-manager.io
    resources:
      - certificates
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - cert-manager.io
    resources:
      - issuers
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - cozystack.io
    resources:
      - applicationdefinitions
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if $f.watchNamespace }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpuclasses
    verbs:
      - patch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloadmonitors
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloadmonitors/status
    verbs:
      - patch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloads
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloads/status
    verbs:
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways/finalizers
    verbs:
      - update
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways/status
    verbs:
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - gateways
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes/status
    verbs:
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - tlsroutes
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - tlsroutes/status
    verbs:
      - patch
  {{- end }}
  {{- if not $f.watchNamespace }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpuclasses
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpuclasses/status
    verbs:
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "ENABLE_GPU") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices/status
    verbs:
      - patch
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpunodes
    verbs:
      - get
      - list
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpunodes/status
    verbs:
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - internal.cozystack.io
    resources:
      - tenantprojections
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - internal.cozystack.io
    resources:
      - tenantprojections/status
    verbs:
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "ENABLE_GPU") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachineinstances
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (eq (get $f.settings "GPU_ONLY") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - kubevirts
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachineinstances
    verbs:
      - get
      - list
      - delete
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (not $f.watchNamespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachines
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - objectstorage.k8s.io
    resources:
      - bucketclaims
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) (not $f.watchNamespace) }}
  - apiGroups:
      - objectstorage.k8s.io
    resources:
      - bucketclaims/finalizers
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
    app.kubernetes.io/name: cozystack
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-functions") }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ toJson (print $f.installation "-bridge") }}
  namespace: {{ toJson $.Release.Namespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  {{- if has (get $f.settings "ENABLE_GPU") (list "" "false") }}
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - create
      - patch
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") (has (get $f.settings "GPU_ONLY") (list "" "false")) }}
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - watch
      - create
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims
    verbs:
      - list
      - watch
  {{- end }}
  {{- if eq (get $f.settings "GPU_ONLY") "true" }}
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - resourcequotas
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
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - cert-manager.io
    resources:
      - certificates
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - cert-manager.io
    resources:
      - issuers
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
      - {{ toJson (default (ternary "19a0338c.cozystack.io" (print $f.installation "-bridge") (empty $f.instance)) (get $f.settings "LEADER_ELECTION_ID")) }}
    verbs:
      - get
      - patch
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloadmonitors
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloads
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - gateways
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - tlsroutes
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - internal.cozystack.io
    resources:
      - tenantprojections
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - kubevirts
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachineinstances
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachines
    verbs:
      - list
      - watch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - objectstorage.k8s.io
    resources:
      - bucketclaims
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
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  {{- if has (get $f.settings "ENABLE_GPU") (list "" "false") }}
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - create
      - patch
  {{- end }}
  {{- if or (and (eq (get $f.settings "ENABLE_GPU") "true") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace)) (and (eq (get $f.settings "ENABLE_GPU") "true") (has (get $f.settings "GPU_ONLY") (list "" "false"))) }}
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
      - list
      - create
      - patch
  {{- end }}
  {{- if or (and (eq (get $f.settings "GPU_ONLY") "true") (not $f.watchNamespace)) (and (eq (get $f.settings "GPU_ONLY") "true") (not (eq $f.watchNamespace $.Release.Namespace))) }}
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
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims/finalizers
    verbs:
      - update
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - pods/finalizers
    verbs:
      - update
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - resourcequotas
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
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
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - ""
    resources:
      - services/finalizers
    verbs:
      - update
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - cert-manager.io
    resources:
      - certificates
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - cert-manager.io
    resources:
      - issuers
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - get
      - create
      - patch
      - delete
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloadmonitors
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloadmonitors/status
    verbs:
      - patch
  {{- end }}
  {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloads
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloads/status
    verbs:
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways/finalizers
    verbs:
      - update
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways/status
    verbs:
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - gateways
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes/status
    verbs:
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - tlsroutes
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - tlsroutes/status
    verbs:
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "ENABLE_GPU") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices/status
    verbs:
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - internal.cozystack.io
    resources:
      - tenantprojections
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - internal.cozystack.io
    resources:
      - tenantprojections/status
    verbs:
      - patch
  {{- end }}
  {{- if and (has (get $f.settings "ENABLE_GPU") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachineinstances
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (eq (get $f.settings "GPU_ONLY") "true") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - kubevirts
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachineinstances
    verbs:
      - get
      - list
      - delete
  {{- end }}
  {{- if and (eq (get $f.settings "ENABLE_GPU") "true") $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachines
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - objectstorage.k8s.io
    resources:
      - bucketclaims
    verbs:
      - get
      - list
  {{- end }}
  {{- if and (has (get $f.settings "GPU_ONLY") (list "" "false")) $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
  - apiGroups:
      - objectstorage.k8s.io
    resources:
      - bucketclaims/finalizers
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
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - list
      - watch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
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
      - pods
    verbs:
      - list
      - watch
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - ""
    resources:
      - resourcequotas
    verbs:
      - list
      - watch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - list
      - watch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - list
      - watch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - cert-manager.io
    resources:
      - certificates
    verbs:
      - list
      - watch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - cert-manager.io
    resources:
      - issuers
    verbs:
      - list
      - watch
  {{- end }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloadmonitors
    verbs:
      - list
      - watch
  - apiGroups:
      - cozystack.io
    resources:
      - workloads
    verbs:
      - list
      - watch
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways
    verbs:
      - list
      - watch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - gateways
    verbs:
      - list
      - watch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes
    verbs:
      - list
      - watch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - tlsroutes
    verbs:
      - list
      - watch
  {{- end }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices
    verbs:
      - list
      - watch
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - list
      - watch
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - internal.cozystack.io
    resources:
      - tenantprojections
    verbs:
      - list
      - watch
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - apiGroups:
      - kubevirt.io
    resources:
      - kubevirts
    verbs:
      - list
      - watch
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachineinstances
    verbs:
      - list
      - watch
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachines
    verbs:
      - list
      - watch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - objectstorage.k8s.io
    resources:
      - bucketclaims
    verbs:
      - list
      - watch
  {{- end }}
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
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
      - list
      - create
      - patch
  {{- end }}
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - get
      - create
      - patch
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims
    verbs:
      - get
      - list
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims/finalizers
    verbs:
      - update
  {{- end }}
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - ""
    resources:
      - pods/finalizers
    verbs:
      - update
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - ""
    resources:
      - resourcequotas
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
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
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - get
      - list
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - ""
    resources:
      - services/finalizers
    verbs:
      - update
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - cert-manager.io
    resources:
      - certificates
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - cert-manager.io
    resources:
      - issuers
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloadmonitors
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloadmonitors/status
    verbs:
      - patch
  {{- end }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloads
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - cozystack.io
    resources:
      - workloads/status
    verbs:
      - patch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways/finalizers
    verbs:
      - update
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - gateway.cozystack.io
    resources:
      - tenantgateways/status
    verbs:
      - patch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - gateways
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes/status
    verbs:
      - patch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - tlsroutes
    verbs:
      - get
      - list
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - tlsroutes/status
    verbs:
      - patch
  {{- end }}
  {{- if has (get $f.settings "ENABLE_GPU") (list "" "false") }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices
    verbs:
      - get
      - list
      - create
      - patch
      - delete
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - apiGroups:
      - gpu.cozystack.io
    resources:
      - gpudevices/status
    verbs:
      - patch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - internal.cozystack.io
    resources:
      - tenantprojections
    verbs:
      - get
      - list
      - patch
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - internal.cozystack.io
    resources:
      - tenantprojections/status
    verbs:
      - patch
  {{- end }}
  {{- if has (get $f.settings "ENABLE_GPU") (list "" "false") }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachineinstances
    verbs:
      - get
      - list
  {{- end }}
  {{- if eq (get $f.settings "GPU_ONLY") "true" }}
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - get
      - list
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - apiGroups:
      - kubevirt.io
    resources:
      - kubevirts
    verbs:
      - get
      - list
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachineinstances
    verbs:
      - get
      - list
      - delete
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachines
    verbs:
      - get
      - list
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - objectstorage.k8s.io
    resources:
      - bucketclaims
    verbs:
      - get
      - list
  {{- end }}
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - apiGroups:
      - objectstorage.k8s.io
    resources:
      - bucketclaims/finalizers
    verbs:
      - update
  {{- end }}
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
    app.kubernetes.io/name: cozystack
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
    app.kubernetes.io/name: cozystack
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
    app.kubernetes.io/name: cozystack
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
    app.kubernetes.io/name: cozystack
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
    app.kubernetes.io/name: cozystack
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
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
