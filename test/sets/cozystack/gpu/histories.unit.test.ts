import { ApiError } from 'ebbtide'
import { Node } from 'ebbtide/kinds'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { HelmRelease } from '../../../../functions/cozystack/api/flux.ts'
import { GPUClass, GPUDevice } from '../../../../functions/cozystack/api/gpu.ts'
import { VirtualMachine, VirtualMachineInstance } from '../../../../functions/cozystack/api/kubevirt.ts'
import { Workload } from '../../../../functions/cozystack/api/workloads.ts'
import { device, G, gpuClass, machine, node, readiness, tenant } from './objects.ts'
import { World } from './world.ts'

const UNITS = { n0: 2, n1: 3, n2: 2 }
const BUDGETS = { 'tenant-a': 5, 'tenant-a-b': 2 }
const NAMESPACES = ['tenant-a', 'tenant-a-b', 'tenant-z']

const any = fc.nat(20)
const step = (name, fields = {}) => fc.record({ name: fc.constant(name), which: any, ...fields })
const steps = fc.oneof(
  { weight: 5, arbitrary: step('order', { count: fc.integer({ min: 1, max: 2 }) }) },
  { weight: 3, arbitrary: step('pass') },
  // It stops before this write, which stays on its way.
  { weight: 5, arbitrary: step('stall', { at: fc.nat(6) }) },
  // One status write fails, and the pass goes on. If it timed out, it may land at any time.
  { weight: 4, arbitrary: step('fault', { at: fc.nat(2), code: fc.constantFrom(409, 422, 504) }) },
  { weight: 4, arbitrary: step('resume', { crashes: fc.boolean() }) },
  ...['delete', 'cordon', 'fail', 'replace', 'wait', 'link', 'start', 'stop'].map((name) => step(name)),
)

/** A pass acts on a cordon that is lifted again while its write is on its way, and another pass gives the room away. */
const race = fc
  .tuple(any, any, any, fc.boolean())
  .map(([host, one, other, crashes]) => [
    { name: 'pass' },
    { name: 'cordon', which: host },
    { name: 'stall', at: 'status' },
    { name: 'cordon', which: host },
    { name: 'order', which: one, count: 1 },
    { name: 'order', which: other, count: 2 },
    { name: 'pass' },
    { name: 'resume', which: 0, crashes },
  ])
const histories = fc
  .array(fc.oneof({ weight: 6, arbitrary: steps }, race), { minLength: 5, maxLength: 30, size: 'max' })
  .map((parts) => parts.flat())

const isHeld = ({ status }) => status?.phase === 'Bound' || status?.phase === 'Attached'
const isCounted = (each) => isHeld(each) || each.status?.phase === 'Lost'
const unitsOf = (devices) => devices.reduce((total, { spec }) => total + spec.count, 0)

async function play(history, seen) {
  const w = new World()
  w.add(GPUClass, gpuClass())
  for (const [name, units] of Object.entries(UNITS)) w.add(Node, node(name, units))
  w.add(HelmRelease, tenant('tenant-root', 'a', { [`${G}/total`]: BUDGETS['tenant-a'] }))
  w.add(HelmRelease, tenant('tenant-a', 'b', { [`${G}/a100`]: BUDGETS['tenant-a-b'] }))
  const promised = new Set()
  const faults = []
  function check() {
    const devices = w.all(GPUDevice)
    for (const [name, units] of Object.entries(UNITS))
      if (unitsOf(devices.filter((each) => isHeld(each) && each.status.nodeName === name)) > units)
        faults.push(`${name} is overbooked`)
    for (const [name, limit] of Object.entries(BUDGETS))
      if (unitsOf(devices.filter((each) => isCounted(each) && each.metadata.namespace.startsWith(name))) > limit)
        faults.push(`${name} is over budget`)
    for (const name of promised) if (!w.device(name) || !isCounted(w.device(name))) faults.push(`${name} was forgotten`)
    for (const { metadata } of devices.filter(isCounted)) if (!metadata.deletionTimestamp) promised.add(metadata.name)
  }

  const stalled = []
  /** Resolves when the pass has ended or stalled. */
  const startPass = (stallAt) =>
    new Promise((resolve) => {
      let [writes, hasStalled, isDead] = [0, false, false]
      const ended = w
        .pass(async (request, verb) => {
          if (isDead) throw new ApiError(500, '', 'crashed')
          if (verb && !hasStalled && (writes++ === stallAt || verb === stallAt)) {
            hasStalled = true
            isDead = await new Promise((resume) => {
              stalled.push({ resume, ended: () => ended })
              resolve()
            })
          }
          try {
            return request()
          } finally {
            if (verb) check()
          }
        })
        .catch((error) => error.message === 'crashed' || faults.push(error.message))
        .then(resolve)
    })
  function passWithFault(at, code) {
    let writes = 0
    const checked = (request) => [request(), check()][0]
    return w
      .pass(async (request, verb) => {
        if (verb !== 'status' || writes++ !== at) return verb ? checked(request) : request()
        const late = async () => checked(request)
        if (code === 504) stalled.push({ resume() {}, ended: () => late().catch(() => {}) })
        throw new ApiError(code, code === 409 ? 'Conflict' : '', 'failed')
      })
      .catch((error) => error.message === 'failed' || faults.push(error.message))
  }
  async function resume(index, crashes) {
    const [pass] = stalled.splice(index, 1)
    pass?.resume(crashes)
    await pass?.ended()
  }

  for (const [index, { name, which = 0, count, at, code, crashes }] of history.entries()) {
    const among = (list) => list[which % list.length]
    const [chosen, host] = [among(w.all(GPUDevice)), among(w.all(Node))]
    const peers = w
      .all(GPUDevice)
      .filter(({ metadata }) => metadata.namespace === chosen?.metadata.namespace)
      .slice(0, 2)
    const actions = {
      order: () => w.add(GPUDevice, device(among(NAMESPACES), `d${index}`, count)),
      pass: () => startPass(-1),
      stall: () => startPass(at),
      fault: () => passWithFault(at, code),
      resume: () => resume(which % stalled.length, crashes),
      delete: () => chosen && [promised.delete(chosen.metadata.name), w.remove(chosen)],
      cordon: () => host && w.edit(host, { spec: { unschedulable: !host.spec.unschedulable } }),
      fail: () =>
        host && w.edit(host, { status: { conditions: readiness(host.status.conditions[0].status !== 'True') } }),
      replace() {
        const [nodeName, units] = among(Object.entries(UNITS))
        const found = w.get(Node, '', nodeName)
        return found ? w.remove(found) : w.add(Node, node(nodeName, units))
      },
      wait: () => Object.assign(w, { now: w.now + 301_000 }),
      link: () =>
        chosen &&
        w.add(
          VirtualMachine,
          machine(
            chosen.metadata.namespace,
            `vm${index}`,
            peers.map(({ metadata }) => metadata.name),
          ),
        ),
      start() {
        const free = peers.filter((each) => isHeld(each) && !each.status.attachedTo)
        const vmi = `vmi${index}`
        const bindRequest = {
          id: vmi,
          vmi,
          devices: free.map(({ metadata }) => metadata.name),
          requestedAt: new Date(w.now).toISOString(),
        }
        for (const each of free) w.edit(each, { status: { attachedTo: { vmi }, bindRequest } })
        const status = { phase: which % 2 ? 'Running' : 'Scheduling' }
        if (free[0] && which % 3)
          w.add(VirtualMachineInstance, { metadata: { namespace: free[0].metadata.namespace, name: vmi }, status })
      },
      stop: () => w.all(VirtualMachineInstance).slice(0, 1).map(w.remove),
    }
    await actions[name]()
    check()
  }
  while (stalled.length > 0) await resume(0, false)
  await w.settle()
  check()
  expect(faults).toEqual([])
  const namesOf = (objects, prefix) => objects.map(({ metadata }) => prefix + metadata.name).sort()
  expect(namesOf(w.all(Workload), '')).toEqual(namesOf(w.all(GPUDevice).filter(isHeld), 'gpu-'))
  for (const each of w.all(GPUDevice)) {
    seen.add(each.status?.phase)
    if (each.metadata.labels) seen.add('voided')
  }
}

test('whatever happens, and however passes overlap or crash, no node is overbooked, no budget exceeded and no device forgotten', async () => {
  const seen = new Set()
  await fc.assert(
    fc.asyncProperty(histories, (history) => play(history, seen)),
    { numRuns: Number(process.env.HISTORIES ?? 300) },
  )
  expect([...seen]).toEqual(expect.arrayContaining(['Pending', 'Bound', 'Attached', 'Lost', 'voided']))
})
