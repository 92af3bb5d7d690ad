import { ApplicationDefinition, ownersOf } from '../api/application-definition.ts'
import { HelmRelease } from '../api/flux.ts'
import { APPS_GROUP, GROUP_LABEL, KIND_LABEL } from '../api/names.ts'
import { caEntriesOf, type Projection, TenantProjection } from '../api/tenant-projection.ts'
import { selectorsDigest } from './plan/selectors-digest.ts'
import type { CaContext } from './uses.ts'

export const RELEASE_LABEL = 'helm.toolkit.fluxcd.io/name'

/** The names of the other projections that claim the release's CA. */
export function readRivals(c: CaContext, projection: Projection, release: string): Promise<string[]> {
  return c.collect(TenantProjection, { labels: { [RELEASE_LABEL]: release } }, (other) => {
    const { name, deletionTimestamp } = other.metadata
    return name !== projection.metadata.name && !deletionTimestamp && caEntriesOf(other).length > 0 ? name : undefined
  })
}

/** Of the selectors by which the platform decides which of the release's Secrets its tenant may read. */
export async function readDigest(c: CaContext, release: string): Promise<string> {
  const labels = (await c.get(HelmRelease, release))?.metadata.labels ?? {}
  const kind = labels[KIND_LABEL]
  if (!kind || !labels['apps.cozystack.io/application.name'] || labels[GROUP_LABEL] !== APPS_GROUP) return ''
  const owner = ownersOf(await c.list(ApplicationDefinition)).get(kind)
  return owner ? selectorsDigest(owner.spec.secrets) : ''
}
