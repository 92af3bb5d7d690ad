import { functionSet, gauge, reconciler, schedule, validator } from 'ebbtide'
import { ConfigMap, Secret } from 'ebbtide/kinds'
import { keepChildren, Widget } from '../widget.ts'

const size = gauge('widget_size', "A widget's size", ['name'])

/** The set that tests run as processes. A widget whose mode is a URL waits for an answer from there. */
export default functionSet('widgets', {
  widget: reconciler(Widget, {
    owns: [ConfigMap],
    reads: [Secret],
    metrics: [size],
    async reconcile(widget, c) {
      const { mode, size: value } = widget.spec
      c.log.info({ at: c.now().toISOString() }, 'reconciling')
      if (mode === 'fail') throw new Error('it was asked to fail')
      if (mode?.startsWith('http://127.0.0.1')) await fetch(mode, { signal: c.signal })
      if (mode === 'secrets') await c.listMetadata(Secret, { labels: { wanted: 'yes' } })
      c.gauge(size, widget.metadata, value)
      return mode === 'again' ? c.ready({}, { after: '4s' }) : keepChildren(widget, c)
    },
  }),
  sweep: schedule('0 3 1 1 *', { run: (c) => c.log.info('sweeping') }),
  modest: validator(Widget, { validate: ({ spec }, c) => (spec.size > 100 ? c.deny('too large') : undefined) }),
})
