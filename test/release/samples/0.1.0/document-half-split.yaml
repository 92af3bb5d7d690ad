# As document-split, after a crash part of the way: the frozen first part answers for the children that are missing.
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
  part.json: '{"layout":1,"version":1,"split":true,"entries":[["blog",{"at":0}],["docs",{"at":1}],["mail",{"at":2}],["shop",{"at":3}],["status",{"at":4}],["store",{"at":5}],["wiki",{"at":6}],["www",{"at":7}]]}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-9
  namespace: system
  name: sample.seen.0
  labels:
    ebbtide.dev/document: sample.seen
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":true,"entries":[["blog",{"at":0}],["docs",{"at":1}],["mail",{"at":2}],["store",{"at":5}],["wiki",{"at":6}],["www",{"at":7}]]}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-10
  namespace: system
  name: sample.seen.00
  labels:
    ebbtide.dev/document: sample.seen
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["mail",{"at":2}],["www",{"at":7}]]}'
