apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-3
  namespace: system
  name: autoscaler.decisions
  labels:
    ebbtide.dev/document: autoscaler.decisions
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["llm/cheap",{"uid":"uid-cheap","decided":3,"isMeasured":true,"why":"Short of GPUs"}],["llm/new",{"uid":"uid-new","isMeasured":false,"why":"no metrics"}]]}'
