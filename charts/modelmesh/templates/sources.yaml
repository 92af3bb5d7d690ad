{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "modelmesh.facts" $) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ toJson (print $f.installation "-sources") }}
  namespace: {{ toJson $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: modelmesh
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
    app.kubernetes.io/component: sources
spec:
  replicas: 1
  selector:
    matchLabels:
      ebbtide.dev/installation: {{ toJson $f.installation }}
      app.kubernetes.io/component: sources
  template:
    metadata:
      labels:
        app.kubernetes.io/name: modelmesh
        app.kubernetes.io/instance: {{ toJson $f.installation }}
        ebbtide.dev/installation: {{ toJson $f.installation }}
        app.kubernetes.io/component: sources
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
            - sources
            - modelmesh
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
            - name: K_SINK
              value: {{ toJson (print "http://" $f.installation "-bridge." $.Release.Namespace ".svc") }}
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
            - name: token
              mountPath: /var/run/secrets/ebbtide.dev
              readOnly: true
            - name: files
              mountPath: /etc/ebbtide/files
              readOnly: true
            - name: secret-files
              mountPath: /etc/ebbtide/secret-files
              readOnly: true
      volumes:
        - name: token
          projected:
            sources:
              - serviceAccountToken:
                  audience: ebbtide.dev/modelmesh
                  expirationSeconds: 3600
                  path: token
        - name: files
          configMap:
            name: {{ toJson (print $f.installation "-files") }}
            optional: true
        - name: secret-files
          secret:
            secretName: {{ toJson (print $f.installation "-secret-files") }}
            optional: true
