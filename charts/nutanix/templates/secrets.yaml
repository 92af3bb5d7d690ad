{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "nutanix.facts" $) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ toJson (print $f.installation "-webhook") }}
  namespace: {{ toJson $.Release.Namespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
{{- if and $.Values.monitoring.serviceMonitor $f.secureMetrics }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ toJson (print $f.installation "-metrics") }}
  namespace: {{ toJson $.Release.Namespace }}
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
{{- end }}
