config: |
  INFERENCESERVICENAME: quay
  podsPerRuntime: "3"
  allowAnyPVC: true
  scaleToZero: {enabled: false}
  metrics: {enabled: false}
  restProxy: {enabled: false}
  tls: {secretName: quay-tls, clientAuth: require}
  modelMeshResources: {limits: {memory: 1Gi}}
  runtimePodLabels: {example.test/costCentre: north}
given:
  - apiVersion: v1
    kind: Secret
    metadata: {name: quay-tls, namespace: mesh-home}
    stringData: {tls.crt: placeholder, tls.key: placeholder, ca.crt: placeholder}
  - apiVersion: v1
    kind: Secret
    metadata: {name: storage-config, namespace: mesh-home}
    stringData:
      shelf: '{"type":"pvc","name":"shelf-b"}' # mounted although no such claim exists
      broken: "{" # skipped
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: shelf-a, namespace: mesh-home}
    spec: {accessModes: [ReadOnlyMany], resources: {requests: {storage: 1Gi}}}
  - apiVersion: serving.kserve.io/v1alpha1
    kind: ServingRuntime
    metadata: {name: crane, namespace: mesh-home}
    spec:
      multiModel: true
      grpcEndpoint: "unix:///run/crane/admin.sock"
      grpcDataEndpoint: "unix:/run/crane/data.sock"
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [fast]}]}]
      volumes: [{name: scratch, emptyDir: {}}]
      containers:
        - {name: hoist, image: "example.test/hoist:1", resources: {limits: {memory: 300Mi}}, volumeMounts: [{name: scratch, mountPath: /scratch}]}
        - {name: winch, image: "example.test/winch:1", resources: {limits: {memory: 100Mi}}}
  - apiVersion: serving.kserve.io/v1alpha1
    kind: Predictor
    metadata: {name: load-a, namespace: mesh-home}
    spec: {modelType: {name: any}, runtime: {name: crane}, storage: {path: a, parameters: {type: pvc, name: shelf-a}}}
  - apiVersion: serving.kserve.io/v1alpha1
    kind: Predictor
    metadata: {name: load-z, namespace: mesh-home} # its claim does not exist, so it is not mounted
    spec: {modelType: {name: any}, runtime: {name: crane}, storage: {path: z, parameters: {type: pvc, name: shelf-z}}}
expect:
  service: {name: quay, ports: ["grpc:8033"]}
  serviceMonitor: null
  deployment:
    name: quay-crane
    replicas: 3
    extraPodLabels: {example.test/costCentre: north} # case kept
    requiredNodeTerms: [[pool, kubernetes.io/arch]] # one term, two expressions
    mmResources: {requests: {cpu: 300m, memory: 448Mi}, limits: {cpu: "3", memory: 1Gi}}
    containers: [winch, hoist, mm, puller]
    volumes: [scratch, models-dir, domain-socket, storage-config, shelf-a, shelf-b, tc-config, etcd-config, tls-certs]
    modelsDirSizeLimit: 600Mi
    mounts:
      hoist: ["models-dir:/models", "shelf-a:/pvc_mounts/shelf-a:ro", "shelf-b:/pvc_mounts/shelf-b:ro", "scratch:/scratch", "domain-socket:/run/crane"]
      puller: ["models-dir:/models", "storage-config:/storage-config:ro", "domain-socket:/run/crane", "shelf-a:/pvc_mounts/shelf-a:ro", "shelf-b:/pvc_mounts/shelf-b:ro"]
      mm: ["domain-socket:/run/crane", "tc-config:/etc/watson/mmesh/config", "etcd-config:/opt/kserve/mmesh/etcd:ro", "tls-certs:/opt/kserve/mmesh/tls:ro"]
    env:
      puller:
        - PORT=8086
        - MODEL_SERVER_ENDPOINT=unix:///run/crane/admin.sock
        - ROOT_MODEL_DIR=/models
        - STORAGE_CONFIG_DIR=/storage-config
        - PVC_MOUNTS_DIR=/pvc_mounts
    mmEnvIncludes:
      - MM_METRICS=disabled
      - INTERNAL_SERVING_GRPC_SOCKET_PATH=/run/crane/data.sock
      - INTERNAL_GRPC_PORT=8086
      - MM_LABELS=rt:crane
      - MM_TLS_CLIENT_AUTH=require
      - MM_TLS_TRUST_CERT_PATH=/opt/kserve/mmesh/tls/tls.crt,/opt/kserve/mmesh/tls/ca.crt
then:
  do: set modelMeshResources.limits.cpu to "plenty" and podsPerRuntime to 1 in the config, then restart every function
  expect: nothing changes; the last valid config stays in force
