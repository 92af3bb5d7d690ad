apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-19
  namespace: system
  name: model-serving-config-last-valid
  labels:
    app.kubernetes.io/managed-by: modelmesh-controller
    app.kubernetes.io/instance: modelmesh-controller
    app.kubernetes.io/name: modelmesh-controller
  resourceVersion: "1"
data:
  v1.config.yaml: |
    podsPerRuntime: 7
    inferenceServiceName: models
