import { functionSet, mutator } from 'ebbtide'
import { Pod } from 'ebbtide/kinds'
import { Agent, request } from 'undici'
import { expect, onTestFinished, test } from 'vitest'
import { Tortoise } from '../../../functions/tortoise/api/tortoise.ts'
import { startOperator } from '../../../runtime/testing/operator.ts'
import { scrape } from '../../support/http.ts'
import { pathSecretOf } from '../../support/webhooks.ts'
import { boundsOf, container, fresh, pod, policy, replicaSet, targetsOf, working } from './fixtures.ts'

const noteOn = ({ metadata }) => metadata.annotations?.['tortoise.autoscaling.mercari.com/pod-mutation']
const cpuOf = ({ spec }) => spec.containers.map(({ resources }) => resources.requests.cpu)

const sized = (change = (_given) => {}) =>
  working((given) => {
    given.replicaSet = replicaSet()
    given.tortoise.status.conditions.containerResourceRequests = [
      { containerName: 'web', resource: { cpu: '2', memory: '1000Mi' } },
      { containerName: 'istio-proxy', resource: { cpu: '300m' } },
    ]
    change(given)
  })
const specified = (spec) => (given) => Object.assign(given.tortoise.spec, spec)

export function admissionTests(sandbox, world) {
  const given = {
    sized: sized(),
    off: sized(specified({ updateMode: 'Off' })),
    excluded: sized(),
    elsewhere: sized(({ tortoise }) => Object.assign(tortoise.status.targets.scaleTargetRef, { name: 'stove' })),
    alone: sized((all) => delete all.tortoise),
    orphaned: sized((all) => delete all.deployment),
    stepping: working(),
    retiring: working(specified({ autoscalingPolicy: policy('Horizontal', 'Vertical') })),
    leaving: working(({ tortoise }) => Object.assign(tortoise.metadata, { finalizers: ['example.test/held'] })),
    unadmitted: fresh(
      specified({ updateMode: 'Emergency', deletionPolicy: undefined, autoscalingPolicy: [{ containerName: 'x' }] }),
    ),
  }
  const ovens = {}
  const operator = world.admitting(
    async () => {
      for (const [name, objects] of Object.entries(given)) {
        ovens[name] = await world.load(objects, await sandbox.namespace({ name }).then(() => name))
      }
    },
    { config: { ExcludedNamespaces: ['excluded'] } },
  )

  test.each([
    ['sized', pod(), '2', /Tortoise oven/],
    ['off', pod(), '1', /Tortoise oven.*Off/],
    ['excluded', pod(), '1', /Tortoise oven.*NamespaceExclusion/],
    ['elsewhere', pod(), '1', /no Tortoise/],
    ['sized', pod('oven', 'StatefulSet'), '1', /not belong to a Deployment/],
    ['alone', pod(), '1', /^none$/],
    ['orphaned', pod(), '1', /^none$/],
    ['sized', pod('gone'), '1', /^none$/],
  ])('a Pod in the namespace %s (%#) is told what became of it', async (namespace, made, cpu, note) => {
    const stored = await world.put(Pod, namespace, made)
    expect(cpuOf(stored)).toEqual([cpu])
    expect(noteOn(stored) ?? 'none').toMatch(note)
  })

  test('a Pod can still be labelled after the requests have changed', async () => {
    const { metadata } = await world.put(Pod, 'off', pod())
    await ovens.off.patch('tortoise', { spec: { updateMode: 'Auto' } })
    expect(cpuOf(await sandbox.kube.patch(Pod, metadata, { metadata: { labels: { a: 'b' } } }))).toEqual(['1'])
    expect(cpuOf(await world.put(Pod, 'off', pod()))).toEqual(['2'])
    await ovens.off.patch('tortoise', { spec: { updateMode: 'Off' } })
  })

  test('a sidecar is sized although its injector is called after us', async () => {
    const inject = mutator(Pod, {
      mutate: ({ spec }) => void spec.containers.push(container('istio-proxy', { cpu: '100m' })),
    })
    const injector = await startOperator(sandbox.plane, functionSet('zz-injector', { inject }), {})
    onTestFinished(() => injector.stop())
    expect(cpuOf(await world.put(Pod, 'sized', pod()))).toEqual(['2', '300m'])
  })

  test.each(['off', 'excluded'])('an edit to the HPA stands in the namespace %s', async (name) => {
    expect(boundsOf(await ovens[name].patch('hpa', { spec: { minReplicas: 1, maxReplicas: 2 } }))).toEqual([1, 2])
  })

  test("the reconciler's own write to the HPA takes one step, not two", async () => {
    // Days before the time that admission goes by, so that its window is open too.
    await ovens.stepping.pass({ now: '2026-03-01T00:00:00Z' })
    expect(targetsOf(await ovens.stepping.get('hpa'))).toEqual([75])
    expect(targetsOf(await ovens.stepping.patch('hpa', { metadata: { labels: { a: 'b' } } }))).toEqual([80])
  })

  test('the reconciler can delete an HPA that the policy no longer needs', async () => {
    const { retiring } = ovens
    await retiring.patch('tortoise', {
      spec: { deletionPolicy: 'DeleteAll', autoscalingPolicy: policy('Off', 'Vertical') },
    })
    expect((await retiring.pass()).outcome).toBe('done')
    expect(await retiring.get('hpa')).toBeUndefined()
    expect(await retiring.reasons()).toContain('HPADeleted')
  })

  test('an HPA can be deleted once its Tortoise is on the way out', async () => {
    await expect(ovens.leaving.delete('hpa')).rejects.toThrow('delete the Tortoise first')
    await ovens.leaving.delete('tortoise')
    expect(await ovens.leaving.delete('hpa')).toBe('removed')
  })

  test('a Tortoise that would be refused today still gets and loses its finalizer', async () => {
    const { unadmitted } = ovens
    expect((await unadmitted.pass()).outcome).toBe('done')
    expect((await unadmitted.get('tortoise')).spec.autoscalingPolicy).toEqual([
      ...policy('Off', 'Off', 'x'),
      ...policy('Off', 'Off'),
    ])
    await expect(unadmitted.patch('tortoise', { spec: { maxReplicas: 5 } })).rejects.toThrow('spec.updateMode')
    await unadmitted.delete('tortoise')
    await unadmitted.pass()
    expect(await unadmitted.get('tortoise')).toBeUndefined()
  })

  test('a Tortoise must target a Deployment that exists, and keep to it', async () => {
    const targeting = (scaleTargetRef) =>
      world.put(Tortoise, 'alone', { metadata: { name: 'new' }, spec: { targetRefs: { scaleTargetRef } } })
    await expect(targeting({ kind: 'StatefulSet', name: 'oven' })).rejects.toThrow('scaleTargetRef.kind')
    await expect(targeting({ kind: 'Deployment', name: '' })).rejects.toThrow('scaleTargetRef.name')
    await expect(targeting({ kind: 'Deployment', name: 'stove' })).rejects.toThrow('no Deployment stove')
    const moved = ovens.sized.patch('tortoise', { spec: { targetRefs: { scaleTargetRef: { name: 'stove' } } } })
    await expect(moved).rejects.toThrow('scaleTargetRef.name: cannot be changed')
  })

  test.each([
    ['/mutate-autoscaling-mercari-com-v1beta3-tortoise', 'autoscaling.mercari.com v1beta3 Tortoise', 'mutate-tortoise'],
    [
      '/validate-autoscaling-mercari-com-v1beta3-tortoise',
      'autoscaling.mercari.com v1beta3 Tortoise',
      'validate-tortoise',
    ],
    ['/mutate-autoscaling-v2-horizontalpodautoscaler', 'autoscaling v2 HorizontalPodAutoscaler', 'mutate-hpa'],
    ['/validate-autoscaling-v2-horizontalpodautoscaler', 'autoscaling v2 HorizontalPodAutoscaler', 'validate-hpa'],
    ['/mutate--v1-pod', ' v1 Pod', 'mutate-pod'],
    ['/validate--v1-pod', ' v1 Pod', undefined],
  ])("Mercari's webhook path %s, for %s, is answered by %s", async (path, type, name) => {
    const [group, version, kind] = type.split(' ')
    const review = {
      uid: '1',
      operation: 'CREATE',
      namespace: 'alone',
      userInfo: {},
      kind: { group, version, kind },
      object: { Tortoise: fresh().tortoise, Pod: pod(), HorizontalPodAutoscaler: working().hpa }[kind],
    }
    const reviews = async () =>
      (await scrape(operator, 'ebbtide_review_duration_seconds_count'))
        .filter((series) => !name || series.function === name)
        .reduce((sum, { value }) => sum + value, 0)
    const before = await reviews()
    const answer = await request(
      `${operator.urls.webhook}${path}/${await pathSecretOf(sandbox, operator.urls.webhook)}`,
      {
        method: 'POST',
        body: JSON.stringify({ apiVersion: 'admission.k8s.io/v1', request: review }),
        dispatcher: new Agent({ connect: { rejectUnauthorized: false }, pipelining: 0 }),
      },
    )
    await answer.body.dump()
    expect([answer.statusCode, (await reviews()) - before]).toEqual(name ? [200, 1] : [404, 0])
  })
}
