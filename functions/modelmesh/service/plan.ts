import { isControlledBy, type KubeObject } from 'ebbtide'
import type { ServicePort, ServiceSpec } from 'ebbtide/types/core/v1'
import type { Config } from '../api/config.ts'
import { isManaged, SERVICE_LABEL } from '../api/names.ts'

export function isOurs(object: KubeObject, owner: KubeObject | undefined): boolean {
  return isManaged(object.metadata) || (owner !== undefined && isControlledBy(object, owner))
}

/** Keeps what the API server has assigned, such as the cluster IP and node ports. */
export function serviceSpec(stored: ServiceSpec | undefined, config: Config): ServiceSpec {
  return {
    ...stored,
    selector: { [SERVICE_LABEL]: config.inferenceServiceName },
    ports: servicePorts(config).map((port) => ({ ...stored?.ports?.find(({ name }) => name === port.name), ...port })),
    ...(config.headlessService ? { clusterIP: 'None' } : {}),
  }
}

function servicePorts({ inferenceServicePort, restProxy, metrics }: Config): ServicePort[] {
  const port = (name: string, number: number): ServicePort => ({
    name,
    port: number,
    targetPort: name,
    protocol: 'TCP',
  })
  return [
    port('grpc', inferenceServicePort),
    ...(restProxy.enabled && restProxy.port ? [port('http', restProxy.port)] : []),
    ...(metrics.enabled && metrics.port ? [port('prometheus', metrics.port)] : []),
  ]
}

export function monitorSpec({ metadata }: KubeObject, { metrics }: Config): Record<string, unknown> {
  return {
    selector: { matchLabels: { [SERVICE_LABEL]: metadata.name } },
    namespaceSelector: { matchNames: [metadata.namespace] },
    endpoints: [
      { interval: '30s', port: 'prometheus', scheme: metrics.scheme, tlsConfig: { insecureSkipVerify: true } },
    ],
  }
}
