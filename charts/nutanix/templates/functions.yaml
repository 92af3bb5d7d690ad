{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "nutanix.facts" $) }}
{{- if eq $f.mode "knative" }}
---
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: {{ toJson (print $f.installation "-functions") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: functions
    networking.knative.dev/visibility: cluster-local
spec:
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nutanix
        app.kubernetes.io/instance: {{ toJson $f.installation }}
        ebbtide.dev/installation: {{ toJson $f.installation }}
        app.kubernetes.io/component: functions
    spec:
      timeoutSeconds: 150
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
            - serve
            - nutanix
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
            - name: BRIDGE_ACCOUNT
              value: {{ toJson (print $.Release.Namespace "/" $f.installation "-bridge") }}
          envFrom:
            - configMapRef:
                name: {{ toJson (print $f.installation "-settings") }}
                optional: true
            - secretRef:
                name: {{ toJson (print $f.installation "-secret-settings") }}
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
            - name: files
              mountPath: /etc/ebbtide/files
              readOnly: true
            - name: secret-files
              mountPath: /etc/ebbtide/secret-files
              readOnly: true
          ports:
            - containerPort: 8080
          readinessProbe:
            httpGet:
              path: /readyz
      volumes:
        - name: files
          configMap:
            name: {{ toJson (print $f.installation "-files") }}
            optional: true
        - name: secret-files
          secret:
            secretName: {{ toJson (print $f.installation "-secret-files") }}
            optional: true
{{- end }}
{{- if eq $f.mode "knative" }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ toJson (print $f.installation "-webhooks") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: webhooks
spec:
  selector:
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: webhooks
  ports:
    - name: http
      port: 80
      targetPort: 8080
{{- end }}
{{- if eq $f.mode "knative" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ toJson (print $f.installation "-webhooks") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: webhooks
spec:
  replicas: {{ toJson $.Values.functions.replicas }}
  selector:
    matchLabels:
      ebbtide.dev/installation: {{ toJson $f.installation }}
      app.kubernetes.io/component: webhooks
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nutanix
        app.kubernetes.io/instance: {{ toJson $f.installation }}
        ebbtide.dev/installation: {{ toJson $f.installation }}
        app.kubernetes.io/component: webhooks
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
            - serve
            - nutanix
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
            - name: BRIDGE_ACCOUNT
              value: {{ toJson (print $.Release.Namespace "/" $f.installation "-bridge") }}
          envFrom:
            - configMapRef:
                name: {{ toJson (print $f.installation "-settings") }}
                optional: true
            - secretRef:
                name: {{ toJson (print $f.installation "-secret-settings") }}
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
            - name: files
              mountPath: /etc/ebbtide/files
              readOnly: true
            - name: secret-files
              mountPath: /etc/ebbtide/secret-files
              readOnly: true
          ports:
            - containerPort: 8080
          startupProbe:
            httpGet:
              path: /healthz
              port: 8080
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 300
          readinessProbe:
            httpGet:
              path: /readyz
              port: 8080
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: 8080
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
        - name: files
          configMap:
            name: {{ toJson (print $f.installation "-files") }}
            optional: true
        - name: secret-files
          secret:
            secretName: {{ toJson (print $f.installation "-secret-files") }}
            optional: true
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              ebbtide.dev/installation: {{ toJson $f.installation }}
              app.kubernetes.io/component: webhooks
{{- end }}
{{- if eq $f.mode "knative" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ toJson (print $f.installation "-webhooks") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: webhooks
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      ebbtide.dev/installation: {{ toJson $f.installation }}
      app.kubernetes.io/component: webhooks
{{- end }}
{{- if eq $f.mode "deployment" }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ toJson (print $f.installation "-functions") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: functions
spec:
  selector:
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: functions
  ports:
    - name: http
      port: 80
      targetPort: 8080
{{- end }}
{{- if eq $f.mode "deployment" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ toJson (print $f.installation "-functions") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: functions
spec:
  replicas: {{ toJson $.Values.functions.replicas }}
  selector:
    matchLabels:
      ebbtide.dev/installation: {{ toJson $f.installation }}
      app.kubernetes.io/component: functions
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nutanix
        app.kubernetes.io/instance: {{ toJson $f.installation }}
        ebbtide.dev/installation: {{ toJson $f.installation }}
        app.kubernetes.io/component: functions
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
            - serve
            - nutanix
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
            - name: BRIDGE_ACCOUNT
              value: {{ toJson (print $.Release.Namespace "/" $f.installation "-bridge") }}
          envFrom:
            - configMapRef:
                name: {{ toJson (print $f.installation "-settings") }}
                optional: true
            - secretRef:
                name: {{ toJson (print $f.installation "-secret-settings") }}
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
            - name: files
              mountPath: /etc/ebbtide/files
              readOnly: true
            - name: secret-files
              mountPath: /etc/ebbtide/secret-files
              readOnly: true
          ports:
            - containerPort: 8080
          startupProbe:
            httpGet:
              path: /healthz
              port: 8080
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 300
          readinessProbe:
            httpGet:
              path: /readyz
              port: 8080
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: 8080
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
        - name: files
          configMap:
            name: {{ toJson (print $f.installation "-files") }}
            optional: true
        - name: secret-files
          secret:
            secretName: {{ toJson (print $f.installation "-secret-files") }}
            optional: true
      terminationGracePeriodSeconds: 150
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              ebbtide.dev/installation: {{ toJson $f.installation }}
              app.kubernetes.io/component: functions
{{- end }}
{{- if eq $f.mode "deployment" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ toJson (print $f.installation "-functions") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: functions
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      ebbtide.dev/installation: {{ toJson $f.installation }}
      app.kubernetes.io/component: functions
{{- end }}
{{- if eq $f.mode "deployment" }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ toJson (print $f.installation "-admission") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: admission
spec:
  selector:
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: admission
  ports:
    - name: http
      port: 80
      targetPort: 8080
{{- end }}
{{- if eq $f.mode "deployment" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ toJson (print $f.installation "-admission") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: admission
spec:
  replicas: {{ toJson $.Values.functions.replicas }}
  selector:
    matchLabels:
      ebbtide.dev/installation: {{ toJson $f.installation }}
      app.kubernetes.io/component: admission
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nutanix
        app.kubernetes.io/instance: {{ toJson $f.installation }}
        ebbtide.dev/installation: {{ toJson $f.installation }}
        app.kubernetes.io/component: admission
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
            - serve
            - nutanix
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
            - name: BRIDGE_ACCOUNT
              value: {{ toJson (print $.Release.Namespace "/" $f.installation "-bridge") }}
          envFrom:
            - configMapRef:
                name: {{ toJson (print $f.installation "-settings") }}
                optional: true
            - secretRef:
                name: {{ toJson (print $f.installation "-secret-settings") }}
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
            - name: files
              mountPath: /etc/ebbtide/files
              readOnly: true
            - name: secret-files
              mountPath: /etc/ebbtide/secret-files
              readOnly: true
          ports:
            - containerPort: 8080
          startupProbe:
            httpGet:
              path: /healthz
              port: 8080
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 300
          readinessProbe:
            httpGet:
              path: /readyz
              port: 8080
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: 8080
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
        - name: files
          configMap:
            name: {{ toJson (print $f.installation "-files") }}
            optional: true
        - name: secret-files
          secret:
            secretName: {{ toJson (print $f.installation "-secret-files") }}
            optional: true
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              ebbtide.dev/installation: {{ toJson $f.installation }}
              app.kubernetes.io/component: admission
{{- end }}
{{- if eq $f.mode "deployment" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ toJson (print $f.installation "-admission") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: admission
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      ebbtide.dev/installation: {{ toJson $f.installation }}
      app.kubernetes.io/component: admission
{{- end }}
