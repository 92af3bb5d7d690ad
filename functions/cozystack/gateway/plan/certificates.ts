import type { Tenant } from '../../api/tenant-gateway.ts'
import { certificateName, httpListenerRef, misconfigured, type Served } from './listeners.ts'

export const TENANT_LABEL = 'cozystack.io/tenantgateway'

/** An object that a TenantGateway owns, without the metadata that all of them share. */
export interface Child<Spec = object> {
  readonly name: string
  readonly labels?: Readonly<Record<string, string>>
  /** An annotation set to `undefined` is removed. */
  readonly annotations?: Readonly<Record<string, string | undefined>>
  readonly spec: Spec
}

const SERVERS = {
  'letsencrypt-prod': 'https://acme-v02.api.letsencrypt.org/directory',
  'letsencrypt-stage': 'https://acme-staging-v02.api.letsencrypt.org/directory',
}

export function issuerName({ metadata }: Tenant): string {
  return `${metadata.name}-gateway`
}

export function issuerOf(tenant: Tenant): Child | undefined {
  const { metadata, spec } = tenant
  if (spec.certMode === 'existingSecret') return undefined
  const parentRefs = [{ ...httpListenerRef(tenant), namespace: metadata.namespace }]
  const solver =
    spec.certMode === 'http01' ? { http01: { gatewayHTTPRoute: { parentRefs } } } : { dns01: dnsSolver(spec) }
  const privateKeySecretRef = { name: `${metadata.name}-acme-account` }
  return {
    name: issuerName(tenant),
    spec: { acme: { server: SERVERS[spec.issuerName], privateKeySecretRef, solvers: [solver] } },
  }
}

function dnsSolver({ dns01 }: Tenant['spec']): object {
  if (!dns01) throw misconfigured('the mode dns01 needs spec.dns01')
  const { provider, cloudflare, route53, digitalocean, rfc2136 } = dns01
  const ref = (given?: { name: string; key: string }): object | undefined =>
    given && { name: given.name, key: given.key }
  const solver = {
    cloudflare: cloudflare && { apiTokenSecretRef: ref(cloudflare.apiTokenSecretRef) },
    digitalocean: digitalocean && { tokenSecretRef: ref(digitalocean.tokenSecretRef) },
    route53: route53 && {
      region: route53.region,
      accessKeyID: route53.accessKeyID || undefined,
      secretAccessKeySecretRef: ref(route53.secretAccessKeySecretRef),
    },
    rfc2136: rfc2136 && {
      ...rfc2136,
      tsigAlgorithm: rfc2136.tsigAlgorithm || 'HMACSHA256',
      tsigSecretSecretRef: ref(rfc2136.tsigSecretSecretRef),
    },
  }[provider]
  if (!solver) throw misconfigured(`the provider ${provider} needs spec.dns01.${provider}`)
  return { [provider]: solver }
}

export function certificatesOf(tenant: Tenant, { hostnames, childApexes }: Served): Child[] {
  if (tenant.spec.certMode === 'existingSecret') return []
  const issuerRef = { kind: 'Issuer', name: issuerName(tenant) }
  const certificate = (name: string, dnsNames: string[]): Child => ({
    name,
    spec: { secretName: name, dnsNames, issuerRef },
  })
  if (tenant.spec.certMode === 'dns01') {
    const apexes = new Set([tenant.spec.apex, ...childApexes])
    // Let's Encrypt refuses an order with a name that one of its wildcards covers. A wildcard covers one label.
    const isCovered = (name: string): boolean => name.includes('.') && apexes.has(name.slice(name.indexOf('.') + 1))
    const names = [...apexes].flatMap((apex) => (isCovered(apex) ? `*.${apex}` : [apex, `*.${apex}`]))
    return [certificate(certificateName(tenant), names)]
  }
  const labels = { [TENANT_LABEL]: tenant.metadata.name, 'cozystack.io/per-listener-cert': 'true' }
  return hostnames.map((hostname) => ({ ...certificate(certificateName(tenant, hostname), [hostname]), labels }))
}
