# Written with a smaller limit on a part, to keep it short.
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
  part.json: '{"layout":1,"version":1,"split":true,"entries":[]}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-2
  namespace: system
  name: sample.seen.0
  labels:
    ebbtide.dev/document: sample.seen
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":true,"entries":[]}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-3
  namespace: system
  name: sample.seen.00
  labels:
    ebbtide.dev/document: sample.seen
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["mail",{"at":2}],["www",{"at":7}]]}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-4
  namespace: system
  name: sample.seen.01
  labels:
    ebbtide.dev/document: sample.seen
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":true,"entries":[]}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-5
  namespace: system
  name: sample.seen.010
  labels:
    ebbtide.dev/document: sample.seen
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["store",{"at":5}],["wiki",{"at":6}]]}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-6
  namespace: system
  name: sample.seen.011
  labels:
    ebbtide.dev/document: sample.seen
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["blog",{"at":0}],["docs",{"at":1}]]}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-7
  namespace: system
  name: sample.seen.1
  labels:
    ebbtide.dev/document: sample.seen
  resourceVersion: "1"
data:
  part.json: '{"layout":1,"version":1,"split":false,"entries":[["shop",{"at":3}],["status",{"at":4}]]}'
