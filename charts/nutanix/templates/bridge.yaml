{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "nutanix.facts" $) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ toJson (print $f.installation "-bridge") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: bridge
spec:
  selector:
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: bridge
  ports:
    - name: events
      port: 80
      targetPort: 8082
    {{- if $f.secureMetrics }}
    - name: https
      port: 8443
      targetPort: 8443
    {{- end }}
    {{- if not $f.secureMetrics }}
    - name: http
      port: 8443
      targetPort: 8443
    {{- end }}
    - name: webhook
      port: 443
      targetPort: {{ toJson $.Values.webhookPort }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ toJson (print $f.installation "-peers") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: bridge
  ports:
    - name: tcp-events
      port: 8082
      targetPort: 8082
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ toJson (print $f.installation "-bridge") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: bridge
spec:
  replicas: {{ toJson $.Values.bridge.replicas }}
  selector:
    matchLabels:
      ebbtide.dev/installation: {{ toJson $f.installation }}
      app.kubernetes.io/component: bridge
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nutanix
        app.kubernetes.io/instance: {{ toJson $f.installation }}
        ebbtide.dev/installation: {{ toJson $f.installation }}
        app.kubernetes.io/component: bridge
      annotations:
        traffic.sidecar.istio.io/excludeInboundPorts: {{ toJson (print "8443," $.Values.webhookPort) }}
    spec:
      serviceAccountName: {{ toJson (print $f.installation "-bridge") }}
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
            - bridge
            - nutanix
          env:
            {{- range $f.bridge.settings }}
            - {{ toJson . }}
            {{- end }}
            - name: POD_NAMESPACE
              value: {{ toJson $.Release.Namespace }}
            - name: NODE_OPTIONS
              {{- if $f.bridge.heap }}
              value: {{ toJson (print "--max-old-space-size=" $f.bridge.heap " --max-semi-space-size=4") }}
              {{- else }}
              value: --max-semi-space-size=4
              {{- end }}
            - name: TOKEN_FILE
              value: /var/run/secrets/ebbtide.dev/token
            - name: BRIDGE_ACCOUNT
              value: {{ toJson (print $.Release.Namespace "/" $f.installation "-bridge") }}
            - name: K_SINK
              {{- if eq $f.mode "knative" }}
              value: {{ toJson (print "http://" $f.installation "-functions." $.Release.Namespace ".svc." $.Values.clusterDomain) }}
              {{- else }}
              value: {{ toJson (print "http://" $f.installation "-functions." $.Release.Namespace ".svc") }}
              {{- end }}
            - name: ADMISSION_SINK
              {{- if eq $f.mode "knative" }}
              value: {{ toJson (print "http://" $f.installation "-webhooks." $.Release.Namespace ".svc") }}
              {{- else }}
              value: {{ toJson (print "http://" $f.installation "-admission." $.Release.Namespace ".svc") }}
              {{- end }}
            - name: LEADER_ELECT
              value: "true"
            - name: LEADER_ELECTION_ID
              value: {{ toJson (default (ternary "f265110d.cluster.x-k8s.io" (print $f.installation "-bridge") (empty $f.instance)) (get $f.settings "LEADER_ELECTION_ID")) }}
            - name: METRICS_BIND_ADDRESS
              value: :8443
            - name: METRICS_SECURE
              {{- if $f.secureMetrics }}
              value: "true"
              {{- else }}
              value: "false"
              {{- end }}
            {{- if and $f.secureMetrics $.Values.monitoring.serviceMonitor }}
            - name: METRICS_CERT_SECRET
              value: {{ toJson (print $f.installation "-metrics") }}
            {{- end }}
            - name: HEALTH_PROBE_BIND_ADDRESS
              value: :8081
            - name: EVENTS_BIND_ADDRESS
              value: :8082
            - name: WEBHOOK_BIND_ADDRESS
              value: {{ toJson (print ":" $.Values.webhookPort) }}
            {{- if $f.allowsAnyone }}
            - name: ALLOW_UNAUTHENTICATED
              value: "true"
            {{- end }}
            {{- if not $f.allowsAnyone }}
            - name: ALLOW_SENDERS
              {{- if $f.senders }}
              value: {{ toJson (print $.Release.Namespace "/" $f.installation "-functions," (join "," $f.senders)) }}
              {{- else }}
              value: {{ toJson (print $.Release.Namespace "/" $f.installation "-functions") }}
              {{- end }}
            {{- end }}
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          envFrom:
            - configMapRef:
                name: {{ toJson (print $f.installation "-settings") }}
                optional: true
          resources: {{ toJson $f.bridge.resources }}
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
          ports:
            - name: events
              containerPort: 8082
            {{- if $f.secureMetrics }}
            - name: https
              containerPort: 8443
            {{- end }}
            {{- if not $f.secureMetrics }}
            - name: http
              containerPort: 8443
            {{- end }}
            - name: webhook
              containerPort: {{ toJson $.Values.webhookPort }}
          startupProbe:
            httpGet:
              path: /healthz
              port: 8081
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 300
          readinessProbe:
            httpGet:
              path: /readyz
              port: 8081
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: 8081
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              exec:
                command:
                  - node
                  - -e
                  - setTimeout(() => {}, 5000)
      volumes:
        - name: token
          projected:
            sources:
              - serviceAccountToken:
                  audience: ebbtide.dev/nutanix
                  expirationSeconds: 3600
                  path: token
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              ebbtide.dev/installation: {{ toJson $f.installation }}
              app.kubernetes.io/component: bridge
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ toJson (print $f.installation "-bridge") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: bridge
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      ebbtide.dev/installation: {{ toJson $f.installation }}
      app.kubernetes.io/component: bridge
