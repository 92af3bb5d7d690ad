{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "tortoise.facts" $) }}
{{- if $f.secureMetrics }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-metrics-reader") }}
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
{{- end }}
{{- if and $f.secureMetrics $.Values.monitoring.readers }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-metrics-reader") }}
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation "-metrics-reader") }}
subjects:
  {{- range $f.metricsReaders }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
