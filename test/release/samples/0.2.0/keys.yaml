# From the end of a demo, with its namespace renamed.
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    ebbtide.dev/document: autoscaler.bridge.keys
  name: autoscaler.bridge.keys
  namespace: system
  resourceVersion: "256"
  uid: 5a8c23d8-5526-4bf8-a815-69f79b96d80a
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["model llm/llama",1]]}'
