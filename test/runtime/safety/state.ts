import { once } from 'node:events'
import { functionSet, singleton } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import { waitFor } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { LEASE } from '../../../runtime/kube/lease.ts'
import { loadDocument } from '../../../runtime/state/document.ts'
import { sandbox } from './sandbox.ts'

const FIRST = { version: 1, entry: z.object({ gpu: z.int() }) }
const WIDER = { version: 1, entry: z.object({ gpu: z.int(), node: z.string() }) }

async function stored(format, entries) {
  const place = { namespace: await sandbox.namespace(), name: 'ledger.booked' }
  const open = (as) => loadDocument(sandbox.kube, place, as)
  const document = await open(format)
  for (const [key, value] of Object.entries(entries)) document.set(key, value)
  await document.save()
  return { place, open, read: async (as) => Object.fromEntries(await open(as)) }
}

test('a state document that has lost its label is found again after one refused save', async () => {
  const { place, open, read } = await stored(FIRST, { a: { gpu: 0 } })
  await sandbox.kube.patch(ConfigMap, place, { metadata: { labels: null } })
  await expect((await open(FIRST)).set('b', { gpu: 1 }).save()).rejects.toMatchObject({ status: 409 })
  expect(await read(FIRST)).toEqual({ a: { gpu: 0 } })
})

describe('saving a state document keeps', () => {
  test('the entries that it cannot read, until they are set or deleted', async () => {
    const { open, read } = await stored(FIRST, { a: { gpu: 0 }, b: { gpu: 1 }, c: { gpu: 2 } })
    const document = await open(WIDER)
    expect([document.size, document.damage.length]).toEqual([0, 3])
    document.set('b', { gpu: 9, node: 'n' }).delete('c')
    await document.save()
    expect(await read(FIRST)).toEqual({ a: { gpu: 0 }, b: { gpu: 9 } })
  })

  test('the version of an entry that it cannot migrate, through a split too', async () => {
    const { open, read } = await stored({ version: 1, entry: z.int() }, { a: 1, b: 2 })
    const second = (migrate) => ({ version: 2, entry: z.string(), migrate })
    const document = await open(second((gpu) => (gpu === 1 ? 'gpu-1' : gpu)))
    for (const key of ['x', 'y', 'z']) document.set(key, key.repeat(300_000))
    await document.save()
    expect(await read(second((gpu) => `gpu-${gpu}`))).toMatchObject({ a: 'gpu-1', b: 'gpu-2' })
  })

  test('the fields that its schema leaves out', async () => {
    const { open, read } = await stored(WIDER, { a: { gpu: 0, node: 'n' }, b: { gpu: 1, node: 'm' } })
    const document = await open(FIRST)
    document.get('a').gpu = 5
    await document.save()
    expect(await read(WIDER)).toEqual({ a: { gpu: 5, node: 'n' }, b: { gpu: 1, node: 'm' } })
  })

  test('the text of a part that is unreadable, beside it', async () => {
    const { place, open } = await stored(FIRST, { a: { gpu: 0 } })
    await sandbox.kube.patch(ConfigMap, place, { data: { 'part.json': '{"edited by hand' } })
    await (await open(FIRST)).set('b', { gpu: 1 }).save()
    const aside = await sandbox.kube.list(ConfigMap, { ...place, labelSelector: 'ebbtide.dev/document=unreadable' })
    expect(aside.map(({ data }) => data)).toEqual([{ 'part.json': '{"edited by hand' }])
  })
})

test('an exclusive run renews a short Lease, and ends once that is taken from it', async () => {
  const job = singleton({ exclusive: true, timeout: '9m', run: async (c) => void (await once(c.signal, 'abort')) })
  const { at, explain } = await sandbox.operate(functionSet('solo', { job }))
  const lease = async () => (await sandbox.kube.get(LEASE, at('solo.job')))?.spec
  const first = await waitFor('the Lease', lease)
  expect(first.leaseDurationSeconds).toBe(15)
  await expect.poll(async () => (await lease()).renewTime).not.toBe(first.renewTime)
  await sandbox.kube.patch(LEASE, at('solo.job'), { spec: { holderIdentity: 'another' } })
  await expect.poll(() => explain('job').lastRun?.outcome).toBeDefined()
  expect((await lease()).holderIdentity).toBe('another')
})
