apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: mine
  annotations:
    tortoise.ebbtide.dev/v1-original: '{"original":{"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"oven"},"minReplicas":2,"maxReplicas":50,"metrics":[{"type":"Resource","resource":{"name":"cpu","target":{"type":"Utilization","averageUtilization":60}}}]},"written":{"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"oven"},"minReplicas":6,"maxReplicas":24,"metrics":[{"type":"Resource","resource":{"name":"cpu","target":{"type":"Utilization","averageUtilization":80}}}]}}'
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: oven
  minReplicas: 6
  maxReplicas: 24
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 80
