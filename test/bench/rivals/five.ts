import { functionSet, reconciler } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { Widget } from './ours.ts'

/** Five ConfigMaps for each Widget, of which an edit changes the first. */
const widget = reconciler(Widget, {
  owns: [ConfigMap],
  async reconcile({ metadata: { name }, spec: { value } }, c) {
    for (let part = 0; part < 5; part++)
      await c.apply(ConfigMap, { metadata: { name: `${name}-${part}` }, data: { value: part === 0 ? value : 'same' } })
    return c.done({ status: { value }, prune: true })
  },
})

export default functionSet('widgets', { widget })
