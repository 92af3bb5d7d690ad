# Reconciles a VariantAutoscaling when someone publishes an event such as
#   type: com.example.model.reloaded
#   data: {"namespace": "llm", "name": "llama-l4"}
# The Trigger delivers to the bridge, which queues the key, and not to the function, which would bypass the queue.
# With Eventing's authentication-oidc feature on, give the account in the Trigger's status.auth to
# `ebbtide manifests --allow-senders variant=NAMESPACE/ACCOUNT`.
apiVersion: eventing.knative.dev/v1
kind: Broker
metadata:
  name: models
  namespace: workload-variant-autoscaler-system
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: model-reloaded
  namespace: workload-variant-autoscaler-system
spec:
  broker: models
  filter:
    attributes:
      type: com.example.model.reloaded
  subscriber:
    ref:
      apiVersion: v1
      kind: Service
      name: autoscaler-bridge
    uri: /variant
    audience: ebbtide.dev/autoscaler
