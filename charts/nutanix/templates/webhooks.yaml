{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "nutanix.facts" $) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation) }}
  annotations:
    admissions.enforcer/disabled: "true"
  labels:
    app.kubernetes.io/name: nutanix
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
webhooks:
  - name: default-image.nutanix.ebbtide.dev
    clientConfig:
      service:
        namespace: {{ toJson $.Release.Namespace }}
        name: {{ toJson (print $f.installation "-bridge") }}
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 10
    rules:
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta1
        resources:
          - nutanixmachinetemplates
        operations:
          - CREATE
          - UPDATE
        scope: Namespaced
    {{- if $f.watchNamespace }}
    namespaceSelector:
      matchExpressions:
        {{- if eq $f.watchNamespace $.Release.Namespace }}
        - key: kubernetes.io/metadata.name
          operator: In
          values:
            - {{ toJson $.Release.Namespace }}
        {{- end }}
        {{- if not (eq $f.watchNamespace $.Release.Namespace) }}
        - key: kubernetes.io/metadata.name
          operator: In
          values:
            - {{ toJson $f.watchNamespace }}
        {{- end }}
    {{- end }}
