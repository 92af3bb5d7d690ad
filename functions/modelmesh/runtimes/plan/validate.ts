import type { Container } from 'ebbtide/types/core/v1'
import type { Config } from '../../api/config.ts'
import type { RuntimeSpec } from '../../api/index.ts'
import { endpointsOf } from './endpoints.ts'

const RESERVED_MOUNTS = ['storage-config', 'etcd-config', 'tc-config', 'domain-socket']
export const RESERVED_VOLUMES = [...RESERVED_MOUNTS, 'models-dir']
const RESERVED_PORTS = [8080, 8085, 8089, 8090]

/** All that keeps a runtime from being deployed. */
export function problemsOf(spec: RuntimeSpec, config: Config): string[] {
  return [
    replicasProblem(spec),
    ...adapterProblems(spec, config),
    ...endpointProblems(spec),
    ...spec.containers.flatMap(containerProblems),
    ...(spec.volumes ?? []).map(({ name }) => reserved('volume', name, RESERVED_VOLUMES)),
  ].filter((problem) => typeof problem === 'string')
}

type Problem = string | false | undefined

export function replicasProblem({ replicas = 0 }: RuntimeSpec): string | undefined {
  return replicas < 0 || replicas > 65535 ? `replicas is ${replicas}: expected 0 to 65535` : undefined
}

function reserved(what: string, name: string, names: readonly string[]): Problem {
  return (names.includes(name) || name.startsWith('mm-')) && `the ${what} name ${name} is reserved for ModelMesh`
}

function adapterProblems(spec: RuntimeSpec, { builtInServerTypes }: Config): Problem[] {
  if (!spec.builtInAdapter) return []
  const { serverType = '' } = spec.builtInAdapter
  return [
    !builtInServerTypes.includes(serverType) &&
      `builtInAdapter.serverType "${serverType}" is not one of ${builtInServerTypes.join(', ')}`,
    !spec.containers.some(({ name }) => name === serverType) && `the adapter needs a container named "${serverType}"`,
    endpointsOf(spec).management?.socket && 'with a built-in adapter, grpcEndpoint must be port:NUMBER',
  ]
}

function endpointProblems(spec: RuntimeSpec): Problem[] {
  const { management, data, socketDirectories } = endpointsOf(spec)
  return [
    !management && 'grpcEndpoint is required without a built-in adapter',
    ...[management, data].map(
      (each) =>
        each && !each.port && !each.socket && `the endpoint "${each.text}" is neither port:NUMBER nor unix:PATH`,
    ),
    socketDirectories.length > 1 && `the sockets must share a directory, but are in ${socketDirectories.join(' and ')}`,
  ]
}

function containerProblems({ name, readinessProbe, lifecycle, volumeMounts = [], ports = [] }: Container): Problem[] {
  return [
    reserved('container', name, ['mm', 'rest-proxy', 'puller']),
    readinessProbe && `the container ${name} cannot have a readinessProbe`,
    lifecycle && `the container ${name} cannot have a lifecycle`,
    ...volumeMounts.map((mount) => reserved('mount', mount.name, RESERVED_MOUNTS)),
    ...ports.flatMap(({ name: portName = '', containerPort: port }) => [
      reserved('port', portName, ['grpc', 'http', 'prometheus']),
      (RESERVED_PORTS.includes(port) || (port >= 11881 && port <= 11899)) &&
        `the port ${port} is reserved for ModelMesh`,
    ]),
  ]
}
