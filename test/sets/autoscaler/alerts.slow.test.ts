import { existsSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { ConfigMap } from 'ebbtide/kinds'
import { fixedClock, waitFor } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { SUSPEND_ANNOTATION } from '../../../runtime/protocol/names.ts'
import { tokenFor } from '../../../runtime/sandbox/install.ts'
import { freePort } from '../../../runtime/sandbox/waiting.ts'
import { startProgram, temporaryDirectory } from '../../support/cli.ts'
import { scrape } from '../../support/http.ts'
import { faultProxy } from '../../support/proxy.ts'
import { useSandbox } from '../../support/sandbox.ts'
import { decisionOf, useFleet } from './fleet.ts'
import { shipped } from './shipped-queries.ts'

const sandbox = useSandbox()
const fleet = useFleet(sandbox)

test('the shipped alerts allow for an idle or suspended schedule, and for a period of an hour', async () => {
  const [{ groups }] = shipped('monitoring/autoscaler-alerts.yaml')
  const valuesOf = async (query) => (await fleet.client.query(query)).series.map(({ value }) => value)
  async function expectActive(...names) {
    // A scrape that begins from now on, so that an earlier state cannot pass for this one.
    const since = Date.now() / 1000
    if (isScraped)
      await waitFor('a scrape', async () => (await valuesOf(`timestamp(ebbtide_leader) > ${since}`)).length > 0)
    const active = []
    for (const { alert, expr } of groups[0].rules) if ((await valuesOf(expr)).length > 0) active.push(alert)
    expect(active).toEqual(names)
  }
  let isScraped = false
  await expectActive('AutoscalerGaugesMissing', 'AutoscalerNotEvaluating')

  const [clock, proxy] = [fixedClock(), await faultProxy(sandbox)]
  const settings = { RUN_SCHEDULES: 'true', GLOBAL_OPT_INTERVAL: '1h' }
  const { namespace, at, urls, settled, explain } = await fleet.autoscale({ clock, proxy, settings })
  const pass = async (time) => {
    clock.advance(time)
    await settled()
  }
  async function suspend(isSuspended) {
    const annotations = { [SUSPEND_ANNOTATION]: isSuspended ? 'true' : null }
    await sandbox.kube.patch(ConfigMap, at('autoscaler.schedule.evaluate'), { metadata: { annotations } })
    await expect.poll(() => explain('evaluate').paused === 'suspended').toBe(isSuspended)
  }
  await settled()
  await fleet.prometheus.scrape(urls.metrics)
  isScraped = true
  await expectActive()
  await pass('5h')
  await expectActive()

  // Without its target, a variant has no gauge.
  await fleet.declare(namespace, 'v')
  await settled()
  await expectActive('AutoscalerGaugesMissing')
  await suspend(true)
  await pass('3h')
  await expectActive()
  await suspend(false)

  await fleet.serve(namespace, 'v', 1, { kv: 0.5 })
  await pass('1h')
  await pass('59m')
  await expectActive()

  const allow = proxy.intercept((call) => call.path.endsWith('/v/status') && call.answer(403))
  await pass('1m')
  await pass('59m')
  await expectActive('AutoscalerWritesFailing')
  allow()
  await pass('1m')
  await expectActive()

  proxy.intercept((call) => call.isList && call.path.endsWith('/variantautoscalings') && call.answer(403))
  clock.advance('1h')
  await expect.poll(() => explain('evaluate').lastRun.outcome).toBe('error')
  await expectActive()
  clock.advance('6m')
  await expectActive('AutoscalerNotEvaluating')
  await suspend(true)
  await expectActive()
})

/** As Alertmanager's documentation gives it. */
const notification = (...statuses) => ({
  version: '4',
  groupKey: '{}:{alertname="QueueLong"}',
  truncatedAlerts: 0,
  status: statuses.includes('firing') ? 'firing' : 'resolved',
  receiver: 'autoscaler',
  ...{ groupLabels: {}, commonLabels: {}, commonAnnotations: {}, externalURL: 'http://alertmanager:9093' },
  alerts: statuses.map((status) => ({
    status,
    labels: { alertname: 'QueueLong' },
    annotations: {},
    ...{ startsAt: '2030-01-01T00:00:00Z', endsAt: '0001-01-01T00:00:00Z', generatorURL: '', fingerprint: '1a' },
  })),
})

/** The autoscaler, with one ServiceAccount that may send it alerts and one that may not. */
async function receiving(settings = {}) {
  const namespace = await sandbox.namespace()
  const tokens = {}
  for (const name of ['alertmanager', 'stranger']) {
    await sandbox.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name } })
    tokens[name] = await tokenFor(sandbox.kube, { namespace, name }, 'ebbtide.dev/autoscaler')
  }
  const operator = await fleet.autoscale({
    settings: { ALLOW_SENDERS: `alerts=${namespace}/alertmanager`, ...settings },
  })
  await fleet.serve(operator.namespace, 'v', 1, { kv: 0.5 })
  const post = (body, token = tokens.alertmanager) =>
    operator.app.request('/alerts', {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    })
  async function cycles() {
    await operator.settled()
    const runs = await scrape(operator, 'ebbtide_runs_total')
    return runs.reduce((sum, each) => sum + (each.function === 'evaluate' ? each.value : 0), 0)
  }
  return { ...operator, tokens, post, cycles }
}

/** Debian calls it prometheus-alertmanager, and conda-forge does not have it. */
const ALERTMANAGER = process.env.PATH.split(delimiter)
  .flatMap((directory) => ['alertmanager', 'prometheus-alertmanager'].map((name) => join(directory, name)))
  .find((path) => existsSync(path))

describe("Alertmanager's webhook", () => {
  test('queues a cycle for a firing alert from an allowed sender, and for nothing else', async () => {
    const { namespace, va, post, tokens, cycles, app } = await receiving()
    await fleet.report(namespace, 'v', { kv: 0.95 })
    const [before, firing] = [await cycles(), notification('resolved', 'firing')]
    const answers = await Promise.all([
      post(firing, ''),
      post(firing, tokens.stranger),
      post('{'),
      post({ ...firing, version: '3' }),
      post({ ...firing, alerts: [{ status: 'pending', labels: {} }] }),
      post('null'),
      app.request('/alerts', { headers: { authorization: `Bearer ${tokens.alertmanager}` } }),
      post(notification('resolved')),
    ])
    expect(answers.map(({ status }) => status)).toEqual([401, 403, 400, 422, 422, 422, 405, 204])
    expect(await answers[3].text()).toMatch(/version 4:\n.*expected "4"/)
    expect(await cycles()).toBe(before)

    expect((await post(firing)).status).toBe(202)
    expect([await cycles(), decisionOf(await va('v'))]).toEqual([before + 1, 2])
  })

  test('a storm queues one cycle in each ALERT_MIN_INTERVAL, and every notification is taken', async () => {
    const { post, cycles } = await receiving({ ALERT_MIN_INTERVAL: '1s' })
    const [before, startedAt, answers] = [await cycles(), performance.now(), []]
    for (let sent = 0; sent < 200; sent++) {
      answers.push(post(notification('firing')))
      await new Promise((resolve) => setTimeout(resolve, 10))
    }
    expect(new Set((await Promise.all(answers)).map(({ status }) => status))).toEqual(new Set([202]))
    const seconds = (performance.now() - startedAt) / 1000
    const added = (await cycles()) - before
    expect(added).toBeGreaterThan(1)
    expect(added).toBeLessThanOrEqual(1 + seconds)
  })

  test.skipIf(!ALERTMANAGER)("the real one is let in, with the how-to's receiver", async () => {
    const { namespace, va, urls, tokens } = await receiving()
    await fleet.report(namespace, 'v', { kv: 0.95 })
    const page = readFileSync(new URL('../../../docs/how-to/autoscaler/alerts.md', import.meta.url), 'utf8')
    const config = parse(/```yaml title="alertmanager.yaml"\n(.*?)```/s.exec(page)[1])
    const [webhook] = config.receivers.find(({ name }) => name === 'autoscaler').webhook_configs
    webhook.url = urls.events + new URL(webhook.url).pathname
    webhook.http_config.authorization.credentials_file = await sandbox.write('token', tokens.alertmanager)
    const address = `127.0.0.1:${await freePort()}`
    startProgram(ALERTMANAGER, [
      `--config.file=${await sandbox.write('alertmanager.yaml', JSON.stringify(config))}`,
      `--storage.path=${await temporaryDirectory()}`,
      `--web.listen-address=${address}`,
      '--cluster.listen-address=',
    ])
    const body = JSON.stringify([{ labels: { alertname: 'QueueLong', autoscale: 'true' } }])
    const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body }
    await waitFor('Alertmanager', async () => (await fetch(`http://${address}/api/v2/alerts`, request)).ok)
    await expect.poll(async () => decisionOf(await va('v'))).toBe(2)
  })
})
