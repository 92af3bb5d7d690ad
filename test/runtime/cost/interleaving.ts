import { ConfigMap } from 'ebbtide/kinds'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createHandler } from '../../../runtime/server/http/handler.ts'
import { Widget, widgets } from '../widget.ts'
import { operate, sandbox } from './sandbox.ts'

const [PARENTS, PARTS] = [
  ['v', 'w'],
  ['a', 'b', 'c'],
]

/** Its status repeats what the applies returned, so a stale result that stays is found too. */
const set = widgets({
  owns: [ConfigMap],
  async reconcile({ metadata, spec }, c) {
    const sizes = []
    for (const part of spec.children) {
      const size = String(part === 'a' ? spec.size : 0)
      const child = await c.apply(ConfigMap, { metadata: { name: `${metadata.name}-${part}` }, data: { size } })
      sizes.push(`${child.data.size}@${child.metadata.resourceVersion}`)
    }
    return c.ready({ note: sizes.join() })
  },
})

const [parent, part] = [fc.constantFrom(...PARENTS), fc.constantFrom(...PARTS)]
const weighted = (weight, fields) => ({ weight, arbitrary: fc.record(fields) })
const step = fc.oneof(
  // Two sizes, so that a child often goes back to what it was.
  weighted(10, { is: fc.constant('edit'), parent, size: fc.nat(1), children: fc.subarray(PARTS) }),
  weighted(3, {
    is: fc.constant('patch'),
    parent,
    part,
    data: fc.constantFrom({ size: '1' }, { size: null }, { theirs: '1' }),
  }),
  weighted(1, { is: fc.constant('delete'), parent, part }),
  weighted(4, { is: fc.constant('hold') }),
  weighted(2, { is: fc.constant('release') }),
  weighted(5, { is: fc.constant('switch') }),
  weighted(1, { is: fc.constant('forget') }),
  weighted(1, { is: fc.constant('restart') }),
)

/** Plays the steps, and returns the state that they end in. */
async function play(steps, remembers) {
  const namespace = await sandbox.namespace()
  let [handlers, newHandler] = [[], undefined]
  const servers = (host) => {
    newHandler = () => createHandler(host)
    handlers = [newHandler(), newHandler()]
    return (...call) => (remembers ? handlers[0] : newHandler())(...call)
  }
  const start = () => operate(set, { namespace, servers })
  let operator = await start()
  let release: (() => void) | undefined
  const child = ({ parent, part }) => operator.at(`${parent}-${part}`)
  const actions = {
    async edit({ parent, size, children }) {
      const { generation } = (await operator.put(parent, { size, children })).metadata
      await expect
        .poll(async () => (await operator.get(parent)).status?.observedGeneration, { interval: 5 })
        .toBe(generation)
    },
    patch: (each) =>
      sandbox.kube.patch(ConfigMap, child(each), { data: each.data }).catch((error) => expect(error.status).toBe(404)),
    delete: (each) => sandbox.kube.delete(ConfigMap, child(each)),
    hold: () => (release ??= operator.holdWatch()),
    release: () => (release = void release?.()),
    switch: () => handlers.reverse(),
    forget: () => handlers.splice(0, 1, newHandler()),
    async restart() {
      await operator.stop()
      actions.release()
      operator = await start()
    },
  }
  for (const each of steps) await actions[each.is](each)
  actions.release()
  await operator.settled()
  await operator.stop()
  const maps = await sandbox.kube.list(ConfigMap, { namespace, labelSelector: '!ebbtide.dev/document' })
  for (const { metadata, status } of await sandbox.kube.list(Widget, { namespace })) {
    const own = maps.filter((each) => each.metadata.name.startsWith(metadata.name))
    expect(status.note).toBe(own.map((each) => `${each.data?.size}@${each.metadata.resourceVersion}`).join())
  }
  return maps.map(({ metadata, data }) => [metadata.name, data?.size])
}

test('outside edits, late watches and restarts end as they do with no cache', { timeout: 300_000 }, async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 25, maxLength: 25 }), async (steps) => {
      const [cached, plain] = await Promise.all([play(steps, true), play(steps, false)])
      expect(cached).toEqual(plain)
    }),
    { numRuns: Number(process.env.INTERLEAVINGS ?? 30), endOnFailure: true },
  )
})
