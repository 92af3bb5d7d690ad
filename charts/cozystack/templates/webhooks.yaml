{{- /* Written by ebbtide manifests --chart. Do not edit. */}}
{{- $f := fromJson (include "cozystack.facts" $) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation) }}
  annotations:
    admissions.enforcer/disabled: "true"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
webhooks:
  {{- if has (get $f.settings "GPU_ONLY") (list "" "false") }}
  - name: tenant-quota-guard.cozystack.ebbtide.dev
    clientConfig:
      service:
        namespace: {{ toJson $.Release.Namespace }}
        name: {{ toJson (print $f.installation "-bridge") }}
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: NoneOnDryRun
    failurePolicy: Fail
    timeoutSeconds: 8
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - resourcequotas/status
        operations:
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
    objectSelector:
      matchLabels:
        quota.cozystack.io/managed-by: tenant-quota-controller
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - name: gpu-validate-device.cozystack.ebbtide.dev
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
          - gpu.cozystack.io
        apiVersions:
          - v1alpha1
        resources:
          - gpudevices
        operations:
          - CREATE
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - default
        - key: cozystack.io/system
          operator: NotIn
          values:
            - "true"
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
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - name: gpu-guard-device.cozystack.ebbtide.dev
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
          - gpu.cozystack.io
        apiVersions:
          - v1alpha1
        resources:
          - gpudevices
        operations:
          - UPDATE
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - default
        - key: cozystack.io/system
          operator: NotIn
          values:
            - "true"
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
  {{- end }}
  {{- if eq (get $f.settings "ENABLE_GPU") "true" }}
  - name: gpu-refuse-migration.cozystack.ebbtide.dev
    clientConfig:
      service:
        namespace: {{ toJson $.Release.Namespace }}
        name: {{ toJson (print $f.installation "-bridge") }}
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 10
    rules:
      - apiGroups:
          - kubevirt.io
        apiVersions:
          - v1
        resources:
          - virtualmachineinstancemigrations
        operations:
          - CREATE
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - default
        - key: cozystack.io/system
          operator: NotIn
          values:
            - "true"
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
  {{- end }}
{{- if eq (get $f.settings "ENABLE_GPU") "true" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ toJson (print "ebbtide." $.Release.Namespace "." $f.installation) }}
  annotations:
    admissions.enforcer/disabled: "true"
  labels:
    app.kubernetes.io/name: cozystack
    app.kubernetes.io/instance: {{ toJson $f.installation }}
    ebbtide.dev/installation: {{ toJson $f.installation }}
webhooks:
  - name: gpu-mutate-vmi.cozystack.ebbtide.dev
    clientConfig:
      service:
        namespace: {{ toJson $.Release.Namespace }}
        name: {{ toJson (print $f.installation "-bridge") }}
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    failurePolicy: Fail
    timeoutSeconds: 15
    rules:
      - apiGroups:
          - kubevirt.io
        apiVersions:
          - v1
        resources:
          - virtualmachineinstances
        operations:
          - CREATE
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - default
        - key: cozystack.io/system
          operator: NotIn
          values:
            - "true"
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
    objectSelector:
      matchLabels:
        gpu.cozystack.io/device-reference: "true"
  - name: gpu-pin-launcher.cozystack.ebbtide.dev
    clientConfig:
      service:
        namespace: {{ toJson $.Release.Namespace }}
        name: {{ toJson (print $f.installation "-bridge") }}
        port: 443
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
    failurePolicy: Fail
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
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - default
        - key: cozystack.io/system
          operator: NotIn
          values:
            - "true"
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
    objectSelector:
      matchLabels:
        gpu.cozystack.io/device-reference: "true"
        kubevirt.io: virt-launcher
{{- end }}
