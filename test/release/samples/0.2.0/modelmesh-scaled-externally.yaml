# The spec is cut short.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: modelmesh-serving-onnx
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"modelmesh-serving-onnx"},"spec":{}}'
    modelmesh.ebbtide.dev/v1-scaled-externally: "true"
spec:
  replicas: 0
