{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "autoscaler.facts" $) }}
{{- if and $.Values.eventing.sink (not (contains "://" $.Values.eventing.sink)) }}
---
apiVersion: sources.knative.dev/v1
kind: SinkBinding
metadata:
  name: {{ toJson (print $f.installation "-functions") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: functions
spec:
  subject:
    {{- if eq $f.mode "knative" }}
    apiVersion: serving.knative.dev/v1
    {{- else }}
    apiVersion: apps/v1
    {{- end }}
    {{- if eq $f.mode "knative" }}
    kind: Service
    {{- else }}
    kind: Deployment
    {{- end }}
    name: {{ toJson (print $f.installation "-functions") }}
  sink:
    ref: {{ toJson (fromJson (include "autoscaler.reference" $.Values.eventing.sink)) }}
{{- end }}
