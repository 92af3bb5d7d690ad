import { functionSet, reconciler } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { Widget } from './ours.ts'

/** Reads three objects of its own for each Widget, so the bridge holds three subscriptions for each. */
const widget = reconciler(Widget, {
  reads: [ConfigMap],
  async reconcile({ metadata: { name } }, c) {
    await Promise.all(['a', 'b', 'c'].map((suffix) => c.get(ConfigMap, `${name}-${suffix}`)))
  },
})

export default functionSet('widgets', { widget })
