# Each row is a ServingRuntime, and equally a ClusterServingRuntime, with one container.
# multiModel is true unless stated. Annotation keys lack their prefix serving.kserve.io/.
# rule numbers the check that decides.
rows:
  - {annotations: {}, replicas: 4, allowed: true, rule: 6}
  - {annotations: {}, replicas: -1, allowed: false, rule: 1}
  - {annotations: {autoscalerClass: bogus}, multiModel: false, allowed: true, rule: 2}
  - {annotations: {autoscalerClass: external}, allowed: false, rule: 3}
  - {annotations: {autoscalerClass: none}, allowed: false, rule: 3}
  - {annotations: {autoscalerClass: hpa, metrics: rps}, allowed: false, rule: 4}
  - {annotations: {targetUtilizationPercentage: "101"}, allowed: false, rule: 5}
  - {annotations: {autoscalerClass: hpa, targetUtilizationPercentage: "50.0"}, allowed: false, rule: 5}
  - {annotations: {metrics: rps, min-scale: many}, allowed: true, rule: 6}
  - {annotations: {autoscalerClass: hpa}, replicas: 0, allowed: false, rule: 7}
  - {annotations: {autoscalerClass: hpa, min-scale: "0"}, allowed: false, rule: 8}
  - {annotations: {autoscalerClass: hpa, min-scale: "2"}, allowed: false, rule: 9}
  - {annotations: {autoscalerClass: hpa, min-scale: "2", max-scale: "2", metrics: memory, targetUtilizationPercentage: "100"}, allowed: true, rule: 10}
  - {annotations: {}, containerName: mm, allowed: true, rule: 6} # refused when it is reconciled, not here
