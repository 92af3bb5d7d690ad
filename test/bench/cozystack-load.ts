import { mapConcurrently } from 'ebbtide'
import { Namespace, Node, Pod } from 'ebbtide/kinds'
import { fixedClock, startSandbox } from 'ebbtide/testing'
import { GPUClass, GPUDevice } from '../../functions/cozystack/api/gpu.ts'
import { KubeVirt, VirtualMachine, VirtualMachineInstance } from '../../functions/cozystack/api/kubevirt.ts'
import { WorkloadMonitor } from '../../functions/cozystack/api/workloads.ts'
import cozystack from '../../functions/cozystack/index.ts'
import { crdsOf } from '../../runtime/manifests/crd.ts'
import { device, gpuClass, node } from '../sets/cozystack/gpu/objects.ts'
import { definitions, monitor, pod } from '../sets/cozystack/objects.ts'
import { fakeCrd } from '../support/fake-crd.ts'
import { meter } from '../support/traffic.ts'

const CHANGED_PODS = 40
const each = (from, to, work) =>
  mapConcurrently(
    Array.from({ length: to - from }, (_, index) => from + index),
    8,
    work,
  )

/** Requests and bytes, at a usual size and ten times that, for work that must not grow with what lies beside it. */
export default async function cozystackLoad() {
  const traffic = meter()
  const sandbox = await startSandbox({ controllers: false })
  try {
    const gpuCrds = crdsOf(cozystack).filter(({ spec }) => spec.group.startsWith('gpu.'))
    const kubeVirt = [VirtualMachine, VirtualMachineInstance, KubeVirt].map((kind) => fakeCrd(kind))
    await sandbox.apply(...gpuCrds, ...definitions(), ...kubeVirt)
    for (const name of ['cozy-system', 'apps', 'tenant-b']) await sandbox.kube.create(Namespace, { metadata: { name } })
    const run = async (settings) => {
      const operator = await sandbox.run(cozystack, { crds: [], clock: fixedClock(), settings })
      const during = async (work) => {
        await operator.settled('5m')
        traffic.take()
        await work()
        await operator.settled('5m')
        const { requests, bytes } = traffic.take()
        return { requests, bytes }
      }
      return { ...operator, during }
    }
    return { monitors: await monitors(sandbox.kube, run), otherPods: await otherPods(sandbox.kube, run) }
  } finally {
    await sandbox.stop()
  }
}

async function monitors(kube, run) {
  const { during, stop } = await run({ FUNCTIONS: 'workload-monitor,workload' })
  const add = (name) => kube.create(WorkloadMonitor, monitor('apps', name, { selector: { app: name } }))
  const figures = {}
  for (const [from, to] of [
    [0, 10],
    [10, 100],
  ]) {
    await each(from, to, (index) => add(`m${index}`))
    figures[`oneMoreBeside${to}`] = await during(() => add('one-more'))
    await kube.delete(WorkloadMonitor, { namespace: 'apps', name: 'one-more' })
  }
  await stop()
  return figures
}

async function otherPods(kube, run) {
  const namespace = 'tenant-b'
  await kube.create(GPUClass, gpuClass())
  const settings = { ENABLE_GPU: 'true', FUNCTIONS: 'gpu-binder', POD_NAMESPACE: 'cozy-system' }
  const { during, explain, trigger, stop } = await run(settings)
  const measure = async (work) => {
    let before: string
    const traffic = await during(() => {
      before = explain('gpu-binder').lastRun.traceId
      return work()
    })
    return { ...traffic, startedPass: explain('gpu-binder').lastRun.traceId !== before }
  }
  const figures = {}
  for (const [from, to] of [
    [0, 80],
    [80, 800],
  ]) {
    await each(from / 40, to / 40, (index) => kube.create(Node, node(`n${index}`, 8)))
    await each(from / 5, to / 5, (index) => kube.create(GPUDevice, device(namespace, `d${index}`)))
    await each(from, to - CHANGED_PODS, (index) => kube.create(Pod, pod(namespace, `p${index}`)))
    const status = { status: { message: `beside ${to}` } }
    figures[`of${to}`] = {
      created: await measure(() => each(to - CHANGED_PODS, to, (i) => kube.create(Pod, pod(namespace, `p${i}`)))),
      patched: await measure(() =>
        each(to - CHANGED_PODS, to, (i) => kube.patch(Pod, { namespace, name: `p${i}` }, status, 'status')),
      ),
      onePass: await measure(() => trigger('gpu-binder')),
    }
  }
  const env = [{ name: 'LARGE', value: 'x'.repeat(1_000_000) }]
  const spec = { containers: [{ name: 'main', image: 'none', env }] }
  const created = await measure(() =>
    each(0, 250, (index) => kube.create(Pod, { metadata: { namespace, name: `large-${index}` }, spec })),
  )
  const onePass = await measure(() => trigger('gpu-binder'))
  await stop()
  return { ...figures, large: { created, onePass, peakMegabytes: Math.round(process.resourceUsage().maxRSS / 1000) } }
}
