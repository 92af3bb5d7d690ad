import { conditions, type ObjectOf, resource } from 'ebbtide'
import { localObjectReference, secretKeySelector } from 'ebbtide/schemas'
import { z } from 'zod'

const ATOMIC = { 'x-kubernetes-map-type': 'atomic' }
const secretName = z.string().default('').describe('The name of the Secret, in this namespace.')

const secretKey = secretKeySelector
  .extend({
    name: secretName,
    key: secretKeySelector.shape.key.describe('The key in that Secret.'),
    optional: secretKeySelector.shape.optional.describe('Ignored: the key must exist.'),
  })
  .meta(ATOMIC)

const dns01 = z.object({
  provider: z
    .enum(['cloudflare', 'route53', 'digitalocean', 'rfc2136'])
    .default('cloudflare')
    .describe('Who hosts the zone. The field of that name must be set.'),
  cloudflare: z
    .object({ apiTokenSecretRef: secretKey.describe('An API token that may edit the zone.') })
    .optional()
    .describe('The settings for Cloudflare.'),
  route53: z
    .object({
      region: z.string().describe('The AWS region.'),
      accessKeyID: z.string().optional().describe("The access key. Without it, cert-manager's own identity is tried."),
      secretAccessKeySecretRef: secretKey.optional().describe('The secret half of that access key.'),
    })
    .optional()
    .describe('The settings for Amazon Route 53.'),
  digitalocean: z
    .object({ tokenSecretRef: secretKey.describe('An API token that may edit the domain.') })
    .optional()
    .describe('The settings for DigitalOcean.'),
  rfc2136: z
    .object({
      nameserver: z.string().describe('The server that takes the updates, as `host:port`.'),
      tsigKeyName: z.string().describe('The name of the key that signs them.'),
      tsigAlgorithm: z.string().default('HMACSHA256').describe("That key's algorithm."),
      tsigSecretSecretRef: secretKey.describe("That key's value."),
    })
    .optional()
    .describe('The settings for a name server that takes dynamic updates.'),
})

const listenerStatus = z.object({
  name: z.string().describe("The listener's name on the Gateway."),
  hostname: z.string().optional().describe('The hostname or wildcard that it serves.'),
  certificateName: z.string().optional().describe('The Secret that has its certificate.'),
  ready: z.boolean().describe("Whether the Gateway's controller has accepted and programmed it."),
  reason: z.string().optional().describe('If not: `Pending`, `NotAccepted` or `NotProgrammed`.'),
})

export const TenantGateway = resource('gateway.cozystack.io/v1alpha1', 'TenantGateway', {
  spec: z
    .object({
      apex: z.string().describe("The tenant's domain, such as `example.org`."),
      certMode: z
        .enum(['http01', 'dns01', 'existingSecret'])
        .default('http01')
        .describe('A certificate for each hostname, one wildcard certificate, or a wildcard that you supply.'),
      issuerName: z
        .enum(['letsencrypt-prod', 'letsencrypt-stage'])
        .default('letsencrypt-prod')
        .describe("Which of Let's Encrypt's servers issues the certificates."),
      gatewayClassName: z.string().default('cilium').describe('The GatewayClass of the Gateway.'),
      attachedNamespaces: z.array(z.string()).optional().describe('Other namespaces whose routes may use it.'),
      tlsPassthroughServices: z
        .array(z.string())
        .optional()
        .describe('Each gets a listener for `NAME.APEX` that passes TLS on without ending it.'),
      dns01: dns01.optional().describe('How DNS challenges are answered, in the mode `dns01`.'),
      wildcardSecretRef: localObjectReference
        .extend({ name: secretName })
        .meta(ATOMIC)
        .optional()
        .describe('The TLS Secret, in the mode `existingSecret`.'),
    })
    .meta({ mayBeAbsent: true })
    .describe("A tenant's Gateway, and where its certificates come from."),
  status: z
    .object({
      conditions: conditions.describe('`Ready` is true once the Gateway and all its listeners are programmed.'),
      observedGeneration: z.int().describe('The generation that this status is for.'),
      listeners: z
        .array(listenerStatus)
        .meta({ listKeys: ['name'] })
        .describe("The Gateway's listeners."),
    })
    .describe('How far the Gateway is.'),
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
