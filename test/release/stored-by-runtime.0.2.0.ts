import { eventType, functionSet, reconciler, resource, versions } from 'ebbtide'
import { ConfigMap, Service } from 'ebbtide/kinds'
import { convert } from 'ebbtide/testing'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import autoscaler from '../../functions/autoscaler/index.ts'
import { RecordStore } from '../../runtime/bridge/schedule/record.ts'
import { eventSink } from '../support/event-sink.ts'
import { seriesIn } from '../support/series.ts'
import { bridged, UNANSWERED } from './bridged.ts'
import { holding } from './holding.ts'
import { entriesIn, runOver, sample } from './samples.ts'

const BLOG = { key: { namespace: 'web', name: 'blog' } }

describe('the runtime reads what 0.2.0 stored:', () => {
  test('saved gauges, while the functions are down', async () => {
    const called = []
    const objects = [...sample('0.2.0/gauges'), ...sample('0.2.0/autoscaler-model-and-history')]
    const { urls, ask } = await bridged(autoscaler, objects, async (_, name) => {
      called.push(name)
      return UNANSWERED
    })
    await expect.poll(() => called).toContain('model')
    expect(seriesIn(await ask('GET', `${urls.metrics}/metrics`), 'wva_desired_replicas')).toMatchObject([
      { variant_name: 'llama-spot', value: 2 },
      { variant_name: 'llama-on-demand', value: 0 },
    ])
  })

  test('the key of an object that has gone meanwhile', async () => {
    const called = []
    await bridged(autoscaler, sample('0.2.0/keys'), async (_, name, { headers }) => {
      called.push(`${name} ${headers['ce-subject']}`)
      return UNANSWERED
    })
    await expect.poll(() => called).toContain('model llm/llama')
  })

  test("a schedule's record", async () => {
    const [stored] = sample('0.2.0/schedule-record')
    const { environment } = await holding(autoscaler, [stored])
    const { record } = await new RecordStore({ ...environment, ref: stored.metadata }).load()
    expect({ version: 1, ...record }).toEqual(JSON.parse(stored.data['record.json']))
  })

  test('an unsent event', async () => {
    const [sink, stored] = [await eventSink(), sample('0.2.0/outbox')]
    const Published = eventType('com.example.published', z.object({ url: z.string() }))
    const set = functionSet('sample', { keep: reconciler(Service, { emits: [Published], reconcile() {} }) })
    const [parent] = sample('0.2.0/parent-and-children')
    await runOver([parent, ...stored], set, 'keep', { ...BLOG, settings: { K_SINK: sink.url } })
    const [{ id }] = Object.values(entriesIn(stored))
    expect(sink.events).toMatchObject([{ id, subject: 'web/blog', data: { url: 'https://blog.example.com' } }])
  })

  test("a parent's child in another namespace, which goes with it, and one that outlives it", async () => {
    const objects = sample('0.2.0/parent-and-children')
    objects[0].metadata.deletionTimestamp = '2030-01-01T00:00:00Z'
    const set = functionSet('sample', { keep: reconciler(Service, { owns: [ConfigMap], reconcile() {} }) })
    const { writes } = await runOver(objects, set, 'keep', BLOG)
    expect(writes.map(({ request }) => request).filter((each) => each.includes('configmaps'))).toEqual([
      'DELETE configmaps route',
    ])
    expect(writes.at(-1)).toMatchObject({ request: 'PATCH services blog', body: { metadata: { finalizers: [] } } })
  })

  test('a child that has outlived its parent, which the next one of that name gets back', async () => {
    const [, , child] = sample('0.2.0/parent-and-children')
    const parent = { apiVersion: 'v1', kind: 'Service', metadata: { ...BLOG.key, uid: 'next', resourceVersion: '1' } }
    const keep = reconciler(Service, {
      owns: [ConfigMap],
      reconcile: async (_, c) =>
        void (await c.apply(ConfigMap, { metadata: { name: 'posts' } }, { outlivesParent: true })),
    })
    const { result, writes } = await runOver([parent, child], functionSet('sample', { keep }), 'keep', BLOG)
    expect(result.error).toBeUndefined()
    expect(writes.findLast(({ request }) => request === 'PATCH configmaps posts').body.metadata.annotations).toEqual({
      'ebbtide.dev/outlives': 'v1 next v1/Service web/blog',
    })
  })

  test('a field of another API version', () => {
    const V1 = resource('web.example.com/v1', 'Site', { spec: z.object({ image: z.string() }) })
    const V2 = resource('web.example.com/v2', 'Site', {
      spec: z.object({ image: z.string(), port: z.int().optional() }),
    })
    const imageAlone = ({ spec: { image } }) => ({ spec: { image } })
    const both = versions(V2, [{ kind: V1, toHub: imageAlone, fromHub: imageAlone }])
    expect(convert(both, sample('0.2.0/converted')[0], V2).spec).toEqual({ image: 'nginx', port: 8080 })
  })
})
