import type { Container, VolumeMount } from 'ebbtide/types/core/v1'
import { imageReference } from '../../api/config.ts'
import type { RuntimeSpec } from '../../api/index.ts'
import { endpointsOf } from './endpoints.ts'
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
import { meshContainer } from './mesh-container.ts'

const MODELS = { name: 'models-dir', mountPath: '/models' }
const STORAGE = { name: 'storage-config', mountPath: '/storage-config', readOnly: true }
const CLAIMS_DIRECTORY = '/pvc_mounts'
/** Holds a container until the mesh has moved its models elsewhere. */
const AWAIT_MESH = { preStop: { httpGet: { path: '/prestop', port: 8090 } } }

export function containersOf(facts: PodFacts): Container[] {
  const { spec } = facts.runtime
  const others = byName([
    ...spec.containers.map((container) => ownContainer(container, facts)),
    ...(spec.builtInAdapter ? [adapter(spec.builtInAdapter, facts)] : []),
    ...(facts.config.restProxy.enabled ? [restProxy(facts)] : []),
  ])
  // Upstream's order, as any other would restart every Pod on a takeover. The mesh must precede the puller: both name
  // a port `grpc`, and the Service takes the first.
  return [
    ...others.slice(-1),
    ...others.slice(0, -1),
    meshContainer(facts),
    ...(hasPuller(spec) ? [puller(facts)] : []),
  ]
}

function claimMounts({ claims }: PodFacts): VolumeMount[] {
  return claims.map((name) => ({ name, mountPath: `${CLAIMS_DIRECTORY}/${name}`, readOnly: true }))
}

function ownContainer(container: Container, facts: PodFacts): Container {
  const { socketDirectories } = endpointsOf(facts.runtime.spec)
  return {
    ...container,
    lifecycle: AWAIT_MESH,
    securityContext: container.securityContext ?? DROP_ALL,
    volumeMounts: [MODELS, ...claimMounts(facts), ...(container.volumeMounts ?? []), ...socketMount(socketDirectories)],
  }
}

function adapter(given: NonNullable<RuntimeSpec['builtInAdapter']>, facts: PodFacts): Container {
  const { serverType, runtimeManagementPort = 0, memBufferBytes = 0, modelLoadingTimeoutMillis = 0, env = [] } = given
  const { config, runtime } = facts
  const { management, data, socketDirectories } = endpointsOf(runtime.spec)
  const image = runtime.spec.containers.findLast(({ name }) => name === serverType)?.image ?? ''
  return {
    name: `${serverType}-adapter`,
    image: imageReference(config.storageHelperImage),
    resources: config.storageHelperResources,
    command: [`/opt/app/${serverType}-adapter`],
    lifecycle: AWAIT_MESH,
    securityContext: DROP_ALL,
    volumeMounts: [MODELS, ...claimMounts(facts), STORAGE, ...socketMount(socketDirectories, Boolean(data?.socket))],
    env: byName([
      ...variables({
        ADAPTER_PORT: management?.port,
        RUNTIME_PORT: runtimeManagementPort,
        RUNTIME_DATA_ENDPOINT: data?.text ?? `port:${runtimeManagementPort}`,
      }),
      {
        name: 'CONTAINER_MEM_REQ_BYTES',
        valueFrom: { resourceFieldRef: { containerName: serverType, resource: 'requests.memory' } },
      },
      ...variables({
        MEM_BUFFER_BYTES: memBufferBytes,
        LOADTIME_TIMEOUT: modelLoadingTimeoutMillis,
        USE_EMBEDDED_PULLER: true,
        RUNTIME_VERSION: /:([^/]*)$/.exec(image)?.[1] ?? '',
        LOADING_CONCURRENCY: runtime.metadata.annotations?.maxLoadingConcurrency,
        LIMIT_PER_MODEL_CONCURRENCY: runtime.metadata.annotations?.perModelConcurrencyLimit,
      }),
      ...env,
    ]),
  }
}

function puller(facts: PodFacts): Container {
  const { config, runtime } = facts
  const { management, socketDirectories } = endpointsOf(runtime.spec)
  return {
    name: 'puller',
    image: imageReference(config.storageHelperImage),
    resources: config.storageHelperResources,
    command: config.storageHelperImage.command,
    ports: [{ name: 'grpc', containerPort: PULLER_PORT }],
    volumeMounts: [
      MODELS,
      STORAGE,
      ...socketMount(socketDirectories, Boolean(management?.socket)),
      ...claimMounts(facts),
    ],
    env: variables({
      PORT: PULLER_PORT,
      MODEL_SERVER_ENDPOINT: management?.text,
      ROOT_MODEL_DIR: MODELS.mountPath,
      STORAGE_CONFIG_DIR: STORAGE.mountPath,
      PVC_MOUNTS_DIR: CLAIMS_DIRECTORY,
    }),
  }
}

function restProxy(facts: PodFacts): Container {
  const { config } = facts
  const { image, resources, port, skipVerify } = config.restProxy
  return {
    name: 'rest-proxy',
    image: imageReference(image),
    resources,
    ports: [{ name: 'http', containerPort: port }],
    volumeMounts: tlsMount(config),
    env: [
      ...variables({
        REST_PROXY_LISTEN_PORT: port,
        REST_PROXY_GRPC_PORT: config.inferenceServicePort,
        REST_PROXY_USE_TLS: config.tls.secretName !== '',
        REST_PROXY_GRPC_MAX_MSG_SIZE_BYTES: config.grpcMaxMessageSizeBytes,
        REST_PROXY_SKIP_VERIFY: skipVerify,
      }),
      ...tlsVariables(facts),
    ],
  }
}
