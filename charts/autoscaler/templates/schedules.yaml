{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "autoscaler.facts" $) }}
{{- if eq $.Values.trigger "pingsource" }}
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: {{ toJson (include "autoscaler.shortName" (print $f.installation "-evaluate")) }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: ticker
spec:
  {{- if and (get $f.settings "GLOBAL_OPT_INTERVAL") (regexMatch "^@|\\s" (get $f.settings "GLOBAL_OPT_INTERVAL")) }}
  schedule: {{ toJson (get $f.settings "GLOBAL_OPT_INTERVAL") }}
  {{- else if not (get $f.settings "GLOBAL_OPT_INTERVAL") }}
  schedule: "*/30 * * * * *"
  {{- else }}
  schedule: {{ toJson (get (dict "1000" "*/1 * * * * *" "2000" "*/2 * * * * *" "3000" "*/3 * * * * *" "4000" "*/4 * * * * *" "5000" "*/5 * * * * *" "6000" "*/6 * * * * *" "10000" "*/10 * * * * *" "12000" "*/12 * * * * *" "15000" "*/15 * * * * *" "20000" "*/20 * * * * *" "30000" "*/30 * * * * *" "60000" "*/1 * * * *" "120000" "*/2 * * * *" "180000" "*/3 * * * *" "240000" "*/4 * * * *" "300000" "*/5 * * * *" "360000" "*/6 * * * *" "600000" "*/10 * * * *" "720000" "*/12 * * * *" "900000" "*/15 * * * *" "1200000" "*/20 * * * *" "1800000" "*/30 * * * *" "3600000" "0 */1 * * *" "7200000" "0 */2 * * *" "10800000" "0 */3 * * *" "14400000" "0 */4 * * *" "21600000" "0 */6 * * *" "28800000" "0 */8 * * *" "43200000" "0 */12 * * *" "86400000" "0 0 * * *") (include "autoscaler.milliseconds" (get $f.settings "GLOBAL_OPT_INTERVAL"))) }}
  {{- end }}
  {{- if get $f.settings "GLOBAL_OPT_TIME_ZONE" }}
  timezone: {{ toJson (get $f.settings "GLOBAL_OPT_TIME_ZONE") }}
  {{- else }}
  timezone: UTC
  {{- end }}
  sink:
    ref:
      apiVersion: v1
      kind: Service
      name: {{ toJson (print $f.installation "-bridge") }}
    uri: /evaluate
    {{- if not $f.allowsAnyone }}
    audience: ebbtide.dev/autoscaler
    {{- end }}
{{- end }}
{{- if eq $.Values.trigger "cronjob" }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ toJson (include "autoscaler.shortName" (print $f.installation "-evaluate")) }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: autoscaler
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: ticker
spec:
  {{- if regexMatch "^@|\\s" (get $f.settings "GLOBAL_OPT_INTERVAL") }}
  schedule: {{ toJson (get $f.settings "GLOBAL_OPT_INTERVAL") }}
  {{- else }}
  schedule: {{ toJson (get (dict "60000" "*/1 * * * *" "120000" "*/2 * * * *" "180000" "*/3 * * * *" "240000" "*/4 * * * *" "300000" "*/5 * * * *" "360000" "*/6 * * * *" "600000" "*/10 * * * *" "720000" "*/12 * * * *" "900000" "*/15 * * * *" "1200000" "*/20 * * * *" "1800000" "*/30 * * * *" "3600000" "0 */1 * * *" "7200000" "0 */2 * * *" "10800000" "0 */3 * * *" "14400000" "0 */4 * * *" "21600000" "0 */6 * * *" "28800000" "0 */8 * * *" "43200000" "0 */12 * * *" "86400000" "0 0 * * *") (include "autoscaler.milliseconds" (get $f.settings "GLOBAL_OPT_INTERVAL"))) }}
  {{- end }}
  {{- if get $f.settings "GLOBAL_OPT_TIME_ZONE" }}
  timeZone: {{ toJson (get $f.settings "GLOBAL_OPT_TIME_ZONE") }}
  {{- else }}
  timeZone: UTC
  {{- end }}
  {{- if get $f.settings "GLOBAL_OPT_STARTING_DEADLINE" }}
  startingDeadlineSeconds: {{ toJson (max 10 (div (add (include "autoscaler.milliseconds" (get $f.settings "GLOBAL_OPT_STARTING_DEADLINE")) 999) 1000)) }}
  {{- else if regexMatch "^@|\\s" (get $f.settings "GLOBAL_OPT_INTERVAL") }}
  startingDeadlineSeconds: 3600
  {{- else }}
  startingDeadlineSeconds: {{ toJson (max 10 (div (add (include "autoscaler.milliseconds" (get $f.settings "GLOBAL_OPT_INTERVAL")) 999) 1000)) }}
  {{- end }}
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      backoffLimit: 4
      podFailurePolicy:
        rules:
          - action: FailJob
            onExitCodes:
              operator: In
              values:
                - 1
                - 2
      activeDeadlineSeconds: 465
      template:
        metadata:
          labels:
            app.kubernetes.io/name: autoscaler
            app.kubernetes.io/instance: {{ toJson $f.installation }}
            ebbtide.dev/installation: {{ toJson $f.installation }}
            app.kubernetes.io/component: ticker
          annotations:
            sidecar.istio.io/nativeSidecar: "true"
        spec:
          serviceAccountName: {{ toJson (print $f.installation "-functions") }}
          enableServiceLinks: false
          {{- with $.Values.imagePullSecrets }}
          imagePullSecrets: {{ toJson . }}
          {{- end }}
          {{- with $.Values.nodeSelector }}
          nodeSelector: {{ toJson . }}
          {{- end }}
          {{- with $.Values.tolerations }}
          tolerations: {{ toJson . }}
          {{- end }}
          {{- with $.Values.affinity }}
          affinity: {{ toJson . }}
          {{- end }}
          {{- with $.Values.priorityClassName }}
          priorityClassName: {{ toJson . }}
          {{- end }}
          containers:
            - name: ebbtide
              image: {{ toJson $f.image }}
              {{- with $.Values.image.pullPolicy }}
              imagePullPolicy: {{ toJson . }}
              {{- end }}
              args:
                - invoke
                - autoscaler/evaluate
                - {{ toJson (print "--url=http://" $f.installation "-bridge." $.Release.Namespace ".svc") }}
                - --tick-id=$(EBBTIDE_JOB_UID)
                - --tick
                - --wait
              env:
                {{- range $f.functions.settings }}
                - {{ toJson . }}
                {{- end }}
                - name: POD_NAMESPACE
                  value: {{ toJson $.Release.Namespace }}
                {{- if $f.functions.heap }}
                - name: NODE_OPTIONS
                  value: {{ toJson (print "--max-old-space-size=" $f.functions.heap) }}
                {{- end }}
                - name: TOKEN_FILE
                  value: /var/run/secrets/ebbtide.dev/token
                - name: EBBTIDE_JOB_UID
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.labels['batch.kubernetes.io/controller-uid']
              envFrom:
                - configMapRef:
                    name: {{ toJson (print $f.installation "-settings") }}
                    optional: true
              resources: {{ toJson $f.functions.resources }}
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                seccompProfile:
                  type: RuntimeDefault
              volumeMounts:
                - name: token
                  mountPath: /var/run/secrets/ebbtide.dev
                  readOnly: true
          volumes:
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      audience: ebbtide.dev/autoscaler
                      expirationSeconds: 3600
                      path: token
          automountServiceAccountToken: false
          restartPolicy: Never
{{- end }}
