import { Deployment, Pod } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import set from '../../../functions/tortoise/index.ts'
import { scrape } from '../../support/http.ts'
import { faultProxy } from '../../support/proxy.ts'
import { boundsOf, conditionOf, fresh, NOW, pod, recommending, replicaSet, working } from './fixtures.ts'

export function recoveryTests(sandbox, world) {
  test('a missing Deployment, and then a missing VPA CRD, show in a condition until they arrive', async () => {
    const namespace = await sandbox.namespace()
    await sandbox.install(set, { crds: world.crds })
    const { tortoise, deployment } = fresh()
    const oven = await world.load({ tortoise }, namespace)
    const metadata = { name: 'doomed' }
    const targetRefs = { scaleTargetRef: { ...tortoise.spec.targetRefs.scaleTargetRef, ...metadata } }
    const doomed = await world.load(
      {
        deployment: { ...deployment, metadata },
        tortoise: { metadata, spec: { ...tortoise.spec, targetRefs, deletionPolicy: 'DeleteAll' } },
      },
      namespace,
    )
    await sandbox.operate(set, { namespace, crds: world.crds, settings: { RATE_LIMITER_MAX_DELAY: '500ms' } })
    const failure = async () => conditionOf(await oven.get('tortoise'), 'FailedToReconcile')
    const naming = (text) => ({ status: 'True', reason: 'ReconcileError', message: expect.stringContaining(text) })

    await expect.poll(failure).toMatchObject(naming('the Deployment oven'))
    await world.put(Deployment, namespace, deployment)
    await expect.poll(failure).toMatchObject(naming('VerticalPodAutoscaler: install its CustomResourceDefinition'))

    await expect.poll(async () => (await doomed.get('tortoise')).status?.tortoisePhase).toBe('Initializing')
    await doomed.delete('tortoise')
    await expect.poll(() => doomed.get('tortoise')).toBeUndefined()

    await world.defineVpa()
    await expect.poll(failure).toMatchObject({ status: 'False' })
    expect(await oven.get('vpa')).toBeDefined()
  })
}

export function operatorTests(sandbox, world) {
  test('while Tortoises cannot be read, Pods and HPA edits pass unchanged, and no HPA is deleted', async () => {
    const oven = await world.load({ ...working(), replicaSet: replicaSet() })
    const proxy = await faultProxy(sandbox)
    const settings = { POD_NAMESPACE: await sandbox.namespace() }
    const operator = await sandbox.operate(set, {
      namespace: oven.namespace,
      crds: world.crds,
      clock: fixedClock(NOW),
      proxy,
      settings,
    })
    await operator.settled()
    proxy.intercept((call) => call.isList && call.path.endsWith('/tortoises') && call.answer(500))
    expect((await world.put(Pod, oven.namespace, pod())).metadata.annotations).toBeUndefined()
    expect(boundsOf(await oven.patch('hpa', { spec: { minReplicas: 1 } }))).toEqual([1, 16])
    await expect(oven.delete('hpa')).rejects.toThrow('could not tell whether a Tortoise manages')
  })

  test('passes follow the timer, and the metrics follow the passes', async () => {
    const oven = await world.load(
      working(({ vpa, hpa }) => {
        vpa.status = recommending('800m', '1000Mi')
        Object.assign(hpa.spec, { minReplicas: 2, maxReplicas: 50 })
      }),
    )
    const clock = fixedClock(NOW)
    const settings = { POD_NAMESPACE: await sandbox.namespace() }
    const operator = await sandbox.operate(set, { namespace: oven.namespace, crds: world.crds, clock, settings })
    const expectValues = async (expected) => {
      await operator.settled()
      const values = Object.keys(expected).map(async (name) => [
        name,
        (await scrape(operator, name)).map(({ value }) => value),
      ])
      expect(Object.fromEntries(await Promise.all(values))).toEqual(expected)
    }
    const MI = 2 ** 20
    const lasting = {
      proposed_hpa_utilization_target: [90],
      applied_hpa_utilization_target: [75],
      proposed_hpa_minreplicas: [4],
      applied_hpa_minreplicas: [4],
      proposed_hpa_maxreplicas: [16],
      applied_hpa_maxreplicas: [16],
      net_hpa_minreplicas: [0],
      net_hpa_maxreplicas: [0],
      proposed_cpu_request: [1000],
      applied_cpu_request: [1000],
      net_cpu_request: [0],
      proposed_memory_request: [1210 * MI],
      applied_memory_request: [1210 * MI],
      net_memory_request: [-210 * MI * 1000],
      increase_apply_counter: [2],
      decrease_apply_counter: [1],
      tortoise_global_disable_mode: [0],
    }
    await expectValues(lasting)
    const labels = { tortoise_name: 'oven', namespace: oven.namespace }
    expect(await scrape(operator, 'applied_hpa_utilization_target')).toEqual([
      { ...labels, hpa_name: 'tortoise-hpa-oven', container_name: 'web', resource_name: 'cpu', value: 75 },
    ])
    expect((await scrape(operator, 'tortoise_number')).filter(({ value }) => value !== 0)).toEqual([
      {
        ...labels,
        controller_name: 'oven',
        controller_kind: 'Deployment',
        update_mode: 'Auto',
        tortoise_phase: 'Working',
        value: 1,
      },
    ])
    expect(operator.logs.find(({ config }) => config).config.TimeZone).toBe('Asia/Tokyo')

    const settled = {
      ...lasting,
      actual_hpa_utilization_target: [75],
      actual_hpa_minreplicas: [4],
      actual_hpa_maxreplicas: [16],
    }
    const lastPass = async () => conditionOf(await oven.get('tortoise'), 'EffectiveModeOverridden').lastUpdateTime
    operator.trigger('tortoise', `${oven.namespace}/oven`)
    await expectValues(settled)
    expect(await lastPass()).toBe(NOW)
    await oven.report('vpa', recommending('801m', '1000Mi'))
    clock.advance('15s')
    await expectValues(settled)
    expect(await lastPass()).toBe('2026-03-10T12:00:15Z')

    await oven.patch('tortoise', { spec: { updateMode: 'Emergency' } })
    await expectValues({ applied_hpa_minreplicas: [16], net_hpa_minreplicas: [12], increase_apply_counter: [3] })

    await oven.delete('tortoise')
    await expectValues({ tortoise_number: [], net_memory_request: [], increase_apply_counter: [] })
  })
}
