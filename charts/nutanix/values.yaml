# Written by ebbtide manifests --chart. Do not edit.
image:
  # the image of the set, without its tag
  repository: ""
  # by default the chart's appVersion, or none beside a digest
  tag: ""
  # as sha256:DIGEST
  digest: ""
  # Always, IfNotPresent or Never; by default Kubernetes' choice
  pullPolicy: ""
# by variable name; values.schema.json lists them all
settings: {}
# required settings that are in the ConfigMap SET-settings or the Secret SET-secret-settings
externalSettings: []
# Secrets in the set's namespace with which to pull the image
imagePullSecrets: []
# knative, deployment, or auto: knative, unless a chart finds that the cluster has none
mode: auto
# the cluster's DNS domain, by which Knative routes
clusterDomain: cluster.local
# where the API server reaches the bridge; 10250 for a private GKE cluster
webhookPort: 9443
bridge:
  # Pods of the bridge, of which one leads
  replicas: 2
  # the bridge's requests and limits, such as limits.memory=2Gi; the heap follows that limit
  resources:
    requests:
      cpu: 100m
      memory: 128Mi
    limits:
      memory: 1Gi
functions:
  # Pods of each function server that Knative does not scale
  replicas: 2
  # the requests and limits of every other Pod
  resources:
    requests:
      cpu: 100m
      memory: 128Mi
    limits:
      memory: 1Gi
# the labels of the nodes on which the Pods may run
nodeSelector: {}
# every Pod's tolerations
tolerations: []
# every Pod's affinity
affinity: {}
# every Pod's PriorityClass
priorityClassName: ""
monitoring:
  # add a ServiceMonitor for the Prometheus Operator
  serviceMonitor: false
  # ServiceAccounts that may read /metrics, such as Prometheus's, as NAMESPACE/NAME
  readers: []
  # labels by which your Prometheus and Grafana select those objects
  labels: {}
# leave out the CRDs
skipCrds: false
