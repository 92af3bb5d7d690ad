import { functionSet, mutator, resource, validator } from 'ebbtide'
import { ConfigMap, Deployment, Pod, ServiceAccount } from 'ebbtide/kinds'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { objectPath } from '../../runtime/kube/paths.ts'
import { useSandbox } from '../support/sandbox.ts'

const sandbox = useSandbox({ controllers: false })
const pod = { containers: [{ name: 'main', image: 'i' }] }

/** The set has a namespace of its own, since webhooks on Pods and Deployments skip that one. */
async function operate(functions) {
  return sandbox.operate(functionSet('gate', functions), { settings: { POD_NAMESPACE: await sandbox.namespace() } })
}

function send(method, kind, ref, subresource, body, query = '') {
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json'
  const path = objectPath(kind, ref, subresource) + query
  return sandbox.kube.request(subresource, {
    method,
    path,
    headers: { 'content-type': type },
    body: JSON.stringify(body),
  })
}

test("a Deployment's scale is validated and mutated, down to zero", async () => {
  const { at } = await operate({
    cap: mutator(Deployment, {
      subresource: 'scale',
      mutate({ spec }) {
        spec.replicas = Math.min(spec.replicas, 5)
      },
    }),
    keep: validator(Deployment, {
      subresource: 'scale',
      validate: ({ spec }, c) =>
        spec.replicas === 0 ? c.deny(`${c.name} has ${c.oldObject.spec.replicas}`) : undefined,
    }),
  })
  const labels = { app: 'a' }
  const spec = { replicas: 0, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } }
  await sandbox.kube.create(Deployment, { metadata: at('app'), spec })
  const scale = (replicas) => sandbox.kube.patch(Deployment, at('app'), { spec: { replicas } }, 'scale')
  expect((await scale(50)).spec.replicas).toBe(5)
  await expect(scale(0)).rejects.toThrow('app has 5')
})

test("a Pod's evictions, bindings, commands and ephemeral containers are reviewed", async () => {
  const denying = (subresource, what) =>
    validator(Pod, { subresource, validate: (sent, c) => c.deny(`${c.operation} ${c.name}: ${what(sent)}`) })
  const { at } = await operate({
    evict: denying('eviction', ({ deleteOptions }) => deleteOptions.gracePeriodSeconds),
    bind: denying('binding', ({ target }) => target.name),
    exec: denying('exec', ({ command, metadata }) => `${command.join(' ')} in ${metadata.name}`),
    debug: denying('ephemeralcontainers', ({ spec }) => spec.ephemeralContainers[0].image),
  })
  await sandbox.kube.create(ServiceAccount, { metadata: at('default') })
  const metadata = at('p')
  await sandbox.kube.create(Pod, { metadata, spec: pod })
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata, deleteOptions: { gracePeriodSeconds: 3 } }
  await expect(send('POST', Pod, metadata, 'eviction', eviction)).rejects.toThrow('CREATE p: 3')
  await expect(send('POST', Pod, metadata, 'binding', { metadata, target: { name: 'n1' } })).rejects.toThrow(
    'CREATE p: n1',
  )
  await expect(send('POST', Pod, metadata, 'exec', {}, '?command=ls&command=-l&stdout=true')).rejects.toThrow(
    'CONNECT p: ls -l in p',
  )
  const debug = { spec: { ephemeralContainers: [{ name: 'debug', image: 'busybox' }] } }
  await expect(send('PATCH', Pod, metadata, 'ephemeralcontainers', debug)).rejects.toThrow('UPDATE p: busybox')
})

const Pool = resource('example.test/v1', 'Pool', {
  spec: z.object({ replicas: z.int32() }),
  status: z.object({ replicas: z.int32() }),
  scale: { spec: '.spec.replicas', status: '.status.replicas' },
})

test('a validator with an objectSelector sees the scale of the objects that it selects, and of no others', async () => {
  const odd = validator(Pool, {
    objectSelector: { matchLabels: { quorum: 'true' } },
    validate: ({ spec }, c) => (spec.replicas % 2 ? undefined : c.deny('must be odd')),
  })
  const { at } = await operate({ odd })
  const scaled = async (name, labels) => {
    await sandbox.kube.create(Pool, { metadata: { ...at(name), labels }, spec: { replicas: 1 } })
    return sandbox.kube.patch(Pool, at(name), { spec: { replicas: 2 } }, 'scale')
  }
  await expect(scaled('selected', { quorum: 'true' })).rejects.toThrow('must be odd')
  expect((await scaled('other')).spec.replicas).toBe(2)
})

test.each([
  ['has no such subresource', validator, ConfigMap, { subresource: 'exec' }],
  ['has no such subresource', validator, resource('example.test/v1', 'Flat', {}), { subresource: 'scale' }],
  ['is not known: use status,', validator, Pod, { subresource: 'logs' }],
  ['gets only CREATE', validator, Pod, { subresource: 'eviction', operations: ['DELETE'] }],
  ['gets no CONNECT', validator, Pod, { operations: ['CONNECT'] }],
  ['holds no labels', validator, Pod, { subresource: 'exec', objectSelector: { matchLabels: { a: 'b' } } }],
  ['has nothing to change', mutator, Pod, { subresource: 'exec' }],
])('a webhook that would never work is refused: %s', (message, form, kind, options) => {
  expect(() => form(kind, options)).toThrow(message)
})
