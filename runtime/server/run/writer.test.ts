import { expect, test } from 'vitest'
import { ConfigMap } from '../../kinds.ts'
import { patch } from './writer.ts'

const object = { kind: 'ConfigMap', metadata: { name: 'a', resourceVersion: '7' }, data: { kept: '1', old: '2' } }

async function sentFor(edit) {
  const sent = []
  const kube = { patch: async (_kind, _ref, body) => sent.push(body) && object }
  await patch({ declared: () => ConfigMap, wrote() {}, kube }, object, edit)
  return sent
}

test('an edit sends only what it changed, on condition of the version, and leaves the object alone', async () => {
  const sent = await sentFor((copy) => Object.assign(copy, { data: { kept: '1', fresh: '3' } }))
  expect(sent).toEqual([{ metadata: { resourceVersion: '7' }, data: { old: null, fresh: '3' } }])
  expect(object.data).toEqual({ kept: '1', old: '2' })
})

test('an edit that changes nothing sends nothing', async () => {
  expect(await sentFor((copy) => Object.assign(copy.data, { kept: '1', absent: undefined }))).toEqual([])
})

test('an async edit is refused, as its changes would be lost', async () => {
  await expect(sentFor(async () => {})).rejects.toThrow('must not be async')
})
