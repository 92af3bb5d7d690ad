import type { ObjectOf } from 'ebbtide'
import type { EndpointSlice } from 'ebbtide/kinds'

export const SLICE_LABEL = 'kubernetes.io/service-name'

/** A Service whose ready Pods are called directly. Its port is a name or a number. */
export interface Lookup {
  readonly service: string
  readonly namespace: string | undefined
  readonly port: string
}

/** A `modelMeshEndpoint`: an address to dial as it is, or a Service to look up. */
export function parseTarget(endpoint: string): string | Lookup | undefined {
  const [, service, namespace, port] = /^kube:\/\/\/([-a-z0-9]+)(?:\.([-a-z0-9]+))?:([-a-z0-9]+)$/.exec(endpoint) ?? []
  if (service && port) return { service, namespace, port }
  return /^(?:dns:\/\/\/)?((?:[-.\w]+|\[[\da-f:.]+\]):\d{1,5})$/i.exec(endpoint)?.[1]
}

export function readyAddresses(slices: readonly ObjectOf<typeof EndpointSlice>[], wanted: string): string[] {
  return slices.flatMap(({ ports, endpoints }) => {
    const port = ports?.find((each) => each.name === wanted || String(each.port) === wanted)?.port
    // An endpoint that does not say is ready.
    const ready = (endpoints ?? []).filter(({ conditions }) => conditions?.ready !== false)
    const hosts = ready.flatMap(({ addresses }) => addresses.slice(0, 1))
    return port ? hosts.map((host) => (host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`)) : []
  })
}
