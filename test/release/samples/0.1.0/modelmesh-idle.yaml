# The Pod template is cut short.
apiVersion: apps/v1
kind: Deployment
metadata:
  uid: uid-21
  namespace: system
  name: modelmesh-serving-onnx
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"modelmesh-serving-onnx"},"spec":{"template":{"spec":{"containers":[{"name":"mm","env":[{"name":"OLD","value":"1"}]}]}}}}'
    modelmesh.ebbtide.dev/v1-idle-since: 2030-01-01T00:00:00.000Z
  resourceVersion: "1"
spec:
  template:
    spec:
      containers:
        - name: mm
          env:
            - name: OLD
              value: "1"
  replicas: 2
