# Only the metadata that Ebbtide writes.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  namespace: llm
  name: chat
  annotations:
    autoscaling.keda.sh/paused-scale-in: "true"
    ebbtide.dev/v1-woken-at: 2030-01-01T00:00:00Z
