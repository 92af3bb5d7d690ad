apiVersion: v1
kind: Service
metadata:
  uid: uid-blog
  namespace: web
  name: blog
  resourceVersion: "1"
  finalizers:
    - ebbtide.dev/sample.keep
  annotations:
    children.ebbtide.dev/sample.keep: '{"version":1,"children":[{"kind":"v1/ConfigMap","namespace":"edge","name":"route"}]}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-9
  namespace: edge
  name: route
  annotations:
    ebbtide.dev/parent: v1 uid-blog v1/Service web/blog
  resourceVersion: "1"
  managedFields:
    - manager: sample/keep
      operation: Apply
