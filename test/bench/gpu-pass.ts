import { mapConcurrently } from 'ebbtide'
import { Namespace, Node } from 'ebbtide/kinds'
import { startSandbox, waitFor } from 'ebbtide/testing'
import { GPUClass, GPUDevice } from '../../functions/cozystack/api/gpu.ts'
import { Workload } from '../../functions/cozystack/api/workloads.ts'
import { budgetOf, byTenant } from '../../functions/cozystack/gpu/model/budgets.ts'
import { hostOf } from '../../functions/cozystack/gpu/model/nodes.ts'
import { planPass } from '../../functions/cozystack/gpu/plan/index.ts'
import cozystack from '../../functions/cozystack/index.ts'
import { device, G, gpuClass, node, tenant } from '../sets/cozystack/gpu/objects.ts'
import { SETTINGS } from '../sets/cozystack/gpu/world.ts'

const ROUNDS = 21

/** Eight devices and one tenant with a budget for each node of eight GPUs. */
function snapshotOf(nodes, shape) {
  const offered = gpuClass()
  const range = (length) => Array.from({ length }, (_, index) => index)
  const host = (index) => node(`n${index}`, 8, { spec: { unschedulable: shape === 'draining' && index % 2 === 0 } })
  const isPlaced = (index) => shape === 'placed' || (shape === 'draining' && (index % nodes) % 2 === 0)
  const devices = range(8 * nodes).map((index) => {
    const { metadata, spec } = device(`tenant-t${index % nodes}`, `d${index}`)
    const status = isPlaced(index) ? { phase: 'Bound', nodeName: `n${index % nodes}` } : undefined
    return { metadata: { ...metadata, uid: `u${index}`, creationTimestamp: '2030-01-01T00:00:00Z' }, spec, status }
  })
  return {
    ...{ isEnabled: true, settings: SETTINGS, devices, classes: new Map([['a100', offered]]) },
    hosts: new Map(range(nodes).map((index) => [`n${index}`, hostOf(host(index), [offered])])),
    budgets: byTenant(range(nodes).map((index) => budgetOf(tenant('tenant-root', `t${index}`, { [`${G}/total`]: 8 })))),
    ...{ claims: [], machines: [], monitors: [], workloads: [], entitled: new Set() },
    ...{ vmis: new Map(), inventories: new Map(), degradedSince: new Map(), attachedSince: new Map() },
  }
}

const median = (times) => times.sort((a, b) => a - b)[times.length >> 1]
const compared = ([smallMs, largeMs]) => ({ smallMs, largeMs, ratio: largeMs / smallMs })

/** Whole passes at rest on a real API server, reads included: first with a tenth of the fleet, then with all of it. */
async function wholePasses() {
  const sandbox = await startSandbox({ controllers: false })
  const { kube } = sandbox
  try {
    const settings = {
      ENABLE_GPU: 'true',
      FUNCTIONS: 'gpu-binder',
      POD_NAMESPACE: 'cozy-system',
      GPU_RESYNC_PERIOD: '1h',
    }
    await sandbox.install(cozystack, { settings })
    await kube.create(GPUClass, gpuClass())
    const medians = []
    for (const [from, to] of [
      [0, 50],
      [50, 500],
    ]) {
      await mapConcurrently(
        Array.from({ length: to - from }, (_, index) => from + index),
        8,
        async (index) => {
          await kube.create(Node, node(`n${index}`, 8))
          await kube.create(Namespace, { metadata: { name: `tenant-t${index}` } })
          for (let each = 0; each < 8; each++) await kube.create(GPUDevice, device(`tenant-t${index}`, `d${each}`))
        },
      )
      const operator = await sandbox.run(cozystack, { settings })
      await waitFor(
        'every order to be billed',
        async () =>
          (await kube.get(GPUClass, { name: 'a100' })).status?.free === 0 &&
          (await kube.list(Workload)).length === 8 * to,
        '15m',
      )
      await operator.settled('5m')
      const times = []
      for (let round = 0; round < 7; round++) {
        const before = operator.explain('gpu-binder').lastRun
        operator.trigger('gpu-binder')
        await waitFor('a pass', () => operator.explain('gpu-binder').lastRun.traceId !== before.traceId)
        times.push(operator.explain('gpu-binder').lastRun.durationMs)
      }
      medians.push(median(times))
      await operator.stop()
    }
    return compared(medians)
  } finally {
    await sandbox.stop()
  }
}

/** The binder over 500 nodes and 4,000 devices, beside a tenth of that. */
export default async () => ({ decision: decisions(), wholePass: await wholePasses() })

/** The pure decision alone. Medians, in turn. */
const decisions = () =>
  Object.fromEntries(
    ['new orders', 'placed', 'draining'].map((shape) => {
      const sizes = [50, 500].map((nodes) => ({ snapshot: snapshotOf(nodes, shape), times: [] }))
      for (let round = 0; round < ROUNDS; round++) {
        for (const { snapshot, times } of sizes) {
          const start = performance.now()
          planPass(snapshot, Date.parse('2030-01-01T00:00:00Z'))
          times.push(performance.now() - start)
        }
      }
      return [shape, compared(sizes.map(({ times }) => median(times)))]
    }),
  )
