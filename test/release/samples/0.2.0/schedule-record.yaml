# From the end of a demo, with its namespace renamed.
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    ebbtide.dev/document: autoscaler.schedules
  name: autoscaler.schedule.evaluate
  namespace: system
  resourceVersion: "1057"
  uid: ec84e031-c54d-42b9-b1f9-6746b063ce81
data:
  record.json: '{"version":1,"lastTickAt":1798771782549,"cron":"","lastRun":{"cause":"it was scheduled","startedAt":1798771782550,"durationMs":537,"outcome":"done","traceId":"014e57ec4e9787522c8b070dd4d6b695"},"lastSuccessAt":1798771783087}'
