apiVersion: v1
kind: Namespace
metadata:
  uid: uid-13
  name: tenant-a
  annotations:
    quota.cozystack.io/plan: '{"budget":"cd35620f8a5cf8d9","pool":"tenant-a","shares":{"available":{"cpu":"6","memory":"12Gi"},"members":["tenant-a","tenant-a-b"]},"version":1}'
  resourceVersion: "1"
