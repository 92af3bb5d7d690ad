import { resolve } from 'node:path'
import { mapConcurrently } from 'ebbtide'
import { Namespace } from 'ebbtide/kinds'
import { startSandbox, waitFor } from 'ebbtide/testing'
import { Cluster, Machine } from '../../functions/nutanix/api/capi.ts'
import { NutanixCluster, NutanixMachine } from '../../functions/nutanix/api/index.ts'
import set from '../../functions/nutanix/index.ts'
import { addCluster, addMachine, markProvisioned } from '../sets/nutanix/objects.ts'
import { FakePrism } from '../sets/nutanix/prism/fake.ts'
import { fakeCrd } from '../support/fake-crd.ts'

const MACHINES = 200
/** For every operation alike, reads too. */
const CALLS_PER_SECOND = 3
const TASK_MS = 5000
const MODULE = resolve('dist/functions/nutanix/index.js')

/**
 * Makes 200 machines wait for their cluster, lets them all go at once, and times the last one's readiness. The bridge
 * and the functions are processes of their own, with the default settings.
 */
export default async function machines() {
  const sandbox = await startSandbox({ controllers: false })
  const prism = await FakePrism.start(Date.now)
  Object.assign(prism, { rateLimit: CALLS_PER_SECOND, taskMs: TASK_MS })
  const { kube } = sandbox
  const namespace = 'fleet'
  const count = async (test) => (await kube.list(NutanixMachine, { namespace })).filter(test).length
  try {
    await sandbox.apply(...[Cluster, Machine].map((kind) => fakeCrd(kind)))
    const { functions, bridge } = await sandbox.install(set)
    const { urls } = await sandbox.launch(['serve', MODULE], functions)
    await sandbox.launch(['bridge', MODULE, `--sink=${urls.functions}`], bridge)
    await kube.create(Namespace, { metadata: { name: namespace } })
    await addCluster(kube, namespace, prism, { isReady: false })
    await mapConcurrently([...Array(MACHINES).keys()], 10, (index) => addMachine(kube, namespace, `m${index}`))
    await waitFor(
      'the cluster',
      async () => (await kube.get(NutanixCluster, { namespace, name: 'infra' })).status?.ready,
    )
    await waitFor('the machines to wait', async () => (await count(({ status }) => status)) === MACHINES, '2m')

    const startedAt = Date.now()
    await markProvisioned(kube, await kube.get(Cluster, { namespace, name: 'demo' }))
    // Listing the machines all along would take the processor from what is measured.
    await waitFor('the VMs', () => prism.vms.filter(({ powerState }) => powerState === 'ON').length >= MACHINES, '8m')
    await waitFor('readiness', async () => (await count(({ status }) => status.ready)) === MACHINES, '2m')
    const seconds = (Date.now() - startedAt) / 1000

    // No client can do better: the last create waits for its window, and then needs two tasks. The first window may be all but over.
    const leastSeconds = Math.ceil(MACHINES / CALLS_PER_SECOND) - 2 + (2 * TASK_MS) / 1000
    const operations = [...new Set(prism.calls.map(({ operation }) => operation))]
    return {
      seconds,
      leastSeconds,
      ratio: Number((seconds / leastSeconds).toFixed(2)),
      vmsMade: prism.made.length,
      throttled: prism.calls.filter(({ status }) => status === 429).length,
      calls: Object.fromEntries(operations.map((operation) => [operation, prism.count(operation)])),
    }
  } finally {
    prism.close()
    await sandbox.stop()
  }
}
