# A variant that is declared on its ScaledObject, with no VariantAutoscaling. It may go to zero.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: llama-h100
  namespace: llm
  annotations:
    llm-d.ai/managed: "true"
    llm-d.ai/model-id: meta-llama/Llama-3.1-8B-Instruct
    llm-d.ai/variant-cost: "40"
spec:
  scaleTargetRef: { name: llama-h100 }
  minReplicaCount: 0
  maxReplicaCount: 8
  pollingInterval: 5
  # This counts from when the trigger was last active, so it protects no scale from zero. The autoscaler pauses scale-in
  # for that, which needs KEDA 2.18.
  cooldownPeriod: 120
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: max(wva_desired_replicas{variant_name="llama-h100",exported_namespace="llm"})
        threshold: "1"
        activationThreshold: "0"
        # Without this, KEDA reads a missing series as 0 and takes every replica away.
        ignoreNullValues: "false"
