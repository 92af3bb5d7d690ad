# Only the metadata that Ebbtide writes.
apiVersion: v1
kind: Secret
metadata:
  namespace: capi
  name: prism
  annotations:
    ebbtide.dev/v1-used-by: blue,green
  finalizers:
    - nutanixcluster/infrastructure.cluster.x-k8s.io
  labels:
    clusterctl.cluster.x-k8s.io/move: nutanix-cluster
