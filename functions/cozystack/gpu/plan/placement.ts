import { byteOrder, timestamp } from 'ebbtide'
import type { Device, DeviceStatus } from '../../api/gpu.ts'
import type { Refusal } from '../model/budgets.ts'
import { isHeld, isHeldOn } from '../model/device.ts'
import { Tally } from '../model/tally.ts'
import type { PassState } from './state.ts'

interface Candidate {
  readonly node: string
  readonly alreadyThere: number
  readonly free: number
}

/** The node for a set: where most of it already is, then the fullest, then by name. */
export function pick(state: PassState, members: readonly Device[]): string | undefined {
  const homes = new Set(members.filter(isHeld).map(({ status }) => status?.nodeName ?? ''))
  const best = (nodes: Iterable<string>): string | undefined =>
    [...nodes]
      .flatMap((node) => candidate(state, members, node) ?? [])
      .sort((a, b) => b.alreadyThere - a.alreadyThere || a.free - b.free || byteOrder(a.node, b.node))[0]?.node
  const [first, ...otherClasses] = unitsByClass(members)
  const home = best(homes)
  if (home !== undefined || !first) return home
  const roomy = state.capacity.withRoom(...first)
  // With a single class, the first candidate is the best.
  return otherClasses.length === 0 ? (roomy.next().value ?? undefined) : best(roomy)
}

function candidate({ capacity, snapshot }: PassState, members: readonly Device[], node: string): Candidate | undefined {
  const there = unitsByClass(members.filter((member) => isHeldOn(member, node)))
  let [alreadyThere, free] = [0, 0]
  for (const [className, units] of unitsByClass(members)) {
    const wanted = snapshot.classes.get(className)
    if (!wanted || capacity.problem(node, className)) return undefined
    if (capacity.free(node, wanted) < units - there.of(className)) return undefined
    alreadyThere += there.of(className)
    free += capacity.free(node, wanted)
  }
  return { node, alreadyThere, free }
}

function unitsByClass(devices: readonly Device[]): Tally {
  const units = new Tally()
  for (const { spec } of devices) units.add(spec.className, spec.count)
  return units
}

/** @param more Other fields, for the same write. */
export function place(state: PassState, member: Device, node: string, more: DeviceStatus = {}): void {
  if (isHeldOn(member, node)) state.update(member, more)
  else {
    const phase = isHeld(member) ? member.status?.phase : 'Bound'
    state.wait(member, undefined, { ...more, phase, nodeName: node, boundAt: timestamp(state.date) })
  }
}

/** Places a set on its best node, held members first. Returns whether there was one. */
export function gather(state: PassState, members: readonly Device[]): boolean {
  const node = pick(state, members)
  if (node === undefined) return false
  for (const member of members.toSorted((a, b) => Number(isHeld(b)) - Number(isHeld(a)))) place(state, member, node)
  return true
}

export function lackOfRoom(members: readonly Device[]): Refusal {
  const wanted = [...unitsByClass(members)].map(([className, units]) => `${units} of GPUClass ${className}`)
  return { reason: 'Capacity', message: `no node has room for ${wanted.join(' and ')}` }
}

/** Marks devices Lost. They keep their `nodeName`, and their share of the budgets. */
export function lose(state: PassState, members: readonly Device[]): void {
  for (const member of members) state.wait(member, lackOfRoom(members), { phase: 'Lost' })
}

/** The cordoned node that a set must stay on, because one of its classes says so. */
export function stayPin({ snapshot, capacity }: PassState, members: readonly Device[]): string | undefined {
  const held = members.filter(isHeld)
  const pins = held
    .filter(({ spec }) => snapshot.classes.get(spec.className)?.spec.onCordon === 'Stay')
    .map(({ status }) => status?.nodeName ?? '')
  const breaks = (node: string, member: Device): boolean =>
    isHeldOn(member, node) &&
    ['gone', 'short of GPUs', 'not served'].includes(capacity.problem(node, member.spec.className) ?? '')
  return pins.find((node) => snapshot.hosts.get(node)?.isCordoned && !held.some((member) => breaks(node, member)))
}
