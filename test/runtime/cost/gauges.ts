import { gauge, mapConcurrently } from 'ebbtide'
import { expect, test } from 'vitest'
import { widgets } from '../widget.ts'
import { operate, sandbox } from './sandbox.ts'

const size = gauge('widget_size', 'The size of a widget', ['name', 'padding'])
const set = widgets({
  metrics: [size],
  reconcile: ({ metadata: { name }, spec }, c) => c.gauge(size, { name, padding: 'x'.repeat(900) }, spec.size),
})

test('a gauge that changes or goes rewrites one small part of the saved ones', async () => {
  const { put, remove, proxy, namespace } = await operate(set)
  const saved = async () => [...(await sandbox.savedGauges(namespace, 'widgets')).values()].map(([{ value }]) => value)
  const total = async () => (await saved()).reduce((sum, value) => sum + value, 0)
  await mapConcurrently([...Array(300).keys()], 8, (index) => put(`w${index}`))
  await expect.poll(total).toBe(300)
  for (const [change, expected] of [
    [() => put('w7', { size: 2 }), 301],
    [() => remove('w7'), 299],
  ]) {
    proxy.calls.length = 0
    await change()
    await expect.poll(total).toBe(expected)
    // The first save may still be emptying a part that it has split.
    const writes = proxy.writes().filter(({ path, body }) => path.includes('gauges') && body.includes('widget_size'))
    expect(writes.map(({ body }) => body.length < 40_000)).toEqual([true])
  }
})
