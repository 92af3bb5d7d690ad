import { mapConcurrently } from 'ebbtide'
import { ConfigMap, EndpointSlice } from 'ebbtide/kinds'
import { fixedClock } from 'ebbtide/testing'
import { expect, test } from 'vitest'
import { Predictor } from '../../../functions/modelmesh/api/index.ts'
import { READINESS_RECORD } from '../../../functions/modelmesh/readiness/plan.ts'
import { faultProxy } from '../../support/proxy.ts'
import { BY_PORT_NAME, EAGER, operate, prepare } from './harness.ts'

/** Namespace scope reads no Namespace. That leaves the record, the config, its defaults and the slices. */
const READS_OF_READINESS = 4
const NOWHERE = 'There are no running instances that meet the label requirements of type mt:clay: [mt:clay]'

export function waitingTests(sandbox) {
  async function withPredictors(count, settings) {
    const home = await prepare(sandbox, { config: BY_PORT_NAME })
    home.mesh.loadMs = 0
    await mapConcurrently([...Array(count).keys()], 8, (index) => home.predictor(`p${index}`))
    const [proxy, clock] = [await faultProxy(sandbox), fixedClock()]
    const operator = await operate(sandbox, home, { proxy, clock, settings })
    const cost = async (change) => {
      await operator.settled()
      const [requests, calls] = [proxy.calls.length, home.mesh.calls.length]
      await change()
      await operator.settled()
      // Only the functions' count, as the bridge saves its gauges and retries its watches at times of its own.
      const { authorization } = proxy.calls.find(({ path }) => path.endsWith('/model-serving-config')).headers
      const isWork = ({ headers }) => headers.authorization === authorization
      return { requests: proxy.calls.slice(requests).filter(isWork).length, calls: home.mesh.calls.length - calls }
    }
    const states = async () => {
      const all = await sandbox.kube.list(Predictor, { namespace: home.namespace })
      return [...new Set(all.map(({ status }) => status.lastFailureInfo?.reason ?? status.activeModelState))]
    }
    const addUnready = (name) => home.advertise(home.mesh, false, name, '127.0.0.2')
    return { ...home, operator, clock, cost, states, addUnready }
  }

  test.each([2, 20])('costs no requests, and an unready endpoint runs none of %i predictors', async (count) => {
    // The source makes requests at times of its own.
    const home = await withPredictors(count, { FUNCTIONS: '-model-events' })
    const { cost, states, clock, mesh } = home
    const [free, oneLook] = [
      { requests: 0, calls: 0 },
      { requests: READS_OF_READINESS, calls: 0 },
    ]
    expect(await cost(() => clock.advance('1h'))).toEqual(free)
    expect(await cost(() => home.addUnready('first'))).toEqual(oneLook)
    expect(await states()).toEqual(['RuntimeUnhealthy'])

    // The mesh is up, but not in a Pod of their runtime. They look twice more, and then rest.
    mesh.intercept = () => ({ status: 'DEFINED', activeModelStatus: { status: 'LOADING_FAILED', errors: [NOWHERE] } })
    expect((await cost(() => home.advertise(mesh))).calls).toBe(count)
    for (const wait of ['10s', '110s']) expect((await cost(() => clock.advance(wait))).calls).toBe(count)
    expect(await cost(() => clock.advance('1h'))).toEqual(free)
    expect(await cost(() => home.addUnready('second'))).toEqual(oneLook)

    mesh.intercept = undefined
    const pod = await mesh.addPod()
    expect((await cost(() => home.advertise(pod, true, 'theirs'))).calls).toBe(count)
    expect(await states()).toEqual(['Loaded'])
    expect(await cost(() => clock.advance('1h'))).toEqual(free)
    expect(await cost(() => home.addUnready('third'))).toEqual(oneLook)
    expect(await cost(() => home.remove(EndpointSlice, 'theirs'))).toEqual({
      requests: READS_OF_READINESS + 1,
      calls: 0,
    })

    await cost(() => home.advertise(mesh, false))
    expect(await states()).toEqual(['RuntimeUnhealthy'])
    await cost(() => home.remove(Predictor, 'p0'))
    expect(await cost(() => clock.advance('59m'))).toEqual(free)
    await cost(() => home.advertise(mesh))
    expect([await states(), mesh.vModels.size]).toEqual([['Loaded'], count - 1])
  })

  test('an endpoint makes the etcd source replay nothing', async () => {
    const home = await withPredictors(3, EAGER)
    const { mesh } = home
    // Events come in order, so once a stray is gone all before it have been queued.
    const drain = async () => {
      mesh.setVModel({ vModelId: 'ghost', owner: 'ksp', targetModelId: 'ghost', modelInfo: {} })
      await expect.poll(() => mesh.vModels.has('ghost')).toBe(false)
    }
    const refreshed = async (name) => {
      await home.secret('storage-config', { [name]: '{' })
      const messages = async () =>
        (await sandbox.events(home.namespace, 'storage-config')).map(({ message }) => message)
      await expect.poll(messages).toContainEqual(expect.stringContaining(name))
    }
    await home.advertise(mesh)
    await expect.poll(home.states).toEqual(['Loaded'])
    await drain()
    await home.operator.settled()
    const before = mesh.callsOf('setVModel').length
    await home.addUnready('starting')
    await home.advertise(await mesh.addPod(), true, 'started')
    await home.operator.settled()
    for (const name of ['once', 'twice']) await refreshed(name)
    await drain()
    await home.operator.settled()
    expect(mesh.callsOf('setVModel')).toHaveLength(before)
  })

  test('polls while it has no record of readiness to rely on', async () => {
    const home = await withPredictors(1, { FUNCTIONS: '-model-events,-readiness' })
    await home.cost(() => home.advertise(home.mesh))
    expect([await home.get(ConfigMap, READINESS_RECORD), await home.states()]).toEqual([
      undefined,
      ['RuntimeUnhealthy'],
    ])
    await home.cost(() => home.clock.advance('3s'))
    expect(await home.states()).toEqual(['Loaded'])
  })
}
