import { controllerOf, groupBy } from 'ebbtide'
import type { Device } from '../../api/gpu.ts'
import type { Vmi } from '../../api/kubevirt.ts'
import { isDeleted, isHeld, isUnscheduled } from '../model/device.ts'
import { offers } from '../model/nodes.ts'
import { resourceAt } from '../names.ts'
import { gather, lose, pick, stayPin } from './placement.ts'
import type { PassState } from './state.ts'

/** Hard: the devices cannot stay. Soft: their node is cordoned, and they should leave if they can. */
type Cause = 'hard' | 'soft' | undefined

const nodeOf = ({ status }: Device): string => status?.nodeName ?? ''

/** Moves held devices off nodes that cannot keep them. Taints and brief unreadiness move nothing. */
export function relocate(state: PassState): void {
  const held = state.devices().filter((device) => isHeld(device) && !isDeleted(device))
  const excess = excessAmong(state, held)
  const causeFor = (members: readonly Device[]): Cause => {
    if (members.some((member) => excess.has(member) || cannotStay(state, member))) return 'hard'
    const isCordoned = members.some(
      (member) => state.capacity.problem(nodeOf(member), member.spec.className) === 'cordoned',
    )
    return isCordoned && stayPin(state, members) === undefined ? 'soft' : undefined
  }
  for (const members of state.setsOf(held.filter(({ status }) => !status?.attachedTo)))
    move(state, members, causeFor(members))

  const restarting = new Set(state.snapshot.machines.filter(({ restarts }) => restarts).map(({ uid }) => uid))
  for (const [vmi, members] of groupBy(held, (device) => state.vmiOf(device))) {
    if (!vmi) continue
    const cause = causeFor(members)
    const comesBackElsewhere = (): boolean =>
      restarting.has(controllerOf(vmi.metadata)?.uid ?? '') && pick(state, members) !== undefined
    if (!isUnscheduled(vmi)) loseWithNode(state, members)
    else if (cause === 'hard' || (cause === 'soft' && comesBackElsewhere())) evict(state, vmi)
  }
}

function cannotStay({ capacity, snapshot }: PassState, device: Device): boolean {
  const host = snapshot.hosts.get(nodeOf(device))
  return !host || capacity.isDown(host.name) || !offers(host, device.spec.className)
}

/** The devices that must leave Ready nodes which serve too few units. Those of running VMs stay. */
function excessAmong(state: PassState, held: readonly Device[]): Set<Device> {
  const excess = new Set<Device>()
  const resourceOf = (device: Device): string => state.holdings.resourceOf(device) ?? ''
  for (const devices of groupBy(held, (device) => resourceAt(resourceOf(device), nodeOf(device))).values()) {
    const [first] = devices
    const served = first && state.capacity.cap(nodeOf(first), resourceOf(first))
    if (!first || served === undefined || state.snapshot.hosts.get(nodeOf(first))?.unreadySince !== undefined) continue
    const unattached = devices.filter(({ status }) => !status?.attachedTo)
    const unscheduled = devices.filter((device) => [state.vmiOf(device)].some((vmi) => vmi && isUnscheduled(vmi)))
    let units = devices.reduce((total, { spec }) => total + spec.count, 0)
    for (const device of [...unattached, ...unscheduled]) {
      if (units <= served) break
      excess.add(device)
      units -= device.spec.count
    }
  }
  return excess
}

function move(state: PassState, members: readonly Device[], cause: Cause): void {
  const isStuck = cause !== undefined && !gather(state, members)
  if (isStuck && cause === 'hard') lose(state, members)
  else {
    const cordoned = { reason: 'Cordoned', message: 'a node of its set is cordoned, and no other has room' }
    for (const member of members) state.wait(member, isStuck ? cordoned : undefined)
  }
}

function loseWithNode(state: PassState, members: readonly Device[]): void {
  for (const member of members) {
    if (member.status?.phase === 'Attached' && state.capacity.isDown(nodeOf(member)))
      state.update(member, { phase: 'Lost' })
  }
}

/** Its Pod is pinned to the devices' node, so they can move only once it is gone. */
function evict(state: PassState, vmi: Vmi): void {
  if (!isDeleted(vmi)) state.changes.push({ action: 'delete', object: vmi })
}
