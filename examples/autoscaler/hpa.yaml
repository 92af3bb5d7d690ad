# An HPA that follows the autoscaler. It needs prometheus-adapter, with the rule in prometheus-adapter-values.yaml.
apiVersion: llmd.ai/v1alpha1
kind: VariantAutoscaling
metadata:
  name: llama-l4
  namespace: llm
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: llama-l4 }
  modelID: meta-llama/Llama-3.1-8B-Instruct
  minReplicas: 1
  maxReplicas: 8
  variantCost: "10"
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: llama-l4
  namespace: llm
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: llama-l4 }
  # The same bounds as above. The narrower ones win.
  minReplicas: 1
  maxReplicas: 8
  metrics:
    - type: External
      external:
        metric:
          name: wva_desired_replicas
          selector:
            matchLabels: { variant_name: llama-l4, exported_namespace: llm }
        target: { type: AverageValue, averageValue: "1" }
  behavior:
    scaleUp: { stabilizationWindowSeconds: 0 }
    scaleDown: { stabilizationWindowSeconds: 240 }
