apiVersion: v1
kind: ConfigMap
metadata:
  namespace: system
  name: autoscaler.monitors
  labels:
    ebbtide.dev/document: autoscaler.monitors
  uid: uid-1
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["autoscaler-bridge",{"uid":"uid-monitor","resourceVersion":"7"}]]}'
