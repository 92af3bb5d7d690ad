{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "tortoise.facts" $) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation) }}
  annotations:
    admissions.enforcer/disabled: "true"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
webhooks:
  - name: validate-tortoise.tortoise.ebbtide.dev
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
          - autoscaling.mercari.com
        apiVersions:
          - v1beta3
        resources:
          - tortoises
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
  - name: validate-hpa.tortoise.ebbtide.dev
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
          - autoscaling
        apiVersions:
          - v2
        resources:
          - horizontalpodautoscalers
        operations:
          - DELETE
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
        - key: kubernetes.io/metadata.name
          operator: In
          values:
            - {{ toJson $.Release.Namespace }}
        {{- end }}
        {{- if and $f.watchNamespace (not (eq $f.watchNamespace $.Release.Namespace)) }}
        - key: kubernetes.io/metadata.name
          operator: In
          values:
            - {{ toJson $f.watchNamespace }}
        {{- end }}
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - {{ toJson $.Release.Namespace }}
            - kube-system
            - kube-node-lease
            - knative-serving
            - knative-eventing
            - kourier-system
            - aks-command
            - aks-istio-system
            - app-routing-system
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation) }}
  annotations:
    admissions.enforcer/disabled: "true"
  labels:
    app.kubernetes.io/name: tortoise
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
webhooks:
  - name: mutate-tortoise.tortoise.ebbtide.dev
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
          - autoscaling.mercari.com
        apiVersions:
          - v1beta3
        resources:
          - tortoises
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
  - name: mutate-hpa.tortoise.ebbtide.dev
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
          - autoscaling
        apiVersions:
          - v2
        resources:
          - horizontalpodautoscalers
        operations:
          - CREATE
          - UPDATE
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
        - key: kubernetes.io/metadata.name
          operator: In
          values:
            - {{ toJson $.Release.Namespace }}
        {{- end }}
        {{- if and $f.watchNamespace (not (eq $f.watchNamespace $.Release.Namespace)) }}
        - key: kubernetes.io/metadata.name
          operator: In
          values:
            - {{ toJson $f.watchNamespace }}
        {{- end }}
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - {{ toJson $.Release.Namespace }}
            - kube-system
            - kube-node-lease
            - knative-serving
            - knative-eventing
            - kourier-system
            - aks-command
            - aks-istio-system
            - app-routing-system
  - name: mutate-pod.tortoise.ebbtide.dev
    clientConfig:
      service:
        namespace: {{ toJson $.Release.Namespace }}
        name: {{ toJson (print $f.installation "-bridge") }}
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
    failurePolicy: Ignore
    timeoutSeconds: 10
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - pods
        operations:
          - CREATE
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        {{- if and $f.watchNamespace (eq $f.watchNamespace $.Release.Namespace) }}
        - key: kubernetes.io/metadata.name
          operator: In
          values:
            - {{ toJson $.Release.Namespace }}
        {{- end }}
        {{- if and $f.watchNamespace (not (eq $f.watchNamespace $.Release.Namespace)) }}
        - key: kubernetes.io/metadata.name
          operator: In
          values:
            - {{ toJson $f.watchNamespace }}
        {{- end }}
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - {{ toJson $.Release.Namespace }}
            - kube-system
            - kube-node-lease
            - knative-serving
            - knative-eventing
            - kourier-system
            - aks-command
            - aks-istio-system
            - app-routing-system
