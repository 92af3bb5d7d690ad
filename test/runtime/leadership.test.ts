import { gauge } from 'ebbtide'
import { waitFor } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { LEASE } from '../../runtime/kube/lease.ts'
import { postEvent, scrape, serve } from '../support/http.ts'
import { faultProxy } from '../support/proxy.ts'
import { condition, gate, useSandbox } from '../support/sandbox.ts'
import { installWidgets, logsOf, QUICK_ELECTION, ready } from './processes.ts'
import { counted, objectsOf, widgets } from './widget.ts'

const sandbox = useSandbox({ controllers: false })

const leads = async (bridge) => (await scrape(bridge, 'ebbtide_leader'))[0].value === 1
const leading = (bridge) => waitFor('the bridge to lead', () => leads(bridge))

test('a leader that cannot renew stops before its Lease ends, drops a late answer, and can lead again', async () => {
  const answeredBy = gauge('answered_by', 'Which replica ran last', ['replica'])
  const late = gate()
  const replica = (name) => {
    const reconcile = counted(async (_, c) => {
      c.gauge(answeredBy, { replica: name }, 1)
      if (name === 'old' && reconcile.runs.length === 1) await late.opened
      return c.ready({ note: name })
    })
    return { reconcile, set: widgets({ metrics: [answeredBy], reconcile }) }
  }
  const [first, second, proxy] = [replica('old'), replica('new'), await faultProxy(sandbox)]
  const old = await sandbox.operate(first.set, { proxy, settings: QUICK_ELECTION })
  await leading(old)
  const { namespace } = old
  const standby = await sandbox.operate(second.set, { namespace, settings: QUICK_ELECTION })
  const { put, get } = objectsOf(sandbox, old)
  await put('w')
  await expect.poll(() => first.reconcile.runs.length).toBe(1)

  await ready(standby)
  const refused = await postEvent(`${standby.urls.events}/widget`, { namespace, name: 'w' })
  expect([refused.status, refused.text, second.reconcile.runs]).toEqual([
    503,
    expect.stringContaining('not the leader'),
    [],
  ])

  const heal = proxy.intercept(({ path }) => path.includes('/leases'))
  await leading(standby)
  const timeOf = ({ logs }, text) => Date.parse(logs.find(({ msg }) => msg.startsWith(text)).time)
  expect(timeOf(old, 'lost the leader Lease')).toBeLessThanOrEqual(timeOf(standby, 'leading'))
  await standby.settled()
  late.open()
  expect([await scrape(old, 'answered_by'), await scrape(standby, 'answered_by')]).toEqual([
    [],
    [{ replica: 'new', value: 1 }],
  ])
  expect((await fetch(`${old.urls.health}/readyz`)).status).toBe(503)
  expect((await get('w')).status.note).toBe('new')

  heal()
  await standby.stop()
  await old.settled()
  expect((await get('w')).status.note).toBe('old')
})

test('a standby passes events on; when the leader is killed while the function is down, the next one exports the same gauges, and never both', async () => {
  const { namespace, serve: serveFunctions, bridge, put, remove } = await installWidgets(sandbox)
  const functions = await serveFunctions()
  const first = await bridge(functions.urls.functions, { ...QUICK_ELECTION, POD_IP: '127.0.0.1' })
  await leading(first)
  const second = await bridge(functions.urls.functions, QUICK_ELECTION)
  await ready(second)
  expect((await postEvent(`${second.urls.events}/sweep`, {})).status).toBe(202)
  await expect
    .poll(async () => (await (await fetch(`${second.urls.events}/sweep`)).json()).lastRun?.outcome)
    .toBe('done')
  await Promise.all([put('a', { size: 3 }), put('b', { size: 4 }), put('c', { size: 5 })])
  const sizes = async (of) =>
    Object.fromEntries((await scrape(of, 'widget_size')).map(({ name, value }) => [name, value]))
  await expect.poll(() => sizes(first)).toEqual({ a: 3, b: 4, c: 5 })
  await waitFor('the gauges to be saved', async () => (await sandbox.savedGauges(namespace, 'widgets')).size === 3)
  await functions.stop()
  expect([await sizes(first), await sizes(second)]).toEqual([{ a: 3, b: 4, c: 5 }, {}])

  await first.stop('SIGKILL')
  await remove('c')
  await leading(second)
  await expect.poll(() => sizes(second)).toEqual({ a: 3, b: 4 })
})

test('SIGTERM lets runs under way finish on both sides, and releases the Lease', async () => {
  const { namespace, serve: serveFunctions, bridge, put, get } = await installWidgets(sandbox)
  const called = gate()
  const mode = await serve((_request, response) => called.open(response))
  const functions = await serveFunctions()
  const leader = await bridge(functions.urls.functions, { LEADER_ELECT: 'true' })
  await put('w', { mode })
  const held = await called.opened

  const exits = Promise.all([leader.stop('SIGTERM'), functions.stop('SIGTERM')])
  await waitFor('both to drain', () =>
    [leader, functions].every((each) => logsOf(each).some(({ msg }) => msg === 'draining')),
  )
  expect(await (await fetch(`${leader.urls.health}/readyz`)).text()).toContain('shutting down')
  expect((await postEvent(`${leader.urls.events}/sweep`, {})).status).toBe(503)
  const holder = async () => (await sandbox.kube.get(LEASE, { namespace, name: 'widgets-bridge' })).spec.holderIdentity
  expect(await holder()).not.toBe('')
  held.end()
  expect(await exits).toEqual([0, 0])
  expect([
    condition(await get('w')).status,
    await holder(),
    (await sandbox.savedGauges(namespace, 'widgets')).size,
  ]).toEqual(['True', '', 1])
})

test('a function whose caller hangs up writes nothing more', async () => {
  const { serve: serveFunctions, bridge, put, get, maps } = await installWidgets(sandbox)
  const called = gate()
  const mode = await serve((_request, response) => called.open(response))
  const functions = await serveFunctions()
  const leader = await bridge(functions.urls.functions)
  await put('w', { mode, children: ['a'] })
  const held = await called.opened
  await leader.stop('SIGKILL')
  await waitFor('the function to give up its own call', () => held.destroyed)
  expect([(await get('w')).status, await maps()]).toEqual([undefined, []])
})
