# Only the metadata that Ebbtide writes.
apiVersion: v1
kind: ConfigMap
metadata:
  namespace: system
  name: ebbtide-modelmesh-readiness
  labels:
    modelmesh.ebbtide.dev/v1-ready: "true"
  annotations:
    modelmesh.ebbtide.dev/v1-addresses: YAhwNYFvp7ZPFMwg
    modelmesh.ebbtide.dev/v1-changed-at: 2030-01-01T00:00:00.000Z
    modelmesh.ebbtide.dev/v1-tls-version: "12"
