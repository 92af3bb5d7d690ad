import { once } from 'node:events'
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { status as codes } from '@grpc/grpc-js'
import { fixedClock } from 'ebbtide/testing'
import { expect, onTestFinished, test } from 'vitest'
import { directorySource } from '../../../examples/modelmesh/directory-source.ts'
import { InferenceService, Predictor } from '../../../functions/modelmesh/api/index.ts'
import { ebbtide, temporaryDirectory } from '../../support/cli.ts'
import { gate } from '../../support/sandbox.ts'
import { example } from './cases.ts'
import { FakeMesh } from './fake-mesh.ts'
import { BY_PORT_NAME, EAGER, operate, prepare } from './harness.ts'

const LOADED = { available: true, activeModelState: 'Loaded', transitionStatus: 'UpToDate' }
const SONG = { model: { modelFormat: { name: 'clay' }, storageUri: 's3://b/p' } }

export function predictorTests(sandbox) {
  async function served(options = {}) {
    const home = await prepare(sandbox, { config: BY_PORT_NAME })
    home.mesh.loadMs = 0
    await home.advertise(home.mesh)
    return { ...home, operator: await operate(sandbox, home, options) }
  }

  test("sends upstream's bytes, and maps each reply to a status and a timer", async () => {
    const home = await prepare(sandbox, { config: BY_PORT_NAME })
    const { given, firstRequest, steps } = example('04-predictor-lifecycle', { 'mesh-home': home.namespace })
    // Without replays, each pass is one that the test brings about.
    await home.secret('model-serving-etcd', { etcd_connection: '' })
    const clock = fixedClock()
    const operator = await operate(sandbox, home, { clock })
    const key = `${home.namespace}/tide`
    const actions = [
      () => sandbox.apply(...given),
      () => home.advertise(home.mesh),
      () => clock.advance('3s'),
      () => home.patch(Predictor, 'tide', { spec: { storage: { path: 'v2' } } }),
      () => operator.trigger('predictor', key),
      () => home.advertise(home.mesh, false),
      () => home.remove(Predictor, 'tide'),
      () => home.advertise(home.mesh),
    ]
    for (const [index, step] of steps.entries()) {
      if (typeof step.reply === 'object') home.mesh.intercept = () => step.reply
      const [calls, before] = [home.mesh.calls.length, await home.get(Predictor, 'tide')]
      await actions[index]()
      await operator.settled()
      const made = home.mesh.calls.slice(calls)
      if (step.call) expect(made).toMatchObject([{ name: 'deleteVModel', request: step.call.deleteVModel }])
      else
        expect(
          made.map(({ request }) => request.loadNow),
          `step ${index}`,
        ).toEqual(step.reply === 'no mesh' ? [] : [step.loadNow])
      const stored = await home.get(Predictor, 'tide')
      if (step.status === 'no write') expect(stored).toEqual(before)
      else if (step.status) expect({ lastFailureInfo: null, ...stored.status }).toMatchObject(step.status)
      const { nextRun } = operator.explain('predictor', key)
      expect(nextRun ? `${(Date.parse(nextRun.at) - clock.now()) / 1000}s` : null, `step ${index}`).toBe(step.again)
    }
    const { hex, ...request } = firstRequest
    expect([home.mesh.calls[0].request, home.mesh.calls[0].bytes.toString('hex')]).toEqual([request, hex])
  })

  test('serves InferenceServices, marks invalid ones without harm to others, and never writes foreign ones', async () => {
    const home = await served({ settings: EAGER })
    const { valid, invalid, foreign, statusOfFinchOnceLoaded } = example('05-isvc-conversion', {
      'mesh-home': home.namespace,
    })
    await home.runtime('kiln')
    for (const each of [...invalid, { name: 'empty', predictor: {} }, ...foreign, ...valid])
      await home.inferenceService(each)
    await home.predictor('twice', { modelType: { name: 'wood' }, path: 'a' })
    await home.operator.settled()
    for (const { name, targetModelId, modelInfo } of valid) {
      expect(home.mesh.callsOf('setVModel', name)[0].request).toMatchObject({ owner: 'isvc', targetModelId, modelInfo })
    }
    const finch = await home.status('finch', InferenceService)
    expect({ ...finch, conditions: finch.conditions.map(({ type, status }) => ({ type, status })) }).toEqual(
      statusOfFinchOnceLoaded,
    )
    for (const { name } of [...invalid, { name: 'empty' }]) {
      const { modelStatus, conditions } = await home.status(name, InferenceService)
      expect([modelStatus.transitionStatus, modelStatus.lastFailureInfo, conditions[1].status]).toEqual([
        'InvalidSpec',
        { reason: 'InvalidPredictorSpec', message: expect.any(String) },
        'False',
      ])
      expect(home.mesh.callsOf('setVModel', name)).toEqual([])
    }
    expect(await home.status('twice')).toMatchObject({
      available: false,
      transitionStatus: 'InvalidSpec',
      lastFailureInfo: { modelId: expect.stringMatching(/^twice__ksp-/) },
    })
    expect((await home.deployment('kiln')).spec.replicas).toBe(0)
    expect(await home.status('gull', InferenceService)).toBeUndefined()
    expect(
      new Set(
        home.mesh.calls
          .filter(({ request }) => request.vModelId === 'gull')
          .map(({ name, request }) => `${name} ${request.owner}`),
      ),
    ).toEqual(new Set(['deleteVModel isvc']))

    // An edit that is invalid leaves the version before it serving.
    await home.patch(InferenceService, 'wren', { spec: { predictor: { model: { storageUri: 'ftp://x/y' } } } })
    await home.reaches(
      'wren',
      { url: finch.url, modelStatus: { transitionStatus: 'InvalidSpec', states: { activeModelState: 'Loaded' } } },
      InferenceService,
    )
    await home.configure({ ...BY_PORT_NAME, restProxy: { port: 8009 } })
    await home.reaches(
      'finch',
      { components: { predictor: { restUrl: expect.stringMatching(/:8009$/) } } },
      InferenceService,
    )
    await home.advertise(home.mesh, false)
    await home.reaches('finch', { conditions: [{ status: 'False' }, { status: 'False' }] }, InferenceService)
    const { url, components } = await home.status('finch', InferenceService)
    expect([url, components?.predictor]).toEqual([undefined, undefined])

    // Deleted while there is no mesh, it is found by the replay that follows the mesh's return.
    await home.remove(InferenceService, 'finch')
    await home.operator.settled()
    expect(home.operator.explain('inference-service', `${home.namespace}/finch`).nextRun).toBeUndefined()
    expect(home.mesh.vModels.has('finch')).toBe(true)
    await home.advertise(home.mesh)
    await expect.poll(() => home.mesh.vModels.has('finch')).toBe(false)
  })

  test('rides out a mesh that is slow, fails, restarts or loses a vmodel', async () => {
    const home = await served({ settings: { RATE_LIMITER_MAX_DELAY: '200ms' } })
    const { mesh, operator } = home
    const failures = (name) => operator.explain('predictor', `${home.namespace}/${name}`).failures
    const slow = gate()
    mesh.intercept = async ({ request: { vModelId } }) => {
      if (vModelId === 'slow') await slow.opened
      if (vModelId === 'failing') throw Object.assign(new Error('out of sorts'), { code: codes.INTERNAL })
    }
    for (const name of ['slow', 'failing', 'fine']) await home.predictor(name)
    await home.reaches('fine', LOADED)
    await expect.poll(() => failures('failing')).toBeGreaterThan(1)
    for (const name of ['slow', 'failing'])
      expect(await home.status(name)).toMatchObject({ activeModelState: 'Pending' })
    mesh.intercept = undefined
    slow.open()
    for (const name of ['slow', 'failing']) await home.reaches(name, LOADED)

    mesh.close()
    await home.remove(Predictor, 'slow')
    await expect.poll(() => failures('slow')).toBeGreaterThan(0)
    await mesh.listen()
    await expect.poll(() => mesh.vModels.has('slow')).toBe(false)

    await operator.settled()
    mesh.deleteVModel({ vModelId: 'fine', owner: 'ksp' })
    await expect.poll(() => mesh.vModels.has('fine')).toBe(true)

    await home.inferenceService({ name: 'fine', predictor: SONG })
    await home.reaches(
      'fine',
      { modelStatus: { lastFailureInfo: { reason: 'InvalidPredictorSpec' } } },
      InferenceService,
    )
    await home.remove(Predictor, 'fine')
    await home.reaches('fine', { modelStatus: { states: { activeModelState: 'Loaded' } } }, InferenceService)

    expect(Math.max(...mesh.calls.map(({ msLeft }) => msLeft))).toBeLessThan(10_100)

    // A runtime's first Pod changes the addresses, and that alone must clear the failure.
    const errors = ['There are no running instances that meet the label requirements of type rt:new: [_no_runtime]']
    mesh.intercept = () => ({ status: 'DEFINED', activeModelStatus: { status: 'LOADING_FAILED', errors } })
    await home.predictor('early', { runtime: { name: 'new' } })
    await home.reaches('early', { lastFailureInfo: { reason: 'RuntimeNotRecognized' } })
    await operator.settled()
    mesh.intercept = undefined
    await home.advertise(await mesh.addPod(), true, 'new-runtime')
    await home.reaches('early', LOADED)

    const second = await FakeMesh.start()
    onTestFinished(() => second.stop())
    await home.advertise(second, true, 'second')
    await expect
      .poll(() => {
        operator.trigger('predictor', `${home.namespace}/failing`)
        return second.calls.length
      })
      .toBeGreaterThan(0)
  })

  test('removes at start what was deleted unnoticed, and changes no mesh on a dry run', async () => {
    const home = await prepare(sandbox)
    await home.configure({ modelMeshEndpoint: home.mesh.address })
    home.mesh.setVModel({ vModelId: 'ghost', owner: 'isvc', targetModelId: 'ghost-1', modelInfo: {} })
    await home.mesh.flushed()
    await home.predictor('mug')
    const env = { KUBECONFIG: sandbox.kubeconfig, NAMESPACE: home.namespace, NAMESPACE_SCOPE: 'true' }
    const dry = await ebbtide(['invoke', 'modelmesh/predictor', `${home.namespace}/mug`, '--dry-run'], env)
    expect(dry, dry.stderr).toMatchObject({ code: 0 })
    expect(home.mesh.calls.map(({ name }) => name)).toEqual(['getVModelStatus'])

    await operate(sandbox, home)
    await expect
      .poll(() => home.mesh.callsOf('deleteVModel')[0]?.request)
      .toEqual(example('06-etcd-events').replay.expect.deleteVModel)
  })

  test("follows etcd for the other predictors while a plug-in's store is down", async () => {
    const down = () => Promise.reject(new Error('the store is down'))
    const watch = (_, signal) => once(signal, 'abort')
    const home = await prepare(sandbox, { config: BY_PORT_NAME })
    await home.advertise(home.mesh)
    const store = { id: 'down', displayName: 'a store', get: down, search: down, saveStatus: down, watch }
    await operate(sandbox, home, { sources: [store] })
    home.mesh.setVModel({ vModelId: 'ghost', owner: 'ksp', targetModelId: 'ghost-1', modelInfo: {} })
    await expect.poll(() => home.mesh.vModels.size).toBe(0)
  })

  test('serves predictors from a plug-in, and ignores InferenceServices when they are switched off', async () => {
    const root = await temporaryDirectory()
    const store = directorySource(root)
    const refused = []
    // A store that changes under a write need not announce it, as when another pass has stored a status.
    const saveStatus = async (predictor, ...rest) => {
      if (predictor.name !== 'torn' || refused.length === 3) return store.saveStatus(predictor, ...rest)
      refused.push(predictor.name)
      return 'conflict'
    }
    const home = await served({ sources: [{ ...store, saveStatus }], settings: { ENABLE_ISVC_WATCH: 'false' } })
    const file = (name) => join(root, home.namespace, name)
    const status = async (name) => JSON.parse(await readFile(file(`${name}.status`), 'utf8'))
    await home.runtime('kiln')
    await home.inferenceService({ name: 'off', predictor: SONG })
    await home.operator.settled()
    expect([(await home.deployment('kiln')).spec.replicas, home.mesh.calls]).toEqual([0, []])

    await mkdir(file(''))
    await writeFile(file('torn.json'), '{')
    await writeFile(file('My_Mug.json'), JSON.stringify({ modelType: { name: 'clay' }, storage: { path: 'v1' } }))
    await expect.poll(() => status('My_Mug')).toMatchObject(LOADED)
    await expect.poll(() => status('torn')).toMatchObject({ transitionStatus: 'InvalidSpec' })
    expect([refused.length, home.operator.logs.filter(({ msg }) => msg === 'the run failed')]).toEqual([3, []])
    await expect.poll(async () => (await home.deployment('kiln')).spec.replicas).toBe(2)
    expect(home.mesh.vModels.get('My_Mug').owner).toBe('dir')
    await home.advertise(home.mesh, false)
    await expect.poll(() => status('My_Mug')).toMatchObject({ available: false })
    await home.advertise(home.mesh)
    await rm(file('My_Mug.json'))
    await expect.poll(() => home.mesh.models.size).toBe(0)
  })
}
