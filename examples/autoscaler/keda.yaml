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
  # Longer than a scrape, so that KEDA does not undo a scale from zero before it has seen the new value.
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
