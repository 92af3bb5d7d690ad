import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { connectionOf, parseEtcdSecret } from '../../../functions/modelmesh/clients/etcd/secret.ts'
import { toBase64 } from '../../../functions/modelmesh/encoding.ts'
import { audit, follow } from '../../../functions/modelmesh/model-events/follow.ts'
import { queueKeyOf } from '../../../functions/modelmesh/predictor/plan/keys.ts'
import { Workspace } from '../../../runtime/sandbox/workspace.ts'
import { gate } from '../../support/sandbox.ts'
import { example } from './cases.ts'
import { startEtcd } from './etcd.ts'
import { keyPair } from './harness.ts'

let workspace: Workspace
let etcd: Awaited<ReturnType<typeof startEtcd>>
const [server, client] = await Promise.all([keyPair('etcd.example.test'), keyPair('client')])

beforeAll(async () => {
  workspace = await Workspace.create()
  etcd = await startEtcd(workspace, { server, client })
})
afterAll(() => workspace.close())

function following(
  base,
  {
    members = { endpoints: etcd.url },
    files = {},
    run = follow,
    expected = async () => [],
    seen = [],
    namespace = '',
  } = {},
) {
  const entries = Object.entries({ etcd_connection: JSON.stringify(members), ...files })
  const connection = connectionOf(
    parseEtcdSecret(Object.fromEntries(entries.map(([key, text]) => [key, toBase64(text)]))),
  )
  const state = { seen, lists: 0, errors: [] }
  const stop = new AbortController()
  const done = run({
    ...{ connection, base, expected, retryMs: 50, auditMs: 20, signal: stop.signal },
    log: { debug: () => state.lists++, warn: ({ error }) => state.errors.push(error) },
    emit: async ({ source, name }) => void seen.push([source, namespace, name].filter(Boolean).join('/')),
  })
  onTestFinished(() => {
    stop.abort()
    return done
  })
  return state
}

test('turns puts and deletes into predictor keys', async () => {
  const bases = { 'mesh-home': 'grove/mm/modelmesh-serving', orchard: 'grove/mm_ns/orchard/mm/modelmesh-serving' }
  const seen = []
  const watches = Object.entries(bases).map(([namespace, base]) => following(base, { seen, namespace }))
  await expect.poll(() => watches.map(({ lists }) => lists)).toEqual([1, 1])
  const markers = Object.values(bases).flatMap((base) => [
    `${base}/vmodels/marker`,
    `${base}/registry/marker__ksp-0123456789`,
  ])
  for (const event of example('06-etcd-events').events) {
    await (event.put ? etcd.put(event.put, event.value) : etcd.delete(event.delete))
    // Each watch is in order, so a marker on each shows that the event has been dealt with.
    await etcd.putAll(markers)
    await expect.poll(() => seen.filter((key) => key.endsWith('marker')), { interval: 5 }).toHaveLength(4)
    // The source drops an owner that it does not know, which the tests of the whole set show.
    const keys = seen.splice(0).filter((key) => !key.endsWith('marker') && !key.startsWith('other/'))
    expect(keys, JSON.stringify(event)).toEqual(event.expect ? [event.expect] : [])
  }
})

test('makes no key of a name that its source could not hold', () => {
  const keyOf = (source, name) => queueKeyOf({ source, namespace: 'n', name })?.[1].name
  expect([
    keyOf('ksp', 'a/b'),
    keyOf('ksp', 'dir:a'),
    keyOf('isvc', ''),
    keyOf('dir', '../a'),
    keyOf('dir', 'A_b'),
  ]).toEqual([undefined, undefined, undefined, undefined, 'dir:A_b'])
})

test('replays more keys than fit in a page, and none of a neighbour', async () => {
  for (let batch = 0; batch < 11; batch++) {
    await etcd.putAll(Array.from({ length: 100 }, (_, index) => `/mm/many/vmodels/m${batch}-${index}`))
  }
  await etcd.putAll(['/mm/many/vmodels0', '/mm/many-more/vmodels/a'])
  const watch = following('/mm/many')
  await expect.poll(() => watch.lists).toBe(1)
  expect([watch.seen.length, new Set(watch.seen).size]).toEqual([1100, 1100])
})

test('keeps finding a vmodel whose predictor went unnoticed, and only that', async () => {
  await etcd.putAll(['audited/vmodels/kept', 'audited/vmodels/stray'])
  const { seen } = following('audited', { run: audit, expected: async () => [{ source: 'ksp', name: 'kept' }] })
  await expect.poll(() => seen.length).toBeGreaterThan(1)
  expect(new Set(seen)).toEqual(new Set(['ksp/stray']))
})

test('misses nothing when history is compacted before its watch begins', async () => {
  const base = 'compacted/mm/svc'
  const [listed, compacted] = [gate(), gate()]
  const watch = following(base, {
    async expected() {
      listed.open()
      await compacted.opened
      return []
    },
  })
  await listed.opened
  await etcd.put(`${base}/vmodels/hidden`, '{"o":"isvc"}')
  await etcd.compact()
  compacted.open()
  await expect.poll(() => watch.seen).toEqual(['isvc/hidden'])
  expect(watch.errors).toEqual([expect.stringContaining('compacted')])
})

test('goes on after etcd restarts, and emits a predictor whose key is gone by then', async () => {
  const base = 'restarted/mm/svc'
  const predictors = []
  const watch = following(base, { expected: async () => predictors })
  await expect.poll(() => watch.lists).toBe(1)
  await etcd.stop()
  await expect.poll(() => watch.errors.length).toBeGreaterThan(1)
  predictors.push({ source: 'ksp', name: 'vanished' })
  await etcd.start()
  await expect.poll(() => watch.lists).toBeGreaterThan(1)
  await etcd.put(`${base}/vmodels/later`, '{}')
  await expect.poll(() => watch.seen).toEqual(expect.arrayContaining(['ksp/vanished', 'ksp/later']))
})

test('shows a client certificate, checks the name that it is given, and tries the next member', async () => {
  await etcd.put('secure/vmodels/a', '{}')
  const trusting = {
    endpoints: etcd.secureUrl,
    certificate: 'loses to the file',
    certificate_file: 'ca',
    override_authority: 'etcd.example.test',
  }
  const members = { ...trusting, client_key: client.key, client_certificate: client.cert }
  const files = { ca: server.cert }
  // The first member speaks no TLS.
  const good = following('secure', {
    files,
    members: { ...members, endpoints: `${etcd.url.replace('http', 'https')}, ${etcd.secureUrl}` },
  })
  const refused = [trusting, { ...members, override_authority: 'other.example.test' }].map((each) =>
    following('secure', { files, members: each }),
  )
  await expect.poll(() => good.seen).toEqual(['ksp/a'])
  await expect.poll(() => refused.every(({ errors }) => errors.length > 0)).toBe(true)
  expect(refused.flatMap(({ seen }) => seen)).toEqual([])
})

// Last, as it locks etcd.
test('logs in when etcd asks for it, and carries on when it does not', async () => {
  await etcd.put('locked/vmodels/a', '{}')
  const login = (password) => following('locked', { members: { endpoints: etcd.url, userid: 'root', password } })
  const early = login('unused')
  await expect.poll(() => early.seen).toEqual(['ksp/a'])
  await etcd.post('auth/user/add', { name: 'root', password: 'made-up' })
  await etcd.post('auth/user/grant', { user: 'root', role: 'root' })
  await etcd.post('auth/enable', {})
  const [right, wrong] = [login('made-up'), login('mistyped')]
  await expect.poll(() => right.seen).toEqual(['ksp/a'])
  await expect.poll(() => wrong.errors[0]).toMatch(/authentication failed/)
  const { token } = await etcd.post('auth/authenticate', { name: 'root', password: 'made-up' })
  await etcd.post('kv/put', { key: toBase64('locked/vmodels/b'), value: toBase64('{}') }, { authorization: token })
  await expect.poll(() => right.seen).toEqual(['ksp/a', 'ksp/b'])
})
