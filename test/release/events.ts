import { counter, functionSet, gauge, PermanentError, reconciler, validator } from 'ebbtide'
import { ConfigMap, Secret, Service } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { EVENT_TYPES } from '../../runtime/protocol/cloud-event.ts'
import { createHandler } from '../../runtime/server/http/handler.ts'
import { bridged } from './bridged.ts'
import { expectAsReleased, section } from './snapshot.ts'

const [level, total] = [gauge('level', 'A level', ['site']), counter('total', 'A total', ['site'])]
const set = functionSet('sample', {
  keep: reconciler(Service, {
    reads: [Secret],
    owns: [ConfigMap],
    writes: { patch: [Secret] },
    metrics: [level, total],
    async reconcile({ metadata }, c) {
      if (metadata.name === 'broken') throw new PermanentError('Broken', 'it is broken')
      await c.list(Secret, { labels: { site: 'blog' } })
      await c.patch(await c.get(Secret, 'blog'), { stringData: { key: 'value' } })
      c.gauge(level, { site: 'blog' }, 1)
      c.count(total, { site: 'blog' })
      c.enqueue('keep', { namespace: 'web', name: 'absent' })
      return c.done({ after: '1h' })
    },
  }),
  check: validator(Service, { validate: (_, c) => c.deny('no') }),
})

const object = (kind, more = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { namespace: 'web', name: 'blog', uid: kind, resourceVersion: '1', ...more },
})
const ownerReferences = [{ apiVersion: 'v1', kind: 'Service', name: 'blog', uid: 'Service', controller: true }]
const REVIEW = {
  apiVersion: 'admission.k8s.io/v1',
  kind: 'AdmissionReview',
  request: { uid: '1', operation: 'CREATE', namespace: 'web', userInfo: {}, object: object('Service') },
}

/** The path and type of each field. */
function fieldsOf(value, path = 'data') {
  if (typeof value !== 'object') return [`${path}: ${typeof value}`]
  return Object.entries(value).flatMap(([name, field]) =>
    fieldsOf(field, Array.isArray(value) ? `${path}[]` : `${path}.${name}`),
  )
}

function linesOf({ headers, body }) {
  const differsEachTime = /^(ce-id|ce-subject|ce-time|traceparent)$/
  const data = JSON.parse(body)
  return [
    ...Object.entries(headers).map(([name, value]) => (differsEachTime.test(name) ? name : `${name}: ${value}`)),
    ...(data.kind ? [`data: ${data.apiVersion} ${data.kind}`] : fieldsOf(data)),
  ]
}

test('the events between a bridge and its functions are as released', async () => {
  const broken = object('Service', { name: 'broken', uid: 'broken' })
  const objects = [object('Service'), broken, object('Secret'), object('ConfigMap', { ownerReferences })]
  const messages = []
  const { urls, ask } = await bridged(set, objects, async (environment, name, event, signal) => {
    messages.push(event, await createHandler(environment)(name, event, signal))
    return messages.at(-1)
  })
  await ask('POST', `${urls.webhook}/check`, JSON.stringify(REVIEW))
  await expect
    .poll(() => messages.map(({ headers }) => headers['ce-subject']))
    .toEqual(expect.arrayContaining(['web/blog', 'web/broken', 'web/absent']))

  const ofType = (type) => messages.filter(({ headers }) => headers['ce-type'] === type)
  await expectAsReleased(
    'events',
    Object.values(EVENT_TYPES).flatMap((type) => section(type, [...new Set(ofType(type).flatMap(linesOf))].sort())),
  )
})
