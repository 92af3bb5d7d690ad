import type { Device } from '../kinds.ts'
import { checkOrder } from '../model/budgets.ts'
import { isCounted, isDeleted, isHeld, isLost, isTemplate } from '../model/device.ts'
import type { Board } from './board.ts'
import { gather, lackOfRoom, lose } from './placement.ts'

const isFreeToMove = (device: Device): boolean => !device.status?.attachedTo && !isDeleted(device)

function setsWithLostMembers(board: Board): Device[][] {
  const members = board.devices().filter((device) => isFreeToMove(device) && isCounted(device))
  return board.setsOf(members).filter((set) => set.some(isLost))
}

/** A VM needs all its devices on one node, so a partly placed set is completed or gives up its room. */
export function reuniteMixedSets(board: Board): void {
  for (const members of setsWithLostMembers(board)) {
    if (members.some(isHeld) && !gather(board, members)) lose(board, members)
  }
}

/** Lost devices never left their budgets, so they are not checked again. */
export function rebindLostSets(board: Board): void {
  for (const members of setsWithLostMembers(board)) {
    if (members.some(isHeld) || gather(board, members)) continue
    for (const member of members) if (!board.isWaiting(member)) board.wait(member, lackOfRoom(members))
  }
}

export function placeNewOrders(board: Board): void {
  for (const order of board.devices()) {
    if (!isFreeToMove(order) || isCounted(order) || isTemplate(order)) continue
    const refusal = checkOrder(order.metadata.namespace, order.spec, board.rules)
    if (refusal || !gather(board, [order])) board.wait(order, refusal ?? lackOfRoom([order]), { phase: 'Pending' })
  }
}
