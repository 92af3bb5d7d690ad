config: |
  scaleToZero: {gracePeriodSeconds: 10}
given:
  - apiVersion: serving.kserve.io/v1alpha1
    kind: ServingRuntime
    metadata:
      name: kiln
      namespace: mesh-home
      annotations:
        serving.kserve.io/autoscalerClass: hpa
        serving.kserve.io/min-scale: "3"
        serving.kserve.io/max-scale: "6"
        serving.kserve.io/metrics: memory
    spec:
      multiModel: true
      grpcEndpoint: "port:7000"
      supportedModelFormats: [{name: clay, version: "1", autoSelect: true}]
      containers: [{name: oven, image: "example.test/oven:1"}]
steps: # t in seconds; Deployment and HPA are both named modelmesh-serving-kiln
  - {t: 0, expect: {replicas: 0, hpa: null}}
  - {t: 1, do: "create Predictor vase with modelType clay, version 1.2", expect: {replicas: 0, hpa: null}}
  - t: 2
    do: create Predictor mug with modelType clay and no version
    expect: {replicas: 3, hpa: {min: 3, max: 6, resource: memory, averageUtilization: 80}}
  - {t: 3, do: scale the Deployment to 5 as the HPA would, expect: {replicas: 5}}
  - {t: 5, do: delete mug, expect: {replicas: 5, idleMark: 5}}
  - {t: 8, do: create mug again, expect: {replicas: 5, idleMark: null}}
  - {t: 20, do: delete mug, expect: {replicas: 5, idleMark: 20}}
  - {t: 24, do: restart every function, expect: {replicas: 5, idleMark: 20}}
  - {t: 30, expect: {replicas: 0, hpa: null, idleMark: null}}
variant:
  do: create mug before the runtime
  expect: {replicas: 3, hpa: {min: 3, max: 6}} # on the first pass
