import { functionSet, reconciler, resource } from 'ebbtide'
import { Deployment, Service } from 'ebbtide/kinds'
import { z } from 'zod'

export const Site = resource('web.example.com/v1', 'Site', {
  spec: z.object({ image: z.string(), replicas: z.int32().min(1).default(1), expose: z.boolean().default(true) }),
  status: z.object({ url: z.string() }),
})

export const site = reconciler(Site, {
  owns: [Deployment, Service],
  async reconcile({ metadata: { name, namespace }, spec: { image, replicas, expose } }, c) {
    const labels = { site: name }
    const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image }] } }
    const app = await c.apply(Deployment, {
      metadata: { name },
      spec: { replicas, selector: { matchLabels: labels }, template },
    })
    if (expose) await c.apply(Service, { metadata: { name }, spec: { selector: labels, ports: [{ port: 80 }] } })
    if (!app.status?.availableReplicas) return c.wait('RollingOut')
    // Sets Ready, and deletes any child that this run did not apply.
    return c.ready({ url: expose ? `http://${name}.${namespace}` : undefined })
  },
  // Clean up outside the cluster here. The Site stays until this succeeds.
  finalize: (site, c) => c.event(site, { reason: 'Retired', message: `${site.metadata.name} is no longer served` }),
})

export default functionSet('my-operator', { site })
