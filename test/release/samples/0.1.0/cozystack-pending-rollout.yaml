# With the definition that the hash is of.
apiVersion: apps/v1
kind: Deployment
metadata:
  uid: uid-16
  namespace: cozy-system
  name: cozystack-api
  annotations:
    cozystack.io/pending-config-hash: c91546c0b9c14b6b9a095c33dc49b8d7624442839b30707b81689d68719857f0
    cozystack.io/pending-config-since: 2030-01-01T00:00:00.000Z
    cozystack.io/pending-config-version: "1"
  resourceVersion: "1"
spec:
  template: {}
---
apiVersion: cozystack.io/v1alpha1
kind: ApplicationDefinition
metadata:
  uid: uid-17
  name: redis
  resourceVersion: "1"
spec:
  application:
    kind: Redis
    singular: redis
    plural: redises
    openAPISchema: "{}"
  release:
    chartRef:
      kind: HelmChart
      name: redis
    prefix: redis-
