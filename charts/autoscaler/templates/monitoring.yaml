{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "autoscaler.facts" $) }}
{{- if $.Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ toJson (print $f.installation "-bridge") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    {{- if not (hasKey (default dict $.Values.monitoring.labels) "app.kubernetes.io/name") }}
    app.kubernetes.io/name: autoscaler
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
      params:
        gauges:
          - "false"
    {{- end }}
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
      path: /metrics/gauges
      relabelings:
        - action: replace
          targetLabel: __address__
          replacement: {{ toJson (print $f.installation "-bridge." $.Release.Namespace ".svc:8443") }}
        - action: labeldrop
          regex: pod|container|node
    {{- end }}
    {{- if not $f.secureMetrics }}
    - port: http
      interval: 10s
      path: /metrics
      params:
        gauges:
          - "false"
    {{- end }}
    {{- if not $f.secureMetrics }}
    - port: http
      interval: 10s
      path: /metrics/gauges
      relabelings:
        - action: replace
          targetLabel: __address__
          replacement: {{ toJson (print $f.installation "-bridge." $.Release.Namespace ".svc:8443") }}
        - action: labeldrop
          regex: pod|container|node
    {{- end }}
{{- end }}
{{- if $.Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ toJson (print $f.installation "-alerts") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    {{- if not (hasKey (default dict $.Values.monitoring.labels) "app.kubernetes.io/name") }}
    app.kubernetes.io/name: autoscaler
    {{- end }}
    {{- if not (hasKey (default dict $.Values.monitoring.labels) "app.kubernetes.io/instance") }}
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    {{- end }}
    {{- if not (hasKey (default dict $.Values.monitoring.labels) "ebbtide.dev/installation") }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    {{- end }}
    {{- range $key, $value := (default dict $.Values.monitoring.labels) }}
    {{ toJson $key }}: {{ toJson $value }}
    {{- end }}
spec:
  groups:
    - name: ebbtide-autoscaler
      rules:
        - alert: AutoscalerGaugesMissing
          expr: |
            absent_over_time(wva_desired_replicas[5m]) and on () absent_over_time(model_autoscaler_mode[5m]) and on () (
              absent(ebbtide_schedule_idle{function="evaluate"})
              or (
                changes(ebbtide_schedule_last_success_timestamp_seconds{function="evaluate"}[5m]) > 0
                unless ebbtide_schedule_idle == 1
                unless ebbtide_schedule_suspended == 1
              )
            )
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: Prometheus has none of the autoscaler's gauges, so no HPA or alert can follow them. Check the bridge and its scrape.
        - alert: AutoscalerGaugeDuplicated
          expr: count by (exported_namespace, variant_name, controller_instance) (wva_desired_replicas) > 1
          for: 2m
          labels:
            severity: critical
          annotations:
            summary: "{{"{{"}} $labels.variant_name }} has several series, which an HPA may add up. Is WVA still running?"
        - alert: AutoscalerNotEvaluating
          expr: |
            ebbtide_schedule_overdue_seconds{function="evaluate"} > 300
            or absent_over_time(ebbtide_schedule_overdue_seconds{function="evaluate"}[5m])
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: A cycle is due and has not finished, so the gauges hold old decisions. Run ebbtide explain autoscaler/evaluate.
        - alert: AutoscalerWakeUpFailing
          expr: sum(increase(ebbtide_runs_total{function="wake",outcome!="done"}[5m])) > 2
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: Models at zero may not start. Run ebbtide explain autoscaler/wake.
        - alert: ModelShortOfCapacity
          expr: |
            max by (exported_namespace, variant_name) (
              wva_short_of_capacity unless on (job, instance) ebbtide_schedule_suspended{function="evaluate"} == 1
            ) == 1
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: The model of {{"{{"}} $labels.variant_name }} needs more than it is getting. Run ebbtide autoscaler doctor.
        - alert: ModelAutoscalerNotReady
          expr: model_autoscaler_ready == 0 unless on (job, instance) ebbtide_schedule_suspended{function="evaluate"} == 1
          for: 20m
          labels:
            severity: warning
          annotations:
            summary: "{{"{{"}} $labels.autoscaler }} is not doing what its mode says. See kubectl get modelautoscalers -o wide."
        - alert: AutoscalerWritesFailing
          expr: wva_unwritten_decisions > 0 unless on (job, instance) ebbtide_schedule_suspended{function="evaluate"} == 1
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: Some decisions cannot be stored or applied. See the WriteFailed Events, or the log of evaluate.
        - alert: AutoscalerDecisionNotFollowed
          expr: |
            wva_desired_replicas != wva_current_replicas
            unless on (job, instance) ebbtide_schedule_suspended{function="evaluate"} == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: "{{"{{"}} $labels.variant_name }} is not at its desired replicas. Check its HPA's bounds and tolerance."
        - alert: AutoscalerFlapping
          expr: sum by (exported_namespace, variant_name) (increase(wva_replica_scaling_total{direction="down"}[1h])) > 10
          labels:
            severity: warning
          annotations:
            summary: "{{"{{"}} $labels.variant_name }} has shrunk more than 10 times in an hour. Widen its thresholds."
{{- end }}
{{- if $.Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ toJson (print $f.installation "-dashboard") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    {{- if not (hasKey (default dict $.Values.monitoring.labels) "app.kubernetes.io/name") }}
    app.kubernetes.io/name: autoscaler
    {{- end }}
    {{- if not (hasKey (default dict $.Values.monitoring.labels) "app.kubernetes.io/instance") }}
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    {{- end }}
    {{- if not (hasKey (default dict $.Values.monitoring.labels) "ebbtide.dev/installation") }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    {{- end }}
    {{- if not (hasKey (default dict $.Values.monitoring.labels) "grafana_dashboard") }}
    grafana_dashboard: "1"
    {{- end }}
    {{- range $key, $value := (default dict $.Values.monitoring.labels) }}
    {{ toJson $key }}: {{ toJson $value }}
    {{- end }}
data:
  autoscaler.json: |
    {
      "uid": "ebbtide-autoscaler",
      "title": "Ebbtide autoscaler",
      "schemaVersion": 39,
      "refresh": "30s",
      "time": {
        "from": "now-3h",
        "to": "now"
      },
      "templating": {
        "list": [
          {
            "name": "datasource",
            "type": "datasource",
            "query": "prometheus"
          },
          {
            "name": "namespace",
            "type": "query",
            "datasource": {
              "type": "prometheus",
              "uid": "${datasource}"
            },
            "query": "label_values({__name__=~\"wva_desired_replicas|model_autoscaler_mode\"}, exported_namespace)",
            "refresh": 2,
            "multi": true,
            "includeAll": true,
            "allValue": ".+"
          }
        ]
      },
      "panels": [
        {
          "id": 1,
          "type": "timeseries",
          "title": "Desired and current replicas",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "gridPos": {
            "x": 0,
            "y": 0,
            "w": 24,
            "h": 9
          },
          "fieldConfig": {
            "defaults": {
              "unit": "short",
              "min": 0
            },
            "overrides": []
          },
          "targets": [
            {
              "refId": "A",
              "expr": "max by (exported_namespace, variant_name) (wva_desired_replicas{exported_namespace=~\"$namespace\"})",
              "legendFormat": "{{"{{"}}variant_name}} desired"
            },
            {
              "refId": "B",
              "expr": "max by (exported_namespace, variant_name) (wva_current_replicas{exported_namespace=~\"$namespace\"})",
              "legendFormat": "{{"{{"}}variant_name}} current"
            }
          ]
        },
        {
          "id": 8,
          "type": "timeseries",
          "title": "Demand and capacity",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "gridPos": {
            "x": 0,
            "y": 9,
            "w": 12,
            "h": 8
          },
          "fieldConfig": {
            "defaults": {
              "unit": "reqps",
              "min": 0
            },
            "overrides": []
          },
          "targets": [
            {
              "refId": "A",
              "expr": "max by (exported_namespace, autoscaler, role) (model_autoscaler_demand_requests_per_second{exported_namespace=~\"$namespace\"})",
              "legendFormat": "{{"{{"}}autoscaler}} {{"{{"}}role}} demand"
            },
            {
              "refId": "B",
              "expr": "max by (exported_namespace, autoscaler, role) (model_autoscaler_capacity_requests_per_second{exported_namespace=~\"$namespace\"})",
              "legendFormat": "{{"{{"}}autoscaler}} {{"{{"}}role}} capacity"
            }
          ]
        },
        {
          "id": 9,
          "type": "timeseries",
          "title": "Attainment over the last hour",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "gridPos": {
            "x": 12,
            "y": 9,
            "w": 12,
            "h": 8
          },
          "fieldConfig": {
            "defaults": {
              "unit": "percentunit",
              "max": 1
            },
            "overrides": []
          },
          "targets": [
            {
              "refId": "A",
              "expr": "max by (exported_namespace, autoscaler) (model_autoscaler_attainment_ratio{exported_namespace=~\"$namespace\"})",
              "legendFormat": "{{"{{"}}autoscaler}}"
            },
            {
              "refId": "B",
              "expr": "max by (exported_namespace, autoscaler) (model_autoscaler_objective_ratio{exported_namespace=~\"$namespace\"})",
              "legendFormat": "{{"{{"}}autoscaler}} objective"
            }
          ]
        },
        {
          "id": 10,
          "type": "timeseries",
          "title": "Cost an hour",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "gridPos": {
            "x": 0,
            "y": 17,
            "w": 12,
            "h": 8
          },
          "fieldConfig": {
            "defaults": {
              "unit": "short",
              "min": 0
            },
            "overrides": []
          },
          "targets": [
            {
              "refId": "A",
              "expr": "sum by (exported_namespace, autoscaler) (max by (exported_namespace, autoscaler, variant_name) (model_autoscaler_cost_per_hour{exported_namespace=~\"$namespace\"}))",
              "legendFormat": "{{"{{"}}autoscaler}}"
            }
          ]
        },
        {
          "id": 11,
          "type": "timeseries",
          "title": "Holds",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "gridPos": {
            "x": 12,
            "y": 17,
            "w": 12,
            "h": 8
          },
          "fieldConfig": {
            "defaults": {
              "unit": "short",
              "min": 0,
              "max": 1,
              "custom": {
                "drawStyle": "bars",
                "fillOpacity": 60
              }
            },
            "overrides": []
          },
          "targets": [
            {
              "refId": "A",
              "expr": "max by (exported_namespace, autoscaler, variant_name, reason) (model_autoscaler_hold{exported_namespace=~\"$namespace\"})",
              "legendFormat": "{{"{{"}}variant_name}}: {{"{{"}}reason}}"
            }
          ]
        },
        {
          "id": 12,
          "type": "timeseries",
          "title": "Decisions and replicas, also in shadow",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "gridPos": {
            "x": 0,
            "y": 25,
            "w": 12,
            "h": 8
          },
          "fieldConfig": {
            "defaults": {
              "unit": "short",
              "min": 0
            },
            "overrides": []
          },
          "targets": [
            {
              "refId": "A",
              "expr": "max by (exported_namespace, autoscaler, variant_name) (model_autoscaler_desired_replicas{exported_namespace=~\"$namespace\"})",
              "legendFormat": "{{"{{"}}variant_name}} decided"
            },
            {
              "refId": "B",
              "expr": "max by (exported_namespace, autoscaler, variant_name) (model_autoscaler_replicas{exported_namespace=~\"$namespace\"})",
              "legendFormat": "{{"{{"}}variant_name}} replicas"
            }
          ]
        },
        {
          "id": 13,
          "type": "timeseries",
          "title": "Utilization",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "gridPos": {
            "x": 12,
            "y": 25,
            "w": 12,
            "h": 8
          },
          "fieldConfig": {
            "defaults": {
              "unit": "percentunit",
              "min": 0
            },
            "overrides": []
          },
          "targets": [
            {
              "refId": "A",
              "expr": "max by (exported_namespace, variant_name) (wva_saturation_utilization{exported_namespace=~\"$namespace\"})",
              "legendFormat": "{{"{{"}}variant_name}}"
            }
          ]
        },
        {
          "id": 2,
          "type": "timeseries",
          "title": "Replicas by accelerator",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "gridPos": {
            "x": 0,
            "y": 33,
            "w": 12,
            "h": 8
          },
          "fieldConfig": {
            "defaults": {
              "unit": "short",
              "min": 0
            },
            "overrides": []
          },
          "targets": [
            {
              "refId": "A",
              "expr": "sum by (accelerator_type) (wva_current_replicas{exported_namespace=~\"$namespace\"})",
              "legendFormat": "{{"{{"}}accelerator_type}}"
            }
          ]
        },
        {
          "id": 3,
          "type": "timeseries",
          "title": "KV cache in use",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "gridPos": {
            "x": 12,
            "y": 33,
            "w": 12,
            "h": 8
          },
          "fieldConfig": {
            "defaults": {
              "unit": "percentunit",
              "min": 0
            },
            "overrides": []
          },
          "targets": [
            {
              "refId": "A",
              "expr": "avg by (namespace, model_name) (vllm:kv_cache_usage_perc{namespace=~\"$namespace\"} or vllm:gpu_cache_usage_perc{namespace=~\"$namespace\"})",
              "legendFormat": "{{"{{"}}model_name}}"
            }
          ]
        },
        {
          "id": 4,
          "type": "timeseries",
          "title": "Requests waiting",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "gridPos": {
            "x": 0,
            "y": 41,
            "w": 12,
            "h": 8
          },
          "fieldConfig": {
            "defaults": {
              "unit": "short",
              "min": 0
            },
            "overrides": []
          },
          "targets": [
            {
              "refId": "A",
              "expr": "sum by (namespace, model_name) (vllm:num_requests_waiting{namespace=~\"$namespace\"})",
              "legendFormat": "{{"{{"}}model_name}}"
            }
          ]
        },
        {
          "id": 5,
          "type": "timeseries",
          "title": "Scalings in the last hour",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "gridPos": {
            "x": 12,
            "y": 41,
            "w": 12,
            "h": 8
          },
          "fieldConfig": {
            "defaults": {
              "unit": "short",
              "min": 0
            },
            "overrides": []
          },
          "targets": [
            {
              "refId": "A",
              "expr": "sum by (direction, reason) (increase(wva_replica_scaling_total{exported_namespace=~\"$namespace\"}[1h]))",
              "legendFormat": "{{"{{"}}direction}}: {{"{{"}}reason}}"
            }
          ]
        },
        {
          "id": 6,
          "type": "timeseries",
          "title": "Runs",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "gridPos": {
            "x": 0,
            "y": 49,
            "w": 12,
            "h": 8
          },
          "fieldConfig": {
            "defaults": {
              "unit": "ops",
              "min": 0
            },
            "overrides": []
          },
          "targets": [
            {
              "refId": "A",
              "expr": "sum by (function, outcome) (rate(ebbtide_runs_total[5m]))",
              "legendFormat": "{{"{{"}}function}} {{"{{"}}outcome}}"
            }
          ]
        },
        {
          "id": 7,
          "type": "timeseries",
          "title": "Time of a cycle, 95th percentile",
          "datasource": {
            "type": "prometheus",
            "uid": "${datasource}"
          },
          "gridPos": {
            "x": 12,
            "y": 49,
            "w": 12,
            "h": 8
          },
          "fieldConfig": {
            "defaults": {
              "unit": "s",
              "min": 0
            },
            "overrides": []
          },
          "targets": [
            {
              "refId": "A",
              "expr": "histogram_quantile(0.95, sum by (le) (rate(ebbtide_run_duration_seconds_bucket{function=\"evaluate\"}[5m])))",
              "legendFormat": "evaluate"
            }
          ]
        }
      ]
    }
{{- end }}
