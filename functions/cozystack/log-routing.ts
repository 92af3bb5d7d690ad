import { byteOrder, type KeyedFunction, type Metadata, singleton } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { HelmRelease } from './api/flux.ts'
import { MONITORING_LABEL, sha256 } from './api/names.ts'

const AGENTS = { namespace: 'cozy-monitoring', name: 'monitoring-agents' }
const DIGEST = 'monitoring.cozystack.io/log-routing-digest'

function routingDigest(namespaces: readonly Pick<Metadata, 'name' | 'labels'>[]): string {
  const routes = namespaces.map(({ name, labels }) => `${name}=${labels?.[MONITORING_LABEL]}`)
  return sha256(routes.sort(byteOrder).join('\n')).slice(0, 16)
}

/** The log agents' chart reads namespace labels as it renders, so Flux must be made to render it when they change. */
export const logRouting: KeyedFunction = singleton({
  reads: [Namespace, HelmRelease.optional().wakes('spec')],
  writes: { patch: [HelmRelease] },
  async run(c) {
    const release = await c.get(HelmRelease, AGENTS)
    if (!release) return
    const digest = routingDigest(await c.listMetadata(Namespace, { labels: MONITORING_LABEL }))
    if (release.metadata.annotations?.[DIGEST] === digest) return
    const annotations = {
      [DIGEST]: digest,
      'reconcile.fluxcd.io/requestedAt': digest,
      'reconcile.fluxcd.io/forceAt': digest,
    }
    await c.patch(release, { metadata: { annotations } })
  },
})
