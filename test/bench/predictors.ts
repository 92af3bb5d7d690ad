import { once } from 'node:events'
import { readFile, writeFile } from 'node:fs/promises'
import { connect, createServer } from 'node:net'
import { mapConcurrently } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { startSandbox, waitFor } from 'ebbtide/testing'
import modelmesh from '../../functions/modelmesh/index.ts'
import { Predictor } from '../../functions/modelmesh/api/kinds.ts'
import { Workspace } from '../../runtime/sandbox/workspace.ts'
import { countRequests } from '../sets/autoscaler/request-counter.ts'
import { startEtcd } from '../sets/modelmesh/etcd.ts'
import { FakeMesh } from '../sets/modelmesh/fake-mesh.ts'
import { fixturesIn, SERVICE } from '../sets/modelmesh/fixtures.ts'

const SET = 'functions/modelmesh/index.ts'
const FORMATS = ['clay', 'wood', 'idle-a', 'idle-b']
const QUIET_MS = 1500

/**
 * The functions, the bridge and the etcd source run as three processes, in cluster scope. After a warm-up, predictors
 * are created eight at a time in a namespace with four runtimes, two of which stay idle. The fake loads at once, so
 * no fixed wait flatters the ratio. It has settled at the last request about a predictor or a Deployment.
 */
export default async function predictors() {
  const [sandbox, workspace] = await Promise.all([startSandbox({ controllers: false }), Workspace.create()])
  const closers = []
  try {
    const etcd = await startEtcd(workspace)
    const installed = await sandbox.install(modelmesh)
    const home = fixturesIn(sandbox, 'modelmesh-system')
    await home.secret('model-serving-etcd', { etcd_connection: JSON.stringify({ endpoints: etcd.url }) })
    const [functions, bridge] = await Promise.all([meter(installed.functions), meter(installed.bridge)])
    closers.push(functions.close, bridge.close)
    const served = await sandbox.launch(['serve', SET], functions.env)
    const { urls } = await sandbox.launch(['bridge', SET, `--sink=${served.urls.functions}`], bridge.env)
    await sandbox.launch(['sources', SET, `--sink=${urls.events}`], functions.env)

    const totals = () => ({
      requests: functions.answered.length + bridge.answered.length,
      bytes: functions.bytes + bridge.bytes,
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
      await quiet()
      const [after, ms] = [totals(), Math.round(lastWork() - startedAt)]
      const loaded = (await sandbox.kube.list(Predictor, { namespace: name })).filter(
        ({ status }) => status.activeModelState === 'Loaded',
      )
      const replicas = await Promise.all(FORMATS.map(async (format) => (await here.deployment(format)).spec.replicas))
      if (loaded.length !== count || replicas.join() !== '2,2,0,0') throw new Error(`${name} did not settle`)
      await sandbox.kube.patch(Namespace, { name }, { metadata: { labels: { 'modelmesh-enabled': 'false' } } })
      await waitFor(`${name} to be left`, async () => !(await here.deployment('clay')))
      await quiet()
      return { ms, requests: after.requests - before.requests, bytes: after.bytes - before.bytes }
    }

    await settle('warm-up', 300)
    const [small, large] = [await settle('small', 100), await settle('large', 1000)]
    const ratios = Object.keys(small).map((figure) => [figure, Number((large[figure] / small[figure]).toFixed(1))])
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
