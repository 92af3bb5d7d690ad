import { functionSet, reconciler, resource } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { z } from 'zod'

export const Widget = resource('bench.ebbtide.dev/v1', 'Widget', {
  spec: z.object({ value: z.string(), padding: z.string().optional() }),
  status: z.object({ value: z.string() }),
  ready: false,
})

const widget = reconciler(Widget, {
  owns: [ConfigMap],
  async reconcile({ metadata: { name }, spec: { value } }, c) {
    await c.apply(ConfigMap, { metadata: { name }, data: { value } })
    return c.done({ status: { value }, prune: true })
  },
})

export default functionSet('widgets', { widget })
