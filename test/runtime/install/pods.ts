import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { prometheus } from 'ebbtide/prometheus'
import { waitFor } from 'ebbtide/testing'
import { expect, onTestFinished, test } from 'vitest'
import { tokenFor } from '../../../runtime/sandbox/install.ts'
import { ebbtide } from '../../support/cli.ts'
import { postEvent, scrape } from '../../support/http.ts'
import { condition } from '../../support/sandbox.ts'
import { installWidgets, logsOf, QUICK_ELECTION, ready, WIDGETS } from '../processes.ts'
import { documentsIn, printed, sandbox } from './tools.ts'

/* What befalls a set's processes in Pods. */

/** As a Service, it gives each new connection to the next of the URLs that `backends` lists just then. */
async function service(backends) {
  let turn = 0
  const server = createServer((client) => {
    const all = backends()
    const upstream = connect(new URL(all[turn++ % all.length]).port, '127.0.0.1')
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ])
      from.on('error', () => to.destroy()).pipe(to)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return `127.0.0.1:${server.address().port}`
}

test('an object whose run keeps killing the function server says so, as does the log, until a run ends well', async () => {
  const { namespace, env, bridge, put, get } = await installWidgets(sandbox)
  const functions = await sandbox.knative(WIDGETS, { ...env.functions, NODE_OPTIONS: '--max-old-space-size=100' })
  onTestFinished(() => functions.stop())
  const leader = await bridge(functions.url, { RATE_LIMITER_MAX_DELAY: '1s' })
  await put('w')
  await expect.poll(async () => condition(await get('w'))?.status).toBe('True')

  await put('w', { mode: 'hoard' })
  await expect
    .poll(async () => condition(await get('w')))
    .toMatchObject({ status: 'False', reason: 'FunctionServerEnded' })
  await expect
    .poll(async () => (await sandbox.events(namespace, 'w')).map(({ reason }) => reason))
    .toEqual(['FunctionServerEnded'])
  expect(logsOf(leader)).toContainEqual(
    expect.objectContaining({
      key: `${namespace}/w`,
      lostRuns: 1,
      error: expect.stringContaining('runs out of memory'),
    }),
  )
  await put('w')
  await expect.poll(async () => condition(await get('w')).status).toBe('True')
})

test('without Knative, a server that dies in a run is told from one that is not there', async () => {
  const { serve, bridge, put } = await installWidgets(sandbox)
  const functions = await serve({ NODE_OPTIONS: '--max-old-space-size=100' })
  const leader = await bridge(functions.urls.functions)
  await put('w', { mode: 'hoard' })
  const failures = () => logsOf(leader).filter(({ outcome }) => outcome === 'undelivered')
  await expect.poll(() => failures().some(({ error }) => error.includes('ECONNREFUSED'))).toBe(true)
  expect(failures()[0].error).toContain('ended during the run')
  expect(failures().at(-1).error).not.toContain('ended during the run')
})

test('a refused sender is logged with the reason, once', async () => {
  const { namespace, bridge } = await installWidgets(sandbox)
  const leader = await bridge('http://127.0.0.1:1', { ALLOW_SENDERS: `${namespace}/friend` })
  const token = await tokenFor(sandbox.kube, { namespace, name: 'widgets-functions' }, 'ebbtide.dev/widgets')
  for (const headers of [{ authorization: `Bearer ${token}` }, { authorization: `Bearer ${token}` }, {}])
    await postEvent(`${leader.urls.events}/sweep`, {}, headers)
  await expect
    .poll(() => logsOf(leader).filter(({ msg }) => msg === 'refused a sender'))
    .toMatchObject([
      {
        level: 'warn',
        target: 'sweep',
        status: 403,
        reason: expect.stringContaining('widgets-functions is not among'),
      },
      { status: 401, reason: 'the request has no bearer token', unlogged: 1 },
    ])
  expect(leader.output()).not.toContain(token)
})

test('a bridge whose manifests were moved to another namespace does not start, and says why', async () => {
  const { namespace, env } = await installWidgets(sandbox)
  const moved = { ...env.bridge, K_SINK: 'http://127.0.0.1:1', BRIDGE_ACCOUNT: 'widgets-system/widgets-bridge' }
  expect(await ebbtide(['bridge', WIDGETS], moved)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(
      `runs as ${namespace}/widgets-bridge, but its manifests were printed for widgets-system/`,
    ),
  })
})

test('through a change of leader the gauges are always on some Pod, and Prometheus has each exactly once', async () => {
  const { namespace, serve, bridge, put } = await installWidgets(sandbox)
  const functions = await serve()
  const election = { ...QUICK_ELECTION, LEADER_ELECTION_RETRY_PERIOD: '2s' }
  const old = await bridge(functions.urls.functions, election)
  await put('w', { size: 7 })
  await waitFor('the gauge to be saved', async () => (await sandbox.savedGauges(namespace, 'widgets')).size === 1)
  const standby = await bridge(functions.urls.functions, election)
  await ready(standby)

  // The scrapes that the Prometheus Operator makes of the ServiceMonitor, with the Service's name resolved.
  let endpoints = [old, standby]
  const address = await service(() => endpoints.map(({ urls }) => urls.metrics))
  const manifests = documentsIn(await printed(WIDGETS, '--image=set', '--service-monitor', '--metrics-secure=false'))
  const scrapeConfigs = manifests
    .find(({ kind }) => kind === 'ServiceMonitor')
    .spec.endpoints.map(({ path, params, relabelings = [] }, index) => ({
      ...{ job_name: `endpoint-${index}`, metrics_path: path, params },
      static_configs: endpoints.map(({ urls }, pod) => ({
        targets: [new URL(urls.metrics).host],
        labels: { pod: `pod-${pod}` },
      })),
      relabel_configs: relabelings.map(({ targetLabel, replacement, ...rest }) => ({
        ...rest,
        ...(targetLabel
          ? { target_label: targetLabel, replacement: replacement.replace(/^widgets-bridge\..*/, address) }
          : {}),
      })),
    }))
  const server = await sandbox.prometheus({ scrapeConfigs })
  const client = prometheus({ url: server.url, caFile: server.caFile })
  onTestFinished(() => Promise.all([client.close(), server.stop()]))
  const inPrometheus = async (query) => (await client.query(query)).series.map(({ value }) => value)
  await expect.poll(() => inPrometheus('widget_size')).toEqual([7])

  const seen = new Set()
  const onPod = (each) => scrape(each, 'widget_size').catch(() => [])
  endpoints = [standby]
  const stopped = old.stop('SIGTERM')
  await waitFor('Prometheus to see the new leader alone', async () => {
    const pods = [...(await onPod(old)), ...(await onPod(standby))]
    seen.add(JSON.stringify([pods.length > 0, await inPrometheus('widget_size')]))
    return (await inPrometheus('ebbtide_leader{pod="pod-1"} == 1 unless on () up{pod="pod-0"} == 1')).length > 0
  })
  expect([await stopped, [...seen]]).toEqual([0, ['[true,[7]]']])
})
