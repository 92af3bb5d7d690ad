import { controllerOf, groupBy } from 'ebbtide'
import type { Device, Vmi } from '../kinds.ts'
import { isDeleted, isHeld, isUnscheduled } from '../model/device.ts'
import { offers } from '../model/nodes.ts'
import { resourceAt } from '../names.ts'
import type { Board } from './board.ts'
import { gather, lose, pick, stayPin } from './placement.ts'

/** Hard: the devices cannot stay. Soft: their node is cordoned, and they should leave if they can. */
type Cause = 'hard' | 'soft' | undefined

const nodeOf = ({ status }: Device): string => status?.nodeName ?? ''

/** Moves held devices off nodes that cannot keep them. Taints and brief unreadiness move nothing. */
export function relocate(board: Board): void {
  const held = board.devices().filter((device) => isHeld(device) && !isDeleted(device))
  const excess = excessAmong(board, held)
  const causeFor = (members: readonly Device[]): Cause => {
    if (members.some((member) => excess.has(member) || cannotStay(board, member))) return 'hard'
    const isCordoned = members.some(
      (member) => board.capacity.problem(nodeOf(member), member.spec.className) === 'cordoned',
    )
    return isCordoned && stayPin(board, members) === undefined ? 'soft' : undefined
  }
  for (const members of board.setsOf(held.filter(({ status }) => !status?.attachedTo)))
    move(board, members, causeFor(members))

  const restarting = new Set(board.snapshot.machines.filter(({ restarts }) => restarts).map(({ uid }) => uid))
  for (const [vmi, members] of groupBy(held, (device) => board.vmiOf(device))) {
    if (!vmi) continue
    const cause = causeFor(members)
    const comesBackElsewhere = (): boolean =>
      restarting.has(controllerOf(vmi.metadata)?.uid ?? '') && pick(board, members) !== undefined
    if (!isUnscheduled(vmi)) loseWithNode(board, members)
    else if (cause === 'hard' || (cause === 'soft' && comesBackElsewhere())) evict(board, vmi)
  }
}

function cannotStay({ capacity, snapshot }: Board, device: Device): boolean {
  const host = snapshot.hosts.get(nodeOf(device))
  return !host || capacity.isDown(host.name) || !offers(host, device.spec.className)
}

/** The devices that must leave Ready nodes which serve too few units. Those of running VMs stay. */
function excessAmong(board: Board, held: readonly Device[]): Set<Device> {
  const excess = new Set<Device>()
  const resourceOf = (device: Device): string => board.holdings.resourceOf(device) ?? ''
  for (const devices of groupBy(held, (device) => resourceAt(resourceOf(device), nodeOf(device))).values()) {
    const [first] = devices
    const served = first && board.capacity.cap(nodeOf(first), resourceOf(first))
    if (!first || served === undefined || board.snapshot.hosts.get(nodeOf(first))?.unreadySince !== undefined) continue
    const unattached = devices.filter(({ status }) => !status?.attachedTo)
    const unscheduled = devices.filter((device) => [board.vmiOf(device)].some((vmi) => vmi && isUnscheduled(vmi)))
    let units = devices.reduce((total, { spec }) => total + spec.count, 0)
    for (const device of [...unattached, ...unscheduled]) {
      if (units <= served) break
      excess.add(device)
      units -= device.spec.count
    }
  }
  return excess
}

function move(board: Board, members: readonly Device[], cause: Cause): void {
  const isStuck = cause !== undefined && !gather(board, members)
  if (isStuck && cause === 'hard') lose(board, members)
  else {
    const cordoned = { reason: 'Cordoned', message: 'a node of its set is cordoned, and no other has room' }
    for (const member of members) board.wait(member, isStuck ? cordoned : undefined)
  }
}

function loseWithNode(board: Board, members: readonly Device[]): void {
  for (const member of members) {
    if (member.status?.phase === 'Attached' && board.capacity.isDown(nodeOf(member)))
      board.update(member, { phase: 'Lost' })
  }
}

/** Its Pod is pinned to the devices' node, so they can move only once it is gone. */
function evict(board: Board, vmi: Vmi): void {
  if (!isDeleted(vmi)) board.changes.push({ action: 'delete', object: vmi })
}
