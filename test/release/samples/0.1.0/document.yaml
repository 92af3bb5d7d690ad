apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-1
  namespace: system
  name: sample.seen
  labels:
    ebbtide.dev/document: sample.seen
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["blog",{"at":0}],["docs",{"at":1}],["mail",{"at":2}],["shop",{"at":3}],["status",{"at":4}],["store",{"at":5}],["wiki",{"at":6}],["www",{"at":7}]]}'
