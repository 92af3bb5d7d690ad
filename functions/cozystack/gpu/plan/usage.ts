import { isDeepStrictEqual } from 'node:util'
import { type InputOf, ownerReferenceTo } from 'ebbtide'
import type { Device } from '../../api/gpu.ts'
import { MONITOR_LABEL, Workload, WorkloadMonitor } from '../../api/workloads.ts'
import { isDeleted, isHeld } from '../model/device.ts'
import { addressOf, classKey, GROUP, USAGE_KIND, USAGE_MONITOR, usageRecordName } from '../names.ts'
import type { PassState } from './state.ts'

const MONITOR_SPEC = { selector: { [`${GROUP}/usage-monitor`]: 'true' }, kind: USAGE_KIND, type: USAGE_KIND }

/** One Workload for each held device, which is what tenants are billed by. */
export function recordUsage(state: PassState): void {
  const { snapshot, changes } = state
  const { frozen = [] } = snapshot
  const devices = [...state.devices(), ...frozen.filter(({ isUnsized }) => !isUnsized)]
  const namespaces = new Set([...devices, ...frozen].map(({ metadata }) => metadata.namespace))
  const monitors = new Map(snapshot.monitors.map((monitor) => [monitor.metadata.namespace, monitor]))
  // Monitors come first and go last, as a Workload without its monitor is deleted.
  for (const namespace of namespaces) {
    const object = monitors.get(namespace)
    const wanted = { metadata: { namespace, name: USAGE_MONITOR }, spec: MONITOR_SPEC }
    if (!isDeepStrictEqual(object?.spec, MONITOR_SPEC))
      changes.push({ action: 'put', kind: WorkloadMonitor, wanted, object })
  }

  const released = new Set(changes.flatMap((change) => (change.action === 'release' && change.record) || []))
  const records = new Map(
    snapshot.workloads.filter((each) => !released.has(each)).map((each) => [addressOf(each.metadata), each]),
  )
  for (const wanted of devices.filter(isHeld).map(recordOf)) {
    const object = records.get(addressOf(wanted.metadata))
    records.delete(addressOf(wanted.metadata))
    const isRight =
      isDeepStrictEqual(object?.status, wanted.status) &&
      isDeepStrictEqual(object?.metadata.labels, wanted.metadata.labels) &&
      isDeepStrictEqual(object?.metadata.ownerReferences, wanted.metadata.ownerReferences)
    if (!isRight) changes.push({ action: 'put', kind: Workload, wanted, object })
  }
  // A device of unknown size keeps its Workload, and so is billed as before.
  for (const device of frozen.filter(isHeld)) records.delete(addressOf(recordOf(device).metadata))

  for (const object of records.values())
    if (object.status?.kind === USAGE_KIND && !isDeleted(object)) changes.push({ action: 'delete', object })
  for (const [namespace, object] of monitors) {
    if (
      !namespaces.has(namespace) &&
      !isDeleted(object) &&
      isDeepStrictEqual(object.spec.selector, MONITOR_SPEC.selector)
    )
      changes.push({ action: 'delete', object })
  }
}

function recordOf(device: Device): InputOf<typeof Workload> {
  const { metadata, spec } = device
  const { namespace, name } = metadata
  return {
    metadata: {
      namespace,
      name: usageRecordName(name),
      labels: { [MONITOR_LABEL]: USAGE_MONITOR },
      ownerReferences: [ownerReferenceTo(device)],
    },
    status: {
      kind: USAGE_KIND,
      type: spec.className,
      resources: { [classKey(spec.className)]: String(spec.count) },
      operational: true,
    },
  }
}
