import { type ContextOf, isConflict, type KeyedFunction, type KubeObject, mapConcurrently, singleton } from 'ebbtide'
import { ConfigMap, Namespace, Node, Pod } from 'ebbtide/kinds'
import { HelmRelease } from '../api/flux.ts'
import { GPUClass, GPUDevice, GPUNode } from '../api/gpu.ts'
import { KubeVirt, VirtualMachine, VirtualMachineInstance } from '../api/kubevirt.ts'
import { MONITOR_LABEL, Workload, WorkloadMonitor } from '../api/workloads.ts'
import { isDeleted } from './model/device.ts'
import { machineOf } from './model/machines.ts'
import { addressOf, SETTINGS_MAP, STATE_MAP, USAGE_MONITOR } from './names.ts'
import { planPass } from './plan/index.ts'
import type { Snapshot } from './plan/snapshot.ts'
import {
  asksForGpus,
  EVERYWHERE,
  readBudgets,
  readClaims,
  readClasses,
  readDevices,
  readEntitled,
  readHosts,
  readInventories,
  readVmis,
} from './read.ts'
import { gpuSettings } from './settings.ts'
import { SharedRecord } from './write/record.ts'
import { PassWriter, WRITES, type Writing } from './write/writer.ts'

const USAGE_KINDS = [Workload, WorkloadMonitor.wakes('spec')] as const
const AFTER_CONFLICT = '100ms'

/** What a pass uses whether or not GPUs are enabled. */
const basicUses = { reads: [GPUClass, GPUDevice, ...USAGE_KINDS], settings: gpuSettings }

export const binder: KeyedFunction = singleton({
  reads: [
    ...[GPUDevice.awaited(), GPUClass.awaited(), GPUNode.awaited(), Node, ConfigMap, Namespace, Pod],
    ...[VirtualMachineInstance.optional(), VirtualMachine.optional().wakes('spec'), KubeVirt.optional().wakes('spec')],
    HelmRelease.optional().wakes('spec'),
    ...USAGE_KINDS,
  ],
  writes: WRITES,
  settings: gpuSettings,
  exclusive: true,
  minInterval: '100ms',
  isRelevant: (object, c) => object.kind !== 'Pod' || asksForGpus(c, object),
  async run(c) {
    // The order matters: the record's version guards what is read after it, and a VMI read after its device is not
    // missed.
    const record = new SharedRecord(await c.get(ConfigMap, STATE_MAP))
    for (const key of record.damage)
      c.log.warn({ key }, `part of ${addressOf(STATE_MAP)} is unreadable, and starts afresh`)
    const basics = await readBasics(c)
    const [vmis, claims, hosts, budgets, entitled, names, machines, settingsMap] = await Promise.all([
      readVmis(c),
      readClaims(c, basics.classes),
      readHosts(c, basics.classes),
      readBudgets(c),
      readEntitled(c),
      readInventories(c),
      c.collect(VirtualMachine, EVERYWHERE, machineOf),
      c.get(ConfigMap, SETTINGS_MAP),
    ])
    const cluster = { vmis, claims, hosts, budgets, entitled, ...names, machines, settingsMap }
    return c.done(await runPass(c, { ...basics, ...cluster, ...record.loaded, isEnabled: true }, c.now(), record))
  },
})

/** The binder while GPUs are disabled. It books nothing, and only keeps finalizers and usage records. */
export const idleBinder: KeyedFunction = singleton({
  reads: [GPUDevice.optional(), GPUClass.optional(), VirtualMachineInstance.optional().wakes('never'), ...USAGE_KINDS],
  writes: { create: USAGE_KINDS, patch: [GPUClass, GPUDevice, ...USAGE_KINDS], delete: USAGE_KINDS },
  settings: gpuSettings,
  minInterval: '100ms',
  async run(c) {
    const basics = await readBasics(c)
    const wanted = basics.devices
      .filter(isDeleted)
      .flatMap(({ metadata: { namespace }, status }) =>
        status?.attachedTo ? { namespace, name: status.attachedTo.vmi } : [],
      )
    const found = await mapConcurrently(wanted, 8, (ref) => c.get(VirtualMachineInstance, ref))
    const vmis = new Map(found.flatMap((vmi) => (vmi ? [[addressOf(vmi.metadata), vmi]] : [])))
    // It has fewer permissions than the writer can use, as a pass with GPUs disabled plans only the writes declared
    // above.
    const writing = c as Pick<typeof c, keyof Writing> as Writing
    return c.done(await runPass(writing, { ...NOTHING_KNOWN, ...basics, vmis, isEnabled: false }, c.now(), undefined))
  },
})

const NOTHING_KNOWN = {
  ...{ claims: [], machines: [], entitled: new Set<string>(), kubeVirt: undefined, settingsMap: undefined },
  ...{
    hosts: new Map(),
    budgets: new Map(),
    inventories: new Map(),
    degradedSince: new Map(),
    attachedSince: new Map(),
  },
}

async function readBasics(
  c: Pick<ContextOf<typeof basicUses>, 'get' | 'list' | 'collect' | 'listMetadata' | 'event' | 'settings'>,
): Promise<Pick<Snapshot, 'devices' | 'frozen' | 'classes' | 'monitors' | 'workloads' | 'settings'>> {
  const invalid: [KubeObject, string][] = []
  const [{ devices, frozen }, monitors, workloads] = await Promise.all([
    readDevices(c, (device, problem) => invalid.push([device, problem])),
    c.list(WorkloadMonitor, { ...EVERYWHERE, fields: { 'metadata.name': USAGE_MONITOR } }),
    c.list(Workload, { ...EVERYWHERE, labels: { [MONITOR_LABEL]: USAGE_MONITOR } }),
  ])
  await mapConcurrently(invalid, 8, ([device, problem]) =>
    c.event(device, { type: 'Warning', reason: 'InvalidObject', message: `it is left as it is: ${problem}` }),
  )
  // Classes are read after the devices, so that no device refers to a class that was missed.
  return { devices, frozen, classes: await readClasses(c), monitors, workloads, settings: c.settings }
}

async function runPass(
  c: Writing,
  snapshot: Snapshot,
  now: Date,
  record: SharedRecord | undefined,
): Promise<{ after?: number | string }> {
  const plan = planPass(snapshot, now.getTime())
  const { errors, isUnfinished, hasFailedWrite } = await new PassWriter(c, plan, record).writeAll(snapshot.devices)
  const failure = errors.find((error) => !isConflict(error))
  if (failure) throw failure
  if (errors.length > 0) return { after: AFTER_CONFLICT }
  if (isUnfinished) return { after: 0 }
  return { after: plan.after ?? (hasFailedWrite ? snapshot.settings.resyncMs : undefined) }
}
