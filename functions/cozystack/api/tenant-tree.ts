const ROOT = 'tenant-root'
const PREFIX = 'tenant-'

/** Selects the HelmReleases that are tenants. */
export const TENANT_RELEASES = { 'apps.cozystack.io/application.kind': 'Tenant' } as const

/** The namespace that a tenant's HelmRelease owns. */
export function namespaceOfTenant(release: { readonly namespace: string; readonly name: string }): string {
  const name = release.name.startsWith(PREFIX) ? release.name.slice(PREFIX.length) : release.name
  return release.namespace === ROOT ? `${PREFIX}${name}` : `${release.namespace}-${name}`
}

export function parentOf(namespace: string): string | undefined {
  if (namespace === ROOT || !namespace.startsWith(PREFIX)) return undefined
  const cut = namespace.lastIndexOf('-')
  return cut < PREFIX.length ? ROOT : namespace.slice(0, cut)
}

/** A namespace and its ancestors, nearest first. */
export function lineageOf(namespace: string): string[] {
  const parent = parentOf(namespace)
  return parent === undefined ? [namespace] : [namespace, ...lineageOf(parent)]
}
