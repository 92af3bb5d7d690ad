apiVersion: v1
kind: ConfigMap
metadata:
  uid: uid-12
  namespace: cozy-system
  name: cozystack-gpu-state
  resourceVersion: "1"
data:
  version: "1"
  degradedSince: '{"nvidia.com/GH100@node-1":"2030-01-01T00:00:00.000Z"}'
  attachedSince: '{"tenant-a/gpu/vm":"2030-01-01T00:00:01.500Z"}'
  bookings: '{"uid-gpu":"4711"}'
