# A Prometheus rule file. For the Prometheus Operator, make `groups` the spec of a PrometheusRule.
groups:
  - name: ebbtide-autoscaler
    rules:
      - alert: AutoscalerGaugesMissing
        # Having no gauge is right while nothing is declared. A cycle that ends and does not go idle shows that something is.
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
        labels: { severity: critical }
        annotations:
          summary: Prometheus has none of the autoscaler's gauges, so no HPA or alert can follow them. Check the bridge and its scrape.
      - alert: AutoscalerGaugeDuplicated
        expr: count by (exported_namespace, variant_name, controller_instance) (wva_desired_replicas) > 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.variant_name }} has several series, which an HPA may add up. Is WVA still running?"
      - alert: AutoscalerNotEvaluating
        # A cycle is never overdue between ticks, or while the schedule is idle or suspended.
        expr: |
          ebbtide_schedule_overdue_seconds{function="evaluate"} > 300
          or absent_over_time(ebbtide_schedule_overdue_seconds{function="evaluate"}[5m])
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A cycle is due and has not finished, so the gauges hold old decisions. Run ebbtide explain autoscaler/evaluate.
      - alert: AutoscalerWakeUpFailing
        expr: sum(increase(ebbtide_runs_total{function="wake",outcome!="done"}[5m])) > 2
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Models at zero may not start. Run ebbtide explain autoscaler/wake.
      - alert: ModelShortOfCapacity
        expr: |
          max by (exported_namespace, variant_name) (
            wva_short_of_capacity unless on (job, instance) ebbtide_schedule_suspended{function="evaluate"} == 1
          ) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The model of {{ $labels.variant_name }} needs more than it is getting. Run ebbtide autoscaler doctor."
      - alert: ModelAutoscalerNotReady
        # Longer than a model takes to load from zero.
        expr: model_autoscaler_ready == 0 unless on (job, instance) ebbtide_schedule_suspended{function="evaluate"} == 1
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.autoscaler }} is not doing what its mode says. See kubectl get modelautoscalers -o wide."
      - alert: AutoscalerWritesFailing
        expr: wva_unwritten_decisions > 0 unless on (job, instance) ebbtide_schedule_suspended{function="evaluate"} == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Some decisions cannot be stored or applied. See the WriteFailed Events, or the log of evaluate.
      - alert: AutoscalerDecisionNotFollowed
        expr: |
          wva_desired_replicas != wva_current_replicas
          unless on (job, instance) ebbtide_schedule_suspended{function="evaluate"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.variant_name }} is not at its desired replicas. Check its HPA's bounds and tolerance."
      - alert: AutoscalerFlapping
        expr: sum by (exported_namespace, variant_name) (increase(wva_replica_scaling_total{direction="down"}[1h])) > 10
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.variant_name }} has shrunk more than 10 times in an hour. Widen its thresholds."
