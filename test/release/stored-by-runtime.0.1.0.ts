import { functionSet, reconciler, state, validator } from 'ebbtide'
import { ConfigMap, Service } from 'ebbtide/kinds'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import autoscaler from '../../functions/autoscaler/index.ts'
import { bridgeTo } from '../../runtime/host/start-bridge.ts'
import { seriesIn } from '../support/series.ts'
import { bridged, UNANSWERED } from './bridged.ts'
import { holding } from './holding.ts'
import { inRunOver, runOver, sample } from './samples.ts'

describe('the runtime reads what 0.1.0 stored:', () => {
  const Seen = state('seen', { version: 1, entry: z.object({ at: z.number() }) })
  const SITES = ['blog', 'docs', 'mail', 'shop', 'status', 'store', 'wiki', 'www']

  test.each(['document', 'document-split', 'document-half-split'])('a %s', async (name) => {
    const { value } = await inRunOver(sample(`0.1.0/${name}`), 'sample', { state: [Seen] }, (c) => c.state(Seen))
    expect(Object.fromEntries(value)).toEqual(Object.fromEntries(SITES.map((site, at) => [site, { at }])))
    expect(value.damage).toEqual([])
  })

  test('the part of a split document that each entry belongs in', async () => {
    const { writes } = await inRunOver(sample('0.1.0/document-split'), 'sample', { state: [Seen] }, async (c) =>
      (await c.state(Seen)).set('wiki', { at: 9 }).save(),
    )
    expect(writes.map(({ request }) => request)).toEqual(['PATCH configmaps sample.seen.010'])
  })

  test('saved gauges, while the functions are down', async () => {
    const called = []
    const { urls, ask } = await bridged(autoscaler, sample('0.1.0/gauges'), async (_, name) => {
      called.push(name)
      return UNANSWERED
    })
    // By then the bridge has listed the objects, and dropped the gauges of any key that it does not know.
    await expect.poll(() => called).toContain('variant')
    const text = await ask('GET', `${urls.metrics}/metrics`)
    const labels = { variant_name: 'cheap', namespace: 'llm', accelerator_type: 'H100' }
    expect(
      ['wva_desired_replicas', 'wva_current_replicas', 'wva_desired_ratio'].flatMap((name) => seriesIn(text, name)),
    ).toMatchObject([3, 2, 1.5].map((value) => ({ ...labels, value })))
  })

  test("a parent's finalizer and its child in another namespace", async () => {
    const [parent, child] = sample('0.1.0/parent-and-child')
    parent.metadata.deletionTimestamp = '2030-01-01T00:00:00Z'
    const set = functionSet('sample', { keep: reconciler(Service, { owns: [ConfigMap], reconcile() {} }) })
    const { writes } = await runOver([parent, child], set, 'keep', { key: { namespace: 'web', name: 'blog' } })
    expect(writes[0].request).toBe('DELETE configmaps route')
    expect(writes.at(-1)).toMatchObject({ request: 'PATCH services blog', body: { metadata: { finalizers: [] } } })
  })

  test('the webhook Secret', async () => {
    const [secret] = sample('0.1.0/webhook-secret')
    const configuration = {
      kind: 'ValidatingWebhookConfiguration',
      metadata: { name: 'ebbtide.system.sample' },
      webhooks: [{ clientConfig: {} }],
    }
    const set = functionSet('sample', { check: validator(Service, { validate() {} }) })
    const { environment, writes } = await holding(set, [secret, configuration], {
      HEALTH_PROBE_BIND_ADDRESS: '0',
      EVENTS_BIND_ADDRESS: '0',
      WEBHOOK_BIND_ADDRESS: '127.0.0.1:0',
    })
    const clock = { ...environment.clock, now: () => Date.parse('2030-01-02T00:00:00Z') }
    // The listener opens only with a key that fits its certificate.
    await (await bridgeTo({ ...environment, clock }, async () => UNANSWERED)).stop()

    const trusted = ['previous.crt', 'tls.crt', 'next.crt'].map((key) => atob(secret.data[key])).join('')
    expect(writes).toMatchObject([{ body: { webhooks: [{ clientConfig: { caBundle: btoa(trusted) } }] } }])
  })
})
