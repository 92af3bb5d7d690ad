/* The job that every rival does: for each Widget, apply one ConfigMap and write its status, 16 at a time. */

export const [GROUP, VERSION, PLURAL] = ['bench.ebbtide.dev', 'v1', 'widgets']
export const CONCURRENCY = 16
export const namespace = process.env.WATCH_NAMESPACE

export const isDone = ({ spec, status }) => status?.value === spec.value

export const childOf = ({ metadata: { name, uid }, spec }) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: {
    namespace,
    name,
    ownerReferences: [
      { apiVersion: `${GROUP}/${VERSION}`, kind: 'Widget', name, uid, controller: true, blockOwnerDeletion: true },
    ],
  },
  data: { value: spec.value },
})

/** Returns the way to queue a Widget. Only the latest version of each is worked on, and a failure is tried again. */
export function queueFor(reconcile) {
  const [waiting, running] = [new Map(), new Set()]
  function next() {
    for (const [name, widget] of waiting) {
      if (running.size >= CONCURRENCY) return
      if (running.has(name)) continue
      waiting.delete(name)
      running.add(name)
      reconcile(widget)
        .catch((error) => {
          console.error(String(error?.message ?? JSON.stringify(error)))
          if (!waiting.has(name)) waiting.set(name, widget)
        })
        .finally(() => {
          running.delete(name)
          next()
        })
    }
  }
  return (widget) => {
    if (isDone(widget)) return
    waiting.set(widget.metadata.name, widget)
    next()
  }
}
