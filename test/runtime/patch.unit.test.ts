import { ConfigMap } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { inRunOver } from '../release/samples.ts'

const metadata = { namespace: 'ns', name: 'a', uid: 'uid-a', resourceVersion: '7' }
const stored = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { kept: '1', old: '2' } }

async function patchWith(edit) {
  const { value, writes } = await inRunOver(
    [stored],
    'demo',
    { reads: [ConfigMap], writes: { patch: [ConfigMap] } },
    async (c) => {
      const held = await c.get(ConfigMap, metadata)
      return {
        held,
        error: await c.patch(held, edit).then(
          () => undefined,
          (error) => error.message,
        ),
      }
    },
  )
  return { ...value, sent: writes.map(({ body }) => body) }
}

test('an edit sends only what it changed, on condition of the version, and leaves the object alone', async () => {
  const { sent, held } = await patchWith((copy) => Object.assign(copy, { data: { kept: '1', fresh: '3' } }))
  expect(sent).toEqual([{ metadata: { resourceVersion: '7' }, data: { old: null, fresh: '3' } }])
  expect(held.data).toEqual({ kept: '1', old: '2' })
})

test('an edit that changes nothing sends nothing', async () => {
  expect((await patchWith((copy) => Object.assign(copy.data, { kept: '1', absent: undefined }))).sent).toEqual([])
})

test('an async edit is refused, as its changes would be lost', async () => {
  expect(await patchWith(async () => {})).toMatchObject({
    error: expect.stringContaining('must not be async'),
    sent: [],
  })
})
