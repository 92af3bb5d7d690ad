import { hash } from 'node:crypto'

export const KIND_LABEL = 'apps.cozystack.io/application.kind'
export const GROUP_LABEL = 'apps.cozystack.io/application.group'
export const APPS_GROUP = 'apps.cozystack.io'
export const GATEWAY_LABEL = 'namespace.cozystack.io/gateway'
/** On a Namespace whose gateway label a TenantGateway asked for: the namespace of that gateway. */
export const ATTACHED_BY = 'cozystack.io/gateway-attached-by'
export const MONITORING_LABEL = 'namespace.cozystack.io/monitoring'
export const PLATFORM_LABEL = 'internal.cozystack.io/managed-by-cozystack'
export const VALUES_SECRET = { namespace: 'cozy-system', name: 'cozystack-values' } as const

export function isLabelValue(text: string): boolean {
  return /^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$/.test(text)
}

export function isDnsLabel(text: string): boolean {
  return /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(text)
}

/** A wildcard does not count as a hostname. */
export function isHostname(text: string): boolean {
  return text.length <= 253 && text.split('.').every(isDnsLabel)
}

export function sha256(text: string): string {
  return hash('sha256', text, 'hex')
}
