import type { Class, Device } from '../../api/gpu.ts'
import { classRefusal, type OrderRules } from '../../gpu/model/budgets.ts'
import { isDeleted, isHeld, isTemplate, resourceOf, vmiOwnerOf } from '../../gpu/model/device.ts'
import type { NameSources } from '../../gpu/model/gpu-names.ts'
import { type Host, healthyUnits, offers } from '../../gpu/model/nodes.ts'
import type { Reference } from '../../gpu/model/references.ts'
import { templateName } from '../../gpu/names.ts'

export interface VmiFacts extends OrderRules, NameSources {
  /** Those of the VMI's namespace, by name. */
  readonly neighbours: ReadonlyMap<string, Device>
  readonly hosts: ReadonlyMap<string, Host>
}

/** One entry of a VMI's list. */
export interface Member {
  readonly name: string
  readonly spec: Device['spec']
  readonly offered: Class
  /** Absent for a template that is yet to be created. */
  readonly stored: Device | undefined
}

/** The device that an entry means, or why the VMI cannot have it. */
export function memberFor(vmi: string, reference: Reference, index: number, facts: VmiFacts): Member | string {
  const name = 'device' in reference ? reference.device : templateName(vmi, index)
  const stored = facts.neighbours.get(name)
  const refuse = (cause: string): string => `GPUDevice ${name}: ${cause}`
  const spec = 'device' in reference ? stored?.spec : reference.deviceTemplate
  if (!spec) return refuse("it does not exist in the VMI's namespace")
  const taken = stored && unavailability(stored, vmi)
  if (taken) return refuse(taken)
  const offered = facts.classes.get(spec.className)
  const member = offered && { name, spec, offered, stored }
  if (!member) return refuse(classRefusal(spec.className, offered)?.message ?? '')
  const fault = 'device' in reference ? namedFault(member, facts) : templateFault(member)
  return fault ? refuse(fault) : member
}

export function unavailability(device: Device, vmi: string): string | undefined {
  if (isDeleted(device)) return 'it is being deleted'
  const user = device.status?.attachedTo?.vmi ?? vmi
  return user === vmi ? undefined : `it is attached to the VMI ${user}`
}

function namedFault({ stored, offered }: Member, { hosts, inventories, holdings }: VmiFacts): string | undefined {
  if (!stored || !isHeld(stored)) return `it is ${stored?.status?.phase ?? 'Pending'}, and holds no GPU`
  const node = stored.status?.nodeName ?? ''
  const host = hosts.get(node)
  if (!host) return `its node ${node} is gone`
  if (!offers(host, offered.metadata.name)) return `its node ${node} does not serve GPUClass ${offered.metadata.name}`
  const inventory = inventories.get(node)
  const hasLost = inventory?.status?.conditions?.some(
    ({ type, status }) => type === 'LostCapacity' && status === 'True',
  )
  const resource = resourceOf(offered)
  const isShort = (healthyUnits(inventory, resource) ?? Number.POSITIVE_INFINITY) < holdings.heldOn(node, resource)
  return hasLost && (host.unreadySince !== undefined || isShort) ? `its node ${node} has lost capacity` : undefined
}

function templateFault({ stored, spec, offered }: Member): string | undefined {
  if (stored) {
    if (!isTemplate(stored)) return 'a device of that name exists, and is no template'
    if (vmiOwnerOf(stored.metadata)) return 'it still belongs to an earlier VMI of this name'
    const { className, count } = stored.spec
    if (className !== spec.className || count !== spec.count) return `it exists for ${count} of GPUClass ${className}`
  }
  return stored && isHeld(stored) ? undefined : classRefusal(spec.className, offered)?.message
}
