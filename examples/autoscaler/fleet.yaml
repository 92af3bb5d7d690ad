# For `ebbtide autoscaler simulate --fleet`. It is not a Kubernetes manifest.
variants:
  - { name: small, gpu: L4, maxReplicas: 8, replicas: 2 }
  - { name: large, gpu: A100, maxReplicas: 4, cost: 3.5, loadTime: 3m }
hpaScaleDownWindow: 4m
settings:
  targetUtilization: 0.7
