{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "cozystack.facts" $) }}
{{- if $.Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ toJson (print $f.installation "-bridge") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    {{- if not (hasKey (default dict $.Values.monitoring.labels) "app.kubernetes.io/name") }}
    app.kubernetes.io/name: cozystack
    {{- end }}
    {{- if not (hasKey (default dict $.Values.monitoring.labels) "app.kubernetes.io/instance") }}
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    {{- end }}
    {{- if not (hasKey (default dict $.Values.monitoring.labels) "ebbtide.dev/installation") }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    {{- end }}
    {{- if not (hasKey (default dict $.Values.monitoring.labels) "app.kubernetes.io/component") }}
    app.kubernetes.io/component: bridge
    {{- end }}
    {{- range $key, $value := (default dict $.Values.monitoring.labels) }}
    {{ toJson $key }}: {{ toJson $value }}
    {{- end }}
spec:
  selector:
    matchLabels:
      ebbtide.dev/installation: {{ toJson $f.installation }}
      app.kubernetes.io/component: bridge
  endpoints:
    {{- if $f.secureMetrics }}
    - port: https
      scheme: https
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig:
        ca:
          secret:
            name: {{ toJson (print $f.installation "-metrics") }}
            key: ca.crt
        serverName: {{ toJson (print $f.installation "-bridge." $.Release.Namespace ".svc") }}
      interval: 10s
      path: /metrics
    {{- end }}
    {{- if not $f.secureMetrics }}
    - port: http
      interval: 10s
      path: /metrics
    {{- end }}
{{- end }}
