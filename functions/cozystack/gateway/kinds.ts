import { type Condition, conditions, kind, type ObjectOf, resource } from 'ebbtide'
import { z } from 'zod'

export const GATEWAY_GROUP = 'gateway.networking.k8s.io'

const ATOMIC = { 'x-kubernetes-map-type': 'atomic' }
const secretKey = z
  .object({ name: z.string().default(''), key: z.string(), optional: z.boolean().optional() })
  .meta(ATOMIC)

const dns01 = z.object({
  provider: z.enum(['cloudflare', 'route53', 'digitalocean', 'rfc2136']).default('cloudflare'),
  cloudflare: z.object({ apiTokenSecretRef: secretKey }).optional(),
  route53: z
    .object({ region: z.string(), accessKeyID: z.string().optional(), secretAccessKeySecretRef: secretKey.optional() })
    .optional(),
  digitalocean: z.object({ tokenSecretRef: secretKey }).optional(),
  rfc2136: z
    .object({
      nameserver: z.string(),
      tsigKeyName: z.string(),
      tsigAlgorithm: z.string().default('HMACSHA256'),
      tsigSecretSecretRef: secretKey,
    })
    .optional(),
})

const listenerStatus = z.object({
  name: z.string(),
  hostname: z.string().optional(),
  certificateName: z.string().optional(),
  ready: z.boolean(),
  reason: z.string().optional(),
})

export const TenantGateway = resource('gateway.cozystack.io/v1alpha1', 'TenantGateway', {
  spec: z
    .object({
      apex: z.string(),
      certMode: z.enum(['http01', 'dns01', 'existingSecret']).default('http01'),
      issuerName: z.enum(['letsencrypt-prod', 'letsencrypt-stage']).default('letsencrypt-prod'),
      gatewayClassName: z.string().default('cilium'),
      attachedNamespaces: z.array(z.string()).optional(),
      tlsPassthroughServices: z.array(z.string()).optional(),
      dns01: dns01.optional(),
      wildcardSecretRef: z
        .object({ name: z.string().default('') })
        .meta(ATOMIC)
        .optional(),
    })
    .meta({ mayBeAbsent: true }),
  status: z.object({
    conditions,
    observedGeneration: z.int(),
    listeners: z.array(listenerStatus).meta({ listKeys: ['name'] }),
  }),
  ready: false,
  shortNames: ['tgw'],
  columns: [
    { name: 'Apex', jsonPath: '.spec.apex' },
    { name: 'Mode', jsonPath: '.spec.certMode' },
    { name: 'Ready', jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
    { name: 'Age', jsonPath: '.metadata.creationTimestamp', type: 'date' },
  ],
})

export type Tenant = ObjectOf<typeof TenantGateway>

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
export const TLSRoute = kind<RouteFields>()(`${GATEWAY_GROUP}/v1alpha2`, 'TLSRoute')

export type Route = ObjectOf<typeof HTTPRoute | typeof TLSRoute>

export const Issuer = kind<{ spec: object }>()('cert-manager.io/v1', 'Issuer')
export const Certificate = kind<{ spec: object }>()('cert-manager.io/v1', 'Certificate')
