import { functionSet, reconciler, resource } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { z } from 'zod'

export const Widget = resource('example.test/v1', 'Widget', {
  spec: z.object({
    size: z.int().default(1),
    // The API server cannot run a refinement, so an object can be stored that fails it.
    mode: z
      .string()
      .refine((mode) => mode !== 'invalid', 'is not a mode')
      .optional(),
    children: z.array(z.string()).default([]),
  }),
  status: z.object({ note: z.string() }),
})

/** A set with one reconciler, `widget`. */
export function widgets(options, others = {}) {
  return functionSet('widgets', { widget: reconciler(Widget, options), ...others })
}

/** Applies one ConfigMap for each name in `spec.children`. */
export async function applyChildren({ spec }, c) {
  for (const name of spec.children) await c.apply(ConfigMap, { metadata: { name }, data: { size: String(spec.size) } })
}

export async function keepChildren(widget, c) {
  await applyChildren(widget, c)
  return c.ready({ note: `size ${widget.spec.size}` })
}

/** Wraps a function so that `.runs` lists the first argument of each call. */
export function counted(run) {
  const wrapped = (...args) => {
    wrapped.runs.push(args[0])
    return run(...args)
  }
  wrapped.runs = []
  return wrapped
}

/** Shorthands for the objects of one operator's namespace. */
export function objectsOf({ kube }, { namespace }) {
  const at = (name) => ({ namespace, name })
  return {
    get: (name, kind = Widget) => kube.get(kind, at(name)),
    put: (name, spec = {}, metadata = {}) => kube.apply(Widget, { metadata: { ...at(name), ...metadata }, spec }),
    putMap: (name, data = {}, metadata = {}) => kube.apply(ConfigMap, { metadata: { ...at(name), ...metadata }, data }),
    remove: (name, kind = Widget) => kube.delete(kind, at(name)),
    maps: async () =>
      (await kube.list(ConfigMap, { namespace, labelSelector: '!ebbtide.dev/document' })).map(
        ({ metadata }) => metadata.name,
      ),
  }
}

/** Runs a set until the end of the test, and waits for its start-up runs. */
export async function operateSettled(sandbox, set, options) {
  const operator = await sandbox.operate(set, options)
  await operator.settled()
  return { ...operator, ...objectsOf(sandbox, operator) }
}
