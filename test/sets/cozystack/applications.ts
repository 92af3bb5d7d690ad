import { text } from 'node:stream/consumers'
import { Deployment, Namespace } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { ApplicationDefinition } from '../../../functions/cozystack/api/application-definition.ts'
import { HelmRelease } from '../../../functions/cozystack/api/flux.ts'
import { serve } from '../../support/http.ts'
import { chartRef, definition, pod, release } from './objects.ts'

export function applicationTests({ add, get, label, namespace, operate, patch, warnings, ...cluster }) {
  const edit = (name, changes) => patch(ApplicationDefinition, undefined, name, changes)

  test('a burst of definition edits rolls the API server out once, even across a restart', async () => {
    const clock = fixedClock()
    let operator = await operate('application-definition', {}, { clock })
    await add(ApplicationDefinition, definition('redis', 'Redis'))
    await operator.expectRest('application-definition')
    const { metadata, spec } = pod('cozy-system', 'cozystack-api')
    const template = { metadata: { labels: metadata.labels }, spec }
    await add(Deployment, {
      metadata,
      spec: { paused: true, replicas: 0, selector: { matchLabels: metadata.labels }, template },
    })
    const after = async (time) => {
      await operator.settled()
      clock.advance(time)
      await operator.settled()
      const { metadata, spec } = await get(Deployment, 'cozy-system', 'cozystack-api')
      const pending = Object.keys(metadata.annotations ?? {}).filter((name) => name.includes('pending'))
      return { hash: spec.template.metadata.annotations?.['cozystack.io/config-hash'], pending: pending.length }
    }
    expect(await after('4s')).toEqual({ hash: undefined, pending: 3 })
    await add(ApplicationDefinition, definition('kafka', 'Kafka'))
    expect(await after('4s')).toEqual({ hash: undefined, pending: 3 })
    await operator.stop()
    operator = await operate('application-definition', {}, { clock })
    const rolled = await after('1s')
    expect(rolled).toEqual({ hash: expect.stringMatching(/^[0-9a-f]{64}$/), pending: 0 })
    await operator.expectRest('application-definition')

    await edit('redis', { metadata: { labels: { a: 'b' } } })
    expect(await after('0s')).toEqual(rolled)
    await edit('redis', { spec: { release: { prefix: 'r-' } } })
    expect(await after('1s')).toEqual({ ...rolled, pending: 3 })
    await edit('redis', { spec: { release: { prefix: '' } } })
    expect(await after('5s')).toEqual(rolled)

    const drift = { metadata: { annotations: { 'cozystack.io/config-hash': 'other' } } }
    await patch(Deployment, 'cozy-system', 'cozystack-api', { spec: { template: drift } })
    expect(await after('5s')).toEqual(rolled)
    await cluster.delete(ApplicationDefinition, undefined, 'kafka')
    expect((await after('5s')).hash).not.toBe(rolled.hash)
  })

  test("releases follow their kind's owner and no second definition, and a failed write is tried again", async () => {
    const ns = await namespace('releases')
    const chart = { spec: { chart: 'redis', sourceRef: { kind: 'HelmRepository', name: 'apps' } } }
    await add(HelmRelease, release(ns, 'a', 'Redis', { chart, valuesFrom: [{ kind: 'ConfigMap', name: 'mine' }] }))
    await add(HelmRelease, release(ns, 'b', 'Redis'))
    await add(HelmRelease, release(ns, 'other', 'Kafka'))
    const { settled, expectRest, refuse, trigger } = await operate('application-definition-helm')
    const allow = refuse(/helmreleases\/b$/)
    const annotations = { 'release.cozystack.io/helm-install-disable-wait': ' True ' }
    const wanted = { release: { prefix: '', chartRef: chartRef('redis'), labels: { shard: 'tenants' } } }
    await add(ApplicationDefinition, definition('redis', 'Redis', wanted, { annotations }))
    const charts = () =>
      Promise.all(['a', 'b', 'other'].map(async (name) => (await get(HelmRelease, ns, name)).spec.chartRef?.name))
    await expect.poll(charts).toEqual(['redis', 'old', 'old'])
    await expect.poll(() => warnings('default', 'redis')).toMatchObject([{ reason: 'ReconcileFailed' }])
    allow()
    await expect.poll(charts).toEqual(['redis', 'redis', 'old'])
    const { metadata, spec } = await get(HelmRelease, ns, 'a')
    expect(metadata.labels.shard).toBe('tenants')
    expect(spec).toEqual({
      interval: '5m',
      chartRef: chartRef('redis'),
      valuesFrom: [{ kind: 'Secret', name: 'cozystack-values' }],
      install: { disableWait: true },
      upgrade: { disableWait: true },
    })
    await expectRest('application-definition-helm', 'redis')

    await add(ApplicationDefinition, definition('rival', 'Redis'))
    await settled()
    expect(await charts()).toEqual(['redis', 'redis', 'old'])
    expect(await warnings('default', 'rival')).toEqual([
      {
        type: 'Warning',
        reason: 'KindClaimed',
        message: expect.stringMatching(/Redis.* redis/),
        from: 'applicationdefinition-helm-reconciler',
      },
    ])

    await patch(HelmRelease, ns, 'b', { spec: { chartRef: chartRef('drifted') } })
    await settled()
    expect(await charts()).toEqual(['redis', 'drifted', 'old'])
    trigger('application-definition-helm', 'redis')
    await expect.poll(charts).toEqual(['redis', 'redis', 'old'])
    await cluster.delete(ApplicationDefinition, undefined, 'redis')
    await expect.poll(charts).toEqual(['rival', 'rival', 'old'])
    expect((await get(HelmRelease, ns, 'a')).spec.install).toEqual({})
  })

  test('the log agents are rendered again when routes change, and not after a reconcile by hand', async () => {
    const { settled, expectRest } = await operate('tenant-log-routing')
    await expectRest('tenant-log-routing')
    const at = [HelmRelease, 'cozy-monitoring', 'monitoring-agents']
    const marks = async () => {
      await settled()
      return Object.values((await get(...at)).metadata.annotations)
    }
    const thrice = (digest) => [digest, digest, digest]
    await add(HelmRelease, release('cozy-monitoring', 'monitoring-agents'))
    expect(await marks()).toEqual(thrice('e3b0c44298fc1c14'))
    const LABEL = 'namespace.cozystack.io/monitoring'
    await namespace('tenant-a', { [LABEL]: 'tenant-a' })
    await label('tenant-root', { [LABEL]: 'tenant-root' })
    expect(await marks()).toEqual(thrice('29ee2509a67dd05c'))

    await patch(...at, { metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': 'by hand' } } })
    await expectRest('tenant-log-routing')
    expect(await marks()).toContain('by hand')
    for (const name of ['tenant-a', 'tenant-root']) await label(name, { [LABEL]: null })
    expect(await marks()).toEqual(thrice('e3b0c44298fc1c14'))
  })

  test('telemetry reports each interval, and waits for the next after a failure', async () => {
    const reports = []
    let status = 200
    const url = await serve(async (request, response) => {
      reports.push({ method: request.method, url: request.url, ...request.headers, body: await text(request) })
      response.writeHead(status).end()
    })
    const clock = fixedClock()
    const { settled, logs } = await operate('telemetry', { TELEMETRY_ENDPOINT: `${url}/in` }, { clock })
    const tick = async () => {
      await settled()
      clock.advance('15m')
      await settled()
    }
    await tick()
    expect(reports).toEqual([])

    await add(ApplicationDefinition, definition('unused', 'Un"used'))
    for (const [name, kind] of [['a', 'Redis'], ['b', 'Redis'], ['c', 'Kafka'], ['d']]) {
      await add(HelmRelease, release('tenant-root', name, kind))
    }
    await tick()
    const counts = ['"Kafka"} 1', '"Redis"} 2', '"Un\\"used"} 0']
    expect(reports).toMatchObject([
      {
        method: 'POST',
        url: '/in',
        'content-type': 'text/plain',
        'x-cluster-id': (await get(Namespace, undefined, 'kube-system')).metadata.uid,
        body: counts.map((count) => `cozy_application_count{kind=${count}\n`).join(''),
      },
    ])
    status = 204
    await tick()
    expect(reports).toHaveLength(2)
    expect(logs.filter(({ msg }) => msg === 'could not send telemetry')).toMatchObject([
      { error: `${url} answered 204` },
    ])
  })
}
