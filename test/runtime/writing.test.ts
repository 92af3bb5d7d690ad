import { readFileSync } from 'node:fs'
import { functionSet, isControlledBy, ownerReferenceTo, reconciler, resource, singleton } from 'ebbtide'
import * as kinds from 'ebbtide/kinds'
import { labelSelector, podTemplateSpec, quantity } from 'ebbtide/schemas'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { generatedFiles } from '../../scripts/kinds/files.ts'
import { condition, useSandbox } from '../support/sandbox.ts'
import { operateSettled, widgets } from './widget.ts'

const { ConfigMap, Deployment, Job, Secret, Service, StatefulSet } = kinds
// With no garbage collector, the finalizer of a propagation policy stays to be seen.
const sandbox = useSandbox({ controllers: false })
const operate = (set) => operateSettled(sandbox, set)
const podOf = (image) => ({ metadata: { labels: { app: 'a' } }, spec: { containers: [{ name: 'main', image }] } })

describe('c.createOrPatch', () => {
  test('keeps a child: created, patched only when it differs, and pruned when no longer written', async () => {
    const reconcile = async ({ spec }, c) => {
      for (const name of spec.children) {
        await c.createOrPatch(Secret, { name, labels: { mode: spec.mode } }, (secret, stored) => {
          secret.stringData = { size: String(spec.size), ...(!stored && { first: String(spec.size) }) }
        })
      }
      return c.ready()
    }
    const { put, get, settled, trigger, namespace } = await operate(widgets({ owns: [Secret], reconcile }))
    const widget = await put('w', { children: ['s'], mode: 'fast' })
    await settled()
    const created = await get('s', Secret)
    expect(created.metadata).toMatchObject({
      labels: { mode: 'fast' },
      ownerReferences: [ownerReferenceTo(widget, { controller: true, blockOwnerDeletion: true })],
    })
    trigger('widget', `${namespace}/w`)
    await settled()
    expect(await get('s', Secret)).toEqual(created)
    await put('w', { children: ['s'], size: 2 })
    await settled()
    const patched = await get('s', Secret)
    expect([patched.data, patched.metadata.labels]).toEqual([{ first: btoa('1'), size: btoa('2') }, undefined])
    await put('w', {})
    await settled()
    expect(await get('s', Secret)).toBeUndefined()
  })

  test.each([
    [undefined, false, false],
    [true, false, true],
    [true, true, false],
    ['always', true, true],
  ])('with adopt: %s and another controller: %s, takes the object over: %s', async (adopt, isOwned, isTaken) => {
    const writes = { create: [ConfigMap], patch: [ConfigMap], delete: [ConfigMap] }
    const reconcile = async (widget, c) => {
      await c.createOrPatch(ConfigMap, { name: 'm' }, { controller: widget, adopt }, (map) => {
        map.data = { ...map.data, ours: 'yes' }
      })
      return c.ready()
    }
    const { put, putMap, get, settled } = await operate(widgets({ reads: [ConfigMap], writes, reconcile }))
    const ownerReferences = isOwned ? [ownerReferenceTo(await putMap('other'), { controller: true })] : []
    await putMap('m', { theirs: 'yes' }, { ownerReferences })
    const widget = await put('w')
    await settled()
    const map = await get('m', ConfigMap)
    expect(isControlledBy(map, widget)).toBe(isTaken)
    expect(map.data).toEqual(isTaken ? { theirs: 'yes', ours: 'yes' } : { theirs: 'yes' })
    expect(condition(await get('w')).reason).toBe(isTaken ? 'Reconciled' : 'ChildConflict')
  })

  test('adds each owner beside the others', async () => {
    const reconcile = async (owner, c) => void (await c.createOrPatch(ConfigMap, { name: 'm' }, { owner }, () => {}))
    const writes = { create: [ConfigMap], patch: [ConfigMap], delete: [ConfigMap] }
    const { put, get, settled } = await operate(widgets({ reads: [ConfigMap], writes, reconcile }))
    await Promise.all([put('a'), put('b')])
    await settled()
    expect((await get('m', ConfigMap)).metadata.ownerReferences.map(({ name }) => name).sort()).toEqual(['a', 'b'])
  })

  test.each([
    ['add it to writes.patch', { reads: [ConfigMap], writes: { create: [ConfigMap] } }, {}],
    ['an owner reference cannot leave its namespace', { owns: [ConfigMap] }, { namespace: 'elsewhere' }],
  ])('says: %s', async (message, uses, where) => {
    const reconcile = (_, c) => c.createOrPatch(ConfigMap, { name: 'm', ...where }, () => {})
    const { put, get, settled } = await operate(widgets({ ...uses, reconcile }))
    await put('w')
    await settled()
    expect(condition(await get('w')).message).toContain(message)
  })
})

let nextPort = 30_100
const WRITERS = {
  apply: (c, kind, fields, replace) => c.apply(kind, { metadata: { name: 'child' }, ...fields }, { replace }),
  createOrPatch: (c, kind, fields, replace) =>
    c.createOrPatch(kind, { name: 'child' }, { replace }, (object) => void Object.assign(object, fields)),
}

describe.each(Object.entries(WRITERS))('replace, with c.%s', (_, write) => {
  async function change(kind, fieldsOf, replace, [from, to]) {
    const reconcile = async ({ spec }, c) => {
      await write(c, kind, fieldsOf(spec.mode), replace)
      return c.ready()
    }
    const operator = await operate(widgets({ owns: [kind], reconcile }))
    const { put, get } = operator
    const reach = async (mode) => {
      const { metadata } = await put('w', { mode })
      await expect.poll(async () => condition(await get('w'))?.observedGeneration).toBe(metadata.generation)
      return get('child', kind)
    }
    return { ...operator, before: await reach(from), after: await reach(to), ready: condition(await get('w')) }
  }
  const job = (image) => ({ spec: { template: { spec: { ...podOf(image).spec, restartPolicy: 'Never' } } } })

  test.each([
    [Job, job],
    [Secret, (mode) => ({ immutable: true, stringData: { mode } })],
  ])('makes a new $kind for a change that cannot be stored', async (kind, fieldsOf) => {
    const { before, after, ready } = await change(kind, fieldsOf, true, ['one', 'two'])
    expect(after.metadata.uid).not.toBe(before.metadata.uid)
    expect([after.spec?.template.spec.containers[0].image ?? atob(after.data.mode), ready.status]).toEqual([
      'two',
      'True',
    ])
  })

  test('updates what can be updated', async () => {
    const { before, after } = await change(ConfigMap, (mode) => ({ data: { mode } }), true, ['one', 'two'])
    expect([after.metadata.uid, after.data.mode]).toEqual([before.metadata.uid, 'two'])
  })

  test.each([
    ['unless asked', false, 'two', 'immutable'],
    ['for an invalid value', true, '', 'image: Required value'],
  ])('deletes nothing %s', async (_, replace, image, message) => {
    const { before, after, ready } = await change(Job, job, replace, ['one', image])
    expect(after).toEqual(before)
    expect(ready.message).toMatch(replace ? message : /is invalid/)
  })

  test.each([
    ['its own', 0, true],
    ['that of another Service', 1, false],
  ])('with a node port that is %s', async (_, offset, isReplaced) => {
    nextPort += 2
    const port = nextPort
    const service = (nodePort) => ({ type: 'LoadBalancer', ports: [{ port: 80, nodePort }] })
    const metadata = { namespace: 'default', name: `other-${port}` }
    await sandbox.kube.create(Service, { metadata, spec: service(port + 1) })
    const fieldsOf = (mode) => ({
      spec: { ...service(port + (mode === 'two' ? offset : 0)), loadBalancerClass: `example.test/${mode}` },
    })
    const { before, after } = await change(Service, fieldsOf, true, ['one', 'two'])
    expect(after.spec.loadBalancerClass).toBe(isReplaced ? 'example.test/two' : 'example.test/one')
    expect(after.metadata.uid !== before.metadata.uid).toBe(isReplaced)
  })

  test('waits for an object that a finalizer holds', async () => {
    const set = (serviceName) => ({
      spec: { serviceName, selector: { matchLabels: { app: 'a' } }, template: podOf('i') },
    })
    const policy = { propagationPolicy: 'Orphan' }
    const { after, ready, at, get, settled } = await change(StatefulSet, set, policy, ['one', 'two'])
    expect([after.metadata.finalizers, ready.reason]).toEqual([['orphan'], 'Replacing'])
    await sandbox.kube.patch(StatefulSet, at('child'), { metadata: { finalizers: null } })
    await settled()
    expect((await get('child', StatefulSet)).spec.serviceName).toBe('two')
  })
})

test.each([
  ['Foreground', ['foregroundDeletion']],
  ['Orphan', ['orphan']],
  [undefined, undefined],
])('c.delete with the propagation policy %s', async (propagationPolicy, finalizers) => {
  const run = async (c) => {
    for (const service of await c.list(Service))
      if (!service.metadata.deletionTimestamp) await c.delete(service, { propagationPolicy })
  }
  const sweep = singleton({ reads: [Service], writes: { delete: [Service] }, run })
  const { at, get, settled } = await operate(functionSet('sweeper', { sweep }))
  await sandbox.kube.create(Service, { metadata: at('s'), spec: { clusterIP: 'None' } })
  await settled()
  expect((await get('s', Service))?.metadata.finalizers).toEqual(finalizers)
})

describe('built-in kinds and schemas', () => {
  test('are what `npm run kinds` would write', async () => {
    for (const [path, text] of await generatedFiles(sandbox.kube)) expect(readFileSync(path, 'utf8'), path).toBe(text)
  })

  test('have the names that discovery gives', async () => {
    expect(Object.keys(kinds).length).toBeGreaterThan(60)
    for (const { apiVersion, kind, plural, namespaced } of Object.values(kinds)) {
      const path = `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`
      const { resources } = await sandbox.kube.request('discover', { method: 'GET', path })
      expect(resources).toContainEqual(expect.objectContaining({ kind, name: plural, namespaced }))
    }
  })

  test('carry a Pod template from a resource to a Deployment', async () => {
    const spec = z.object({ template: podTemplateSpec, selector: labelSelector, storage: quantity.optional() })
    const App = resource('example.test/v1', 'App', { spec })
    const reconcile = async ({ spec: { template, selector } }, c) => {
      await c.apply(Deployment, { metadata: { name: 'a' }, spec: { template, selector } })
      return c.ready()
    }
    const { at, get, settled } = await operate(
      functionSet('apps', { app: reconciler(App, { owns: [Deployment], reconcile }) }),
    )
    const container = { name: 'main', image: 'i', readinessProbe: { httpGet: { port: 'http' } } }
    const term = { topologyKey: 'zone', labelSelector: { matchLabels: { app: 'a' } } }
    const template = (cpu) => ({
      metadata: { labels: { app: 'a' } },
      spec: {
        containers: [{ ...container, resources: { limits: { cpu, memory: '1Gi' } } }],
        tolerations: [{ key: 'gpu', operator: 'Exists' }],
        affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } },
      },
    })
    const create = (cpu) =>
      sandbox.kube.create(App, { metadata: at('a'), spec: { selector: term.labelSelector, template: template(cpu) } })
    await expect(create('lots')).rejects.toThrow('spec.template.spec.containers[0].resources.limits.cpu')
    await create(2)
    await settled()
    expect((await get('a', Deployment)).spec.template).toMatchObject(template('2'))
  })
})
