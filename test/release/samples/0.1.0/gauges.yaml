# With the object that they belong to.
apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-5
  namespace: system
  name: autoscaler.bridge.gauges
  labels:
    ebbtide.dev/document: autoscaler.bridge.gauges
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["variant llm/cheap",[{"name":"wva_desired_replicas","labels":{"variant_name":"cheap","namespace":"llm","accelerator_type":"H100"},"value":3},{"name":"wva_current_replicas","labels":{"variant_name":"cheap","namespace":"llm","accelerator_type":"H100"},"value":2},{"name":"wva_desired_ratio","labels":{"variant_name":"cheap","namespace":"llm","accelerator_type":"H100"},"value":1.5}]]]}'
---
apiVersion: llmd.ai/v1alpha1
kind: VariantAutoscaling
metadata:
  uid: uid-6
  namespace: llm
  name: cheap
  resourceVersion: "1"
spec:
  modelID: meta/model-1
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: cheap
  maxReplicas: 9
