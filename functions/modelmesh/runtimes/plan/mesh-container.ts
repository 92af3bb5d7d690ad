import type { Container, EnvVar } from 'ebbtide/types/core/v1'
import { imageReference } from '../../api/config.ts'
import { endpointsOf } from './endpoints.ts'
import { labelsOf } from './labels.ts'
import {
  byName,
  DROP_ALL,
  hasPuller,
  type PodFacts,
  PULLER_PORT,
  socketMount,
  tlsMount,
  tlsVariables,
  variables,
} from './layout.ts'

const CONFIG_DIRECTORY = '/etc/watson/mmesh/config'
const ETCD_DIRECTORY = '/opt/kserve/mmesh/etcd'
const PROBE_PORT = 8089

export function meshContainer(facts: PodFacts): Container {
  const { config, runtime } = facts
  const { management, data, socketDirectories } = endpointsOf(runtime.spec)
  const usesSocket = data?.socket || (management?.socket && (!data || !hasPuller(runtime.spec)))
  return {
    name: 'mm',
    image: imageReference(config.modelMeshImage),
    resources: config.modelMeshResources,
    ports: [
      { name: 'grpc', containerPort: config.inferenceServicePort },
      ...(config.metrics.enabled ? [{ name: 'prometheus', containerPort: config.metrics.port }] : []),
    ],
    env: meshVariables(facts),
    securityContext: DROP_ALL,
    lifecycle: { preStop: { exec: { command: ['/opt/kserve/mmesh/stop.sh', 'wait'] } } },
    readinessProbe: {
      httpGet: { path: '/ready', port: PROBE_PORT },
      initialDelaySeconds: 5,
      periodSeconds: 5,
      timeoutSeconds: 1,
    },
    livenessProbe: {
      httpGet: { path: '/live', port: PROBE_PORT },
      initialDelaySeconds: 90,
      periodSeconds: 30,
      timeoutSeconds: 5,
      failureThreshold: 2,
    },
    volumeMounts: [
      ...socketMount(socketDirectories, Boolean(usesSocket)),
      { name: 'tc-config', mountPath: CONFIG_DIRECTORY },
      { name: 'etcd-config', mountPath: ETCD_DIRECTORY, readOnly: true },
      ...tlsMount(config),
    ],
  }
}

function meshVariables(facts: PodFacts): EnvVar[] {
  const { config, runtime } = facts
  const { metrics, grpcMaxMessageSizeBytes } = config
  const { management, data } = endpointsOf(runtime.spec)
  const isPulled = hasPuller(runtime.spec)
  const field = (name: string, fieldPath: string): EnvVar => ({ name, valueFrom: { fieldRef: { fieldPath } } })
  return byName([
    ...variables({ MM_SERVICE_NAME: config.inferenceServiceName, MM_SVC_GRPC_PORT: config.inferenceServicePort }),
    field('WKUBE_POD_NAME', 'metadata.name'),
    field('WKUBE_POD_IPADDR', 'status.podIP'),
    field('MM_LOCATION', 'status.hostIP'),
    ...variables({
      KV_STORE: `etcd:${ETCD_DIRECTORY}/etcd_connection`,
      MM_METRICS: metrics.enabled ? `prometheus:port=${metrics.port};scheme=${metrics.scheme}` : 'disabled',
      SHUTDOWN_TIMEOUT_MS: 90_000,
    }),
    ...config.internalModelMeshEnvVars.filter(({ name }) => name !== 'KV_STORE'),
    ...variables({
      INTERNAL_SERVING_GRPC_PORT: data?.port,
      INTERNAL_SERVING_GRPC_SOCKET_PATH: data?.socket,
      INTERNAL_GRPC_PORT: isPulled ? PULLER_PORT : management?.port,
      INTERNAL_GRPC_SOCKET_PATH: isPulled ? undefined : management?.socket,
      MM_LOG_EACH_INVOKE: config.enableAccessLogging || undefined,
      MM_SVC_GRPC_MAX_MSG_SIZE: grpcMaxMessageSizeBytes > 0 ? grpcMaxMessageSizeBytes : undefined,
      MM_KVSTORE_PREFIX: 'mm',
      MM_DEFAULT_VMODEL_OWNER: 'ksp',
      MM_PAYLOAD_PROCESSORS: config.payloadProcessors.join(' ') || undefined,
      MM_LABELS: labelsOf(runtime, config).join(','),
      MM_TYPE_CONSTRAINTS_PATH: `${CONFIG_DIRECTORY}/type_constraints`,
      MM_DATAPLANE_CONFIG_PATH: `${CONFIG_DIRECTORY}/dataplane_api_config`,
    }),
    ...tlsVariables(facts),
  ])
}
