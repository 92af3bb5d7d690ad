apiVersion: v1
kind: ConfigMap
metadata:
  namespace: system
  name: cozystack.reservations
  labels:
    ebbtide.dev/document: cozystack.reservations
  uid: uid-1
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["tenant-a",[{"namespace":"tenant-a-b","over":"4711","used":{"cpu":"2"},"at":1893456000000}]]]}'
