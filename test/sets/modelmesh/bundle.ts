import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Predictor } from '../../../functions/modelmesh/api/index.ts'
import { modelMesh } from '../../../functions/modelmesh/index.ts'
import { waitOn } from '../../../runtime/sandbox/waiting.ts'
import { ebbtide, temporaryDirectory } from '../../support/cli.ts'
import { SERVICE } from './fixtures.ts'
import { BY_PORT_NAME, EAGER, keyPair, prepare, SETTINGS } from './harness.ts'

/** Texts that the gRPC library, its codec and our etcd client cannot do without. */
const MARKS = ['grpc-status', 'invalid wire type', 'etcdserverpb']

async function build(set) {
  const out = await temporaryDirectory()
  expect(await ebbtide(['build', set, '--out', out])).toMatchObject({ code: 0 })
  const code = await readFile(join(out, 'code.cjs'), 'utf8')
  return { main: join(out, 'main.cjs'), marks: MARKS.filter((mark) => code.includes(mark)) }
}

export function bundleTests(sandbox) {
  test('takes a model from creation to loaded, through a failed update, to deletion, over mutual TLS', async () => {
    const { main, marks } = await build('modelmesh')
    expect(marks).toEqual(MARKS)
    const namespace = await sandbox.namespace()
    const [server, client, stranger] = await Promise.all(
      [`${SERVICE}.${namespace}`, 'client', 'stranger'].map((host) => keyPair(host)),
    )
    const home = await prepare(sandbox, {
      namespace,
      tls: { ...server, clientCa: client.cert },
      config: { ...BY_PORT_NAME, tls: { secretName: 'tls', clientAuth: 'require' } },
    })
    const identify = ({ cert, key }) => home.secret('tls', { 'tls.crt': cert, 'tls.key': key, 'ca.crt': server.cert })
    await identify(stranger)

    const installed = await sandbox.install(modelMesh({ env: {} }), {
      crds: [],
      settings: { POD_NAMESPACE: namespace, WATCH_NAMESPACE: namespace },
    })
    async function start(command, { WATCH_NAMESPACE: _, ...env }) {
      const variables = { ...env, ...SETTINGS, ...EAGER, NAMESPACE: namespace, NAMESPACE_SCOPE: 'true' }
      const program = sandbox.plane.workspace.spawn(command, process.execPath, [main, command, 'modelmesh'], variables)
      onTestFinished(() => program.stop())
      await waitOn(program, () => program.output().includes('"msg":"started"'))
      return (listener) => new RegExp(`"listener":"${listener}","url":"([^"]+)"`).exec(program.output())[1]
    }
    const functions = await start('serve', installed.functions)
    const bridge = await start('bridge', { ...installed.bridge, K_SINK: functions('functions') })
    await start('sources', { ...installed.functions, K_SINK: bridge('events') })

    await home.runtime('kiln', { replicas: 1 })
    await home.predictor('mug')
    await home.reaches('mug', { available: false, lastFailureInfo: { reason: 'RuntimeUnhealthy' } })
    await expect.poll(async () => (await home.deployment('kiln'))?.status.readyReplicas).toBe(1)
    await home.advertise(home.mesh)
    await expect.poll(() => home.reasons('mug')).toContain('ReconcileFailed')
    expect(home.mesh.calls).toEqual([])

    await identify(client)
    await home.reaches('mug', {
      available: true,
      activeModelState: 'Loaded',
      httpEndpoint: `https://${SERVICE}.${namespace}:8008`,
    })
    expect(home.mesh.calls[0].host).toBe(`${SERVICE}.${namespace}`)

    // Long enough that only an event from etcd can bring the outcome: a transition is not polled.
    home.mesh.loadMs = 500
    await home.predictor('mug', { storage: { path: 'broken' } })
    await home.reaches('mug', {
      ...{ available: true, activeModelState: 'Loaded', targetModelState: 'FailedToLoad' },
      ...{ transitionStatus: 'BlockedByFailedLoad', failedCopies: 1 },
      lastFailureInfo: { reason: 'ModelLoadFailed', location: 'fake' },
    })
    expect(await sandbox.etcd.keys(home.base)).toHaveLength(3)

    await home.remove(Predictor, 'mug')
    await expect.poll(() => sandbox.etcd.keys(home.base)).toEqual([])
    expect([home.mesh.vModels.size, home.mesh.models.size]).toEqual([0, 0])
  })

  test("keeps gRPC and etcd code out of another set's bundle", async () => {
    expect((await build('autoscaler')).marks).toEqual([])
  })
}
