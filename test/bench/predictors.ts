import { once } from 'node:events'
import { copyFile, readFile, writeFile } from 'node:fs/promises'
import { connect, createServer } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import { mapConcurrently } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { startSandbox, waitFor } from 'ebbtide/testing'
import { Predictor } from '../../functions/modelmesh/api/index.ts'
import modelmesh from '../../functions/modelmesh/index.ts'
import { Workspace } from '../../runtime/sandbox/workspace.ts'
import { countRequests } from '../sets/autoscaler/request-counter.ts'
import { startEtcd } from '../sets/modelmesh/etcd.ts'
import { FakeMesh } from '../sets/modelmesh/fake-mesh.ts'
import { fixturesIn, SERVICE } from '../sets/modelmesh/fixtures.ts'

const SET = 'functions/modelmesh/index.ts'
const FORMATS = ['clay', 'wood', 'idle-a', 'idle-b']
const QUIET_MS = 4000
const WAITING_MS = 12_000

/**
 * The functions, the bridge and the etcd source run as three processes, in cluster scope. After a warm-up, predictors
 * are created eight at a time in a namespace with four runtimes, two of which stay idle. The fake loads at once, so
 * no fixed wait flatters the ratio. It has settled at the last request about a predictor or a Deployment. Then come
 * the functions' requests for changes of the mesh's endpoints, and for waiting without any.
 */
export default async function predictors() {
  const [sandbox, workspace] = await Promise.all([startSandbox({ controllers: false }), Workspace.create()])
  const closers = []
  try {
    const etcd = await startEtcd(workspace)
    const installed = await sandbox.install(modelmesh)
    const home = fixturesIn(sandbox, 'modelmesh-system')
    await home.secret('model-serving-etcd', { etcd_connection: JSON.stringify({ endpoints: etcd.url }) })
    // A meter names its kubeconfig after the one that it is given.
    const ofSource = { ...installed.functions, KUBECONFIG: `${installed.functions.KUBECONFIG}.source` }
    await copyFile(installed.functions.KUBECONFIG, ofSource.KUBECONFIG)
    const meters = await Promise.all([installed.functions, installed.bridge, ofSource].map(meter))
    const [functions, bridge, source] = meters
    closers.push(...meters.map(({ close }) => close))
    const served = await sandbox.launch(['serve', SET], functions.env)
    const { urls } = await sandbox.launch(['bridge', SET, `--sink=${served.urls.functions}`], bridge.env)
    await sandbox.launch(['sources', SET, `--sink=${urls.events}`], source.env)

    const totals = () => ({
      requests: meters.reduce((sum, { answered }) => sum + answered.length, 0),
      bytes: meters.reduce((sum, { bytes }) => sum + bytes, 0),
    })
    const lastWork = () => functions.answered.findLast(({ path }) => /\/(predictors|deployments)/.test(path))?.at ?? 0
    const quiet = () => waitFor('the set to rest', () => performance.now() - lastWork() > QUIET_MS, '5m')

    async function settle(name, count) {
      const here = fixturesIn(sandbox, name)
      const mesh = Object.assign(await FakeMesh.start({ etcd, base: `/mm_ns/${name}/mm/${SERVICE}` }), { loadMs: 0 })
      closers.push(() => mesh.close())
      await home.configure({ inferenceServicePort: mesh.port })
      await sandbox.kube.create(Namespace, { metadata: { name, labels: { 'modelmesh-enabled': 'true' } } })
      await here.advertise(mesh)
      for (const format of FORMATS)
        await here.runtime(format, { supportedModelFormats: [{ name: format, autoSelect: true }] })
      mesh.setVModel({ vModelId: 'ghost', owner: 'ksp', targetModelId: 'ghost', modelInfo: { path: '' } })
      await waitFor('the etcd watch to start', () => mesh.vModels.size === 0)
      await quiet()

      const [before, startedAt] = [totals(), performance.now()]
      const indexes = Array.from({ length: count }, (_, index) => index)
      await mapConcurrently(indexes, 8, (index) =>
        here.predictor(`p${index}`, { modelType: { name: FORMATS[index % 2] } }),
      )
      await waitFor('every model to be registered', () => mesh.vModels.size === count, '5m')
      await waitFor(
        `${name} to settle`,
        async () => {
          await quiet()
          const all = await sandbox.kube.list(Predictor, { namespace: name })
          const replicas = await Promise.all(FORMATS.map(async (each) => (await here.deployment(each)).spec.replicas))
          return all.every(({ status }) => status.activeModelState === 'Loaded') && replicas.join() === '2,2,0,0'
        },
        '1m',
      )
      const [after, ms] = [totals(), Math.round(lastWork() - startedAt)]

      const cost = async (change, ms = 4000) => {
        const [requests, sourced, calls] = [functions.answered.length, source.answered.length, mesh.calls.length]
        await change()
        await delay(ms)
        await quiet()
        return {
          requests: functions.answered.length - requests,
          ofSource: source.answered.length - sourced,
          meshCalls: mesh.calls.length - calls,
        }
      }
      const addUnready = (slice) => () => here.advertise(mesh, false, slice, '127.0.0.2')
      const endpoints = {
        unreadyWhileLoaded: await cost(addUnready('first')),
        lastPodGoes: await cost(() => here.advertise(mesh, false)),
        waiting: await cost(() => {}, WAITING_MS),
        unreadyWhileWaiting: await cost(addUnready('second')),
      }
      await sandbox.kube.patch(Namespace, { name }, { metadata: { labels: { 'modelmesh-enabled': 'false' } } })
      await waitFor(`${name} to be left`, async () => !(await here.deployment('clay')))
      await quiet()
      return { ms, requests: after.requests - before.requests, bytes: after.bytes - before.bytes, endpoints }
    }

    await settle('warm-up', 300)
    const [small, large] = [await settle('small', 100), await settle('large', 1000)]
    const ratios = ['ms', 'requests', 'bytes'].map((figure) => [
      figure,
      Number((large[figure] / small[figure]).toFixed(1)),
    ])
    return { of100: small, of1000: large, ratios: Object.fromEntries(ratios) }
  } finally {
    await Promise.all([sandbox.stop(), workspace.close()])
    for (const close of closers) close()
  }
}

/** Leads a process through a count of its requests, and of the bytes that come back on the wire, watches included. */
async function meter(env) {
  const counter = await countRequests(env.KUBECONFIG)
  const config = JSON.parse(await readFile(counter.kubeconfig, 'utf8'))
  const [{ cluster }] = config.clusters
  const port = Number(new URL(cluster.server).port)
  const relay = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port, host: '127.0.0.1', noDelay: true }).on('error', () => client.destroy())
    upstream.on('data', ({ length }) => {
      metered.bytes += length
    })
    client
      .on('error', () => upstream.destroy())
      .pipe(upstream)
      .pipe(client)
  })
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  cluster.server = `https://127.0.0.1:${relay.address().port}`
  await writeFile(counter.kubeconfig, JSON.stringify(config))
  const metered = {
    env: { ...env, KUBECONFIG: counter.kubeconfig },
    answered: counter.answered,
    bytes: 0,
    close() {
      relay.close()
      counter.close()
    },
  }
  return metered
}
