# The Service's spec and the managed fields are cut short.
apiVersion: v1
kind: Service
metadata:
  name: blog
  namespace: web
  uid: eadf6194-dd74-4dba-bd71-617f328c1db0
  resourceVersion: "214"
  annotations:
    children.ebbtide.dev/sample.keep: '{"version":2,"kinds":[{"kind":"v1/ConfigMap"}]}'
  finalizers:
    - ebbtide.dev/sample.keep
  managedFields:
    - manager: sandbox
      operation: Update
    - manager: sample/keep
      operation: Update
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: route
  namespace: edge
  uid: b38f739a-9994-4311-88f3-d3f0615ddc5b
  resourceVersion: "216"
  labels:
    ebbtide.dev/parent-uid: eadf6194-dd74-4dba-bd71-617f328c1db0
  annotations:
    ebbtide.dev/parent: v1 eadf6194-dd74-4dba-bd71-617f328c1db0 v1/Service web/blog
  managedFields:
    - manager: sample/keep
      operation: Apply
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: posts
  namespace: web
  uid: 785d1653-7d65-4b08-a393-0e3948039bdb
  resourceVersion: "217"
  annotations:
    ebbtide.dev/outlives: v1 eadf6194-dd74-4dba-bd71-617f328c1db0 v1/Service web/blog
  managedFields:
    - manager: sample/keep
      operation: Apply
