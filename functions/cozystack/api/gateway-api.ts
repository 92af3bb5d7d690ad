import { type Condition, kind, type ObjectOf } from 'ebbtide'

export const GATEWAY_GROUP = 'gateway.networking.k8s.io'

export interface Listener {
  name: string
  port: number
  protocol: string
  hostname?: string
  tls?: { mode: string; certificateRefs?: { group: string; kind: string; name: string }[] }
  allowedRoutes?: {
    namespaces?: { from: string; selector?: { matchLabels?: Record<string, string>; matchExpressions?: object[] } }
    kinds?: object[]
  }
}

export const Gateway = kind<{
  spec: { gatewayClassName: string; listeners: Listener[] }
  status?: { conditions?: Condition[]; listeners?: { name: string; conditions?: Condition[] }[] }
}>()(`${GATEWAY_GROUP}/v1`, 'Gateway')

export interface ParentRef {
  group?: string
  kind?: string
  namespace?: string
  name: string
  sectionName?: string
}

export interface RouteParent {
  parentRef: ParentRef
  controllerName: string
  conditions?: Condition[]
}

export interface RouteFields {
  spec?: { parentRefs?: ParentRef[]; hostnames?: string[]; rules?: object[] }
  status?: { parents?: RouteParent[] }
}

export const HTTPRoute = kind<RouteFields>()(`${GATEWAY_GROUP}/v1`, 'HTTPRoute')
export const TLSRoute = kind<RouteFields>()(`${GATEWAY_GROUP}/v1`, 'TLSRoute', { fallbackVersions: ['v1alpha2'] })

export type Route = ObjectOf<typeof HTTPRoute | typeof TLSRoute>
