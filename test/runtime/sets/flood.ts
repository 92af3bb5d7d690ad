import { functionSet, reconciler, source } from 'ebbtide'
import { Widget } from '../widget.ts'

const KEYS = 100_000

/** A source that fills the queue of a function whose runs never end. */
export default functionSet('flood', {
  widget: reconciler(Widget, { timeout: '9m', reconcile() {}, gone: () => new Promise(() => {}) }),
  flood: source({
    async listen(c) {
      for (let index = 0; index < KEYS; index++)
        await c.send('widget', { namespace: c.watchNamespace, name: `key-${index}` })
      c.log.info({ keys: KEYS }, 'flooded')
      await new Promise(() => {})
    },
  }),
})
