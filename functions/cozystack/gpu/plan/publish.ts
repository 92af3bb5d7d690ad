import { isDeepStrictEqual } from 'node:util'
import { type Condition, setCondition } from 'ebbtide'
import { ConfigMap } from 'ebbtide/kinds'
import type { Class, Inventory } from '../../api/gpu.ts'
import { resourceOf } from '../model/device.ts'
import { gpuNames, isPermitted } from '../model/gpu-names.ts'
import { SETTINGS_MAP } from '../names.ts'
import type { PassState } from './state.ts'

const REASONS = {
  LostCapacity: 'NodeLostCapacity',
  ResourceNameConflict: 'SharedResourceName',
  ResourceNameNotPermitted: 'NotInPermittedHostDevices',
} as const

/** A message for each condition that is true, and `false` for each that is not. */
type Findings = { readonly [Type in keyof typeof REASONS]?: string | false }

/** Any user can read a class, so its messages name no node and no count. */
export function publishClasses(state: PassState): void {
  const { snapshot, capacity, changes } = state
  const released = new Set(changes.flatMap((change) => (change.action === 'release' ? change.object : [])))
  for (const [name, offered] of snapshot.classes) {
    if (released.has(offered)) continue
    const resource = resourceOf(offered)
    const hosts = [...snapshot.hosts.values()].filter(({ selectedBy }) => selectedBy.includes(name))
    const free = hosts.map((host) => capacity.free(host.name, offered))
    const conditions = conditionsOf(state, offered, {
      LostCapacity:
        hosts.some((host) => capacity.hasLost(host.name, resource)) && 'a node of this class has lost capacity',
      ResourceNameConflict:
        hosts.some(({ inConflict }) => inConflict.includes(name)) &&
        `another class with ${resource} selects a node of this one`,
      ResourceNameNotPermitted:
        !isPermitted(resource, snapshot.kubeVirt) && `KubeVirt's permittedHostDevices lacks ${resource}`,
    })
    const status = {
      conditions,
      free: free.reduce((a, b) => a + b, 0),
      maxFreePerNode: free.reduce((a, b) => Math.max(a, b), 0),
    }
    if (!isDeepStrictEqual(status, offered.status)) changes.push({ action: 'set-status', object: offered, status })
  }
}

export function publishNodes(state: PassState): void {
  const { snapshot, capacity, changes } = state
  for (const [name, object] of snapshot.inventories) {
    const { allocatable, inConflict = [] } = snapshot.hosts.get(name) ?? {}
    const short = [...(allocatable?.keys() ?? [])].filter((resource) => capacity.cap(name, resource) !== undefined)
    const conditions = conditionsOf(state, object, {
      LostCapacity:
        allocatable && capacity.isDown(name)
          ? 'the node is not Ready'
          : short.length > 0 && `the node serves too few units of ${short.join(', ')}`,
      ResourceNameConflict:
        inConflict.length > 0 && `classes that share a resource name select it: ${inConflict.join(', ')}`,
    })
    if (!isDeepStrictEqual(conditions, object.status?.conditions))
      changes.push({ action: 'set-status', object, status: { ...object.status, conditions } })
  }
}

export function publishSettings({ snapshot, changes }: PassState): void {
  const { settings, settingsMap: object } = snapshot
  const data = {
    resourceNames: gpuNames(snapshot, settings.resourceNames).join(','),
    rawResourceNames: settings.rawResourceNames,
  }
  if (!isDeepStrictEqual(object?.data, data))
    changes.push({ action: 'put', kind: ConfigMap, wanted: { metadata: SETTINGS_MAP, data }, object })
}

function conditionsOf({ date }: PassState, { metadata, status }: Class | Inventory, findings: Findings): Condition[] {
  let list = status?.conditions ?? []
  for (const [type, reason] of Object.entries(REASONS) as [keyof Findings, string][]) {
    const message = findings[type]
    if (message === undefined) continue
    const condition = message ? { status: true, reason, message } : { status: false, reason: 'None' }
    list = setCondition(list, { type, ...condition, observedGeneration: metadata.generation }, date)
  }
  return list
}
