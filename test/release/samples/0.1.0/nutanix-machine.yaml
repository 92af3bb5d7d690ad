# A create that is under way, one that must wait, and the VM in Prism Central that the first one made.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: NutanixMachine
metadata:
  namespace: demo
  name: worker-1
  annotations:
    ebbtide.dev/vm-create: '{"version":1,"for":"worker-1","vmName":"demo-md-0-abcde","requestId":"3f2b8c1e-7a54-4d09-9c63-0e5d1b7a42f8","sentAt":"2030-01-01T00:00:00.000Z","task":"ZXJnb24=:91c0d6a4-52be-4f37-8a1d-6b3e07c9f215","quietAt":"2030-01-01T00:01:00.000Z"}'
    ebbtide.dev/vm-op: '{"version":1,"kind":"powerOn","task":"ZXJnb24=:c47e1f90-3d68-4b25-a7f4-82d95e60b1c3","at":"2030-01-01T00:02:00.000Z"}'
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: NutanixMachine
metadata:
  namespace: demo
  name: worker-2
  annotations:
    ebbtide.dev/vm-create: '{"version":1,"for":"worker-2","vmName":"demo-md-0-fghij","requestId":"b85d0a37-e912-46cf-b0a8-74c3f6e21d59","notBefore":"2030-01-01T00:05:00.000Z"}'
    ebbtide.dev/vm-op: '{"version":1,"kind":"delete","task":"ZXJnb24=:5a9f3c72-08d1-4e6b-93c5-d1e84b27a0f6","at":"2030-01-01T00:03:00.000Z"}'
---
name: demo-md-0-abcde
description: capi-request:3f2b8c1e-7a54-4d09-9c63-0e5d1b7a42f8
