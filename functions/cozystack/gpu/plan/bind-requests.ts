import { byteOrder, groupBy } from 'ebbtide'
import type { BindRequest, Device } from '../../api/gpu.ts'
import { checkOrders } from '../model/budgets.ts'
import { commonNode, isDeleted, isHeld, isLost, isTemplate } from '../model/device.ts'
import { lackOfRoom, pick, place, stayPin } from './placement.ts'
import type { PassState } from './state.ts'

type Answer = { readonly node: string; readonly refusal?: undefined } | { readonly refusal: string }

/** Answers the requests that VMI admissions are waiting on, each by gathering its devices on one node. */
export function answerBindRequests(state: PassState): void {
  const unanswered = state.devices().flatMap(({ metadata: { namespace }, status }) => {
    const request = status?.bindRequest
    return request && !request.result ? { namespace, request } : []
  })
  const requests = [...groupBy(unanswered, ({ namespace, request }) => `${namespace}/${request.id}`).values()]
    .flatMap((same) => same.slice(0, 1))
    .sort(
      (a, b) =>
        Date.parse(a.request.requestedAt) - Date.parse(b.request.requestedAt) || byteOrder(a.request.id, b.request.id),
    )
  for (const { namespace, request } of requests) {
    const names = [...new Set(request.devices)]
    const members = names.flatMap((name) => state.device(namespace, name) ?? [])
    // The admission webhook has not written the request to all its devices yet.
    if (members.length < names.length || members.some(({ status }) => status?.bindRequest?.id !== request.id)) continue
    const answer = decide(state, namespace, request, members)
    const { message: _, ...asked } = request
    for (const member of members) {
      if (answer.refusal === undefined)
        place(state, member, answer.node, { bindRequest: { ...asked, result: 'Succeeded' } })
      else state.update(member, { bindRequest: { ...asked, result: 'Refused', message: answer.refusal } })
    }
  }
}

function decide(state: PassState, namespace: string, request: BindRequest, members: readonly Device[]): Answer {
  // An earlier pass may have stopped after refusing only some of the devices. Its answer holds for the rest.
  const given = members.find(({ status }) => status?.bindRequest?.result === 'Refused')
  const orders = members.filter((member) => !isHeld(member)).map(({ metadata: { name }, spec }) => ({ name, spec }))
  const refusal =
    given?.status?.bindRequest?.message ??
    members.map((member) => unfitness(member, request)).find(Boolean) ??
    checkOrders(namespace, orders, state.rules)
  if (refusal !== undefined) return { refusal }

  const home = commonNode(members)
  const refuse = (cause: string): Answer => ({ refusal: `${cause}: ${members.map(whereabouts).join(', ')}` })
  const pin = stayPin(state, members)
  if (pin !== undefined)
    return home === pin ? { node: pin } : refuse(`a GPUClass keeps its devices on the cordoned node ${pin}`)
  // Creating a VMI whose name is taken passes admission before it fails, and the first one's Pod is pinned to its node.
  if (members.some((member) => state.vmiOf(member)))
    return home !== undefined ? { node: home } : refuse(`the VMI ${request.vmi} already exists`)
  const problems =
    home === undefined ? [] : members.flatMap(({ spec }) => state.capacity.problem(home, spec.className) ?? [])
  if (home !== undefined && problems.length === 0) return { node: home }
  const node = pick(state, members) ?? (problems.every((problem) => problem === 'cordoned') ? home : undefined)
  if (node !== undefined) return { node }
  return refuse(`${problems.length > 0 ? `${home} is ${problems[0]}, and ` : ''}${lackOfRoom(members).message}`)
}

function unfitness(member: Device, { vmi }: BindRequest): string | undefined {
  const subject = `GPUDevice ${member.metadata.name}`
  if (member.status?.attachedTo?.vmi !== vmi) return `${subject} is not attached to the VMI ${vmi}`
  if (isDeleted(member)) return `${subject} is being deleted`
  if (isLost(member)) return `${subject} has lost its node`
  return isHeld(member) || isTemplate(member) ? undefined : `${subject} is not bound yet`
}

function whereabouts(member: Device): string {
  return `${member.metadata.name} is ${isHeld(member) ? `on ${member.status?.nodeName}` : 'on no node'}`
}
