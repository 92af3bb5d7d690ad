import type { Device } from '../../api/gpu.ts'
import { checkOrder } from '../model/budgets.ts'
import { isCounted, isDeleted, isHeld, isLost, isTemplate } from '../model/device.ts'
import { gather, lackOfRoom, lose } from './placement.ts'
import type { PassState } from './state.ts'

const isFreeToMove = (device: Device): boolean => !device.status?.attachedTo && !isDeleted(device)

function setsWithLostMembers(state: PassState): Device[][] {
  const members = state.devices().filter((device) => isFreeToMove(device) && isCounted(device))
  return state.setsOf(members).filter((set) => set.some(isLost))
}

/** A VM needs all its devices on one node, so a partly placed set is completed or gives up its room. */
export function reuniteMixedSets(state: PassState): void {
  for (const members of setsWithLostMembers(state)) {
    if (members.some(isHeld) && !gather(state, members)) lose(state, members)
  }
}

/** Lost devices never left their budgets, so they are not checked again. */
export function rebindLostSets(state: PassState): void {
  for (const members of setsWithLostMembers(state)) {
    if (members.some(isHeld) || gather(state, members)) continue
    for (const member of members) if (!state.isWaiting(member)) state.wait(member, lackOfRoom(members))
  }
}

export function placeNewOrders(state: PassState): void {
  for (const order of state.devices()) {
    if (!isFreeToMove(order) || isCounted(order) || isTemplate(order)) continue
    const refusal = checkOrder(order.metadata.namespace, order.spec, state.rules)
    if (refusal || !gather(state, [order])) state.wait(order, refusal ?? lackOfRoom([order]), { phase: 'Pending' })
  }
}
