# Tells kustomize where a Knative Service has its Pod. knative/generate.sh copies this file into each base.
nameReference:
  - kind: ConfigMap
    version: v1
    fieldSpecs:
      - { group: serving.knative.dev, kind: Service, path: spec/template/spec/containers/envFrom/configMapRef/name }
      - { group: serving.knative.dev, kind: Service, path: spec/template/spec/volumes/configMap/name }
  - kind: Secret
    version: v1
    fieldSpecs:
      - { group: serving.knative.dev, kind: Service, path: spec/template/spec/containers/envFrom/secretRef/name }
      - { group: serving.knative.dev, kind: Service, path: spec/template/spec/volumes/secret/secretName }
      - { group: serving.knative.dev, kind: Service, path: spec/template/spec/imagePullSecrets/name }
commonLabels:
  # kustomize's own rule gives every kind named Service a selector, which Knative refuses. It drops that rule for a narrower
  # one with the same path, so the first of these takes its place, and the second labels the selectors that exist.
  - { group: none.ebbtide.dev, version: v1, kind: Service, path: spec/selector, create: true }
  - { version: v1, kind: Service, path: /spec/selector }
  - { group: serving.knative.dev, kind: Service, path: spec/template/metadata/labels, create: true }
templateLabels:
  - { group: serving.knative.dev, kind: Service, path: spec/template/metadata/labels, create: true }
commonAnnotations:
  - { group: serving.knative.dev, kind: Service, path: spec/template/metadata/annotations, create: true }
# The Pods find each other and their state by names that kustomize cannot rewrite. These paths lead nowhere, so an overlay
# that would rename the objects stops, and its error quotes the path.
namePrefix:
  - kind: PodDisruptionBudget
    path: metadata/name/namePrefix cannot rename an Ebbtide set, whose Pods go by these names. Use ebbtide manifests --controller-instance
nameSuffix:
  - kind: PodDisruptionBudget
    path: metadata/name/nameSuffix cannot rename an Ebbtide set, whose Pods go by these names. Use ebbtide manifests --controller-instance
