import { groupBy } from 'ebbtide'
import type { Class, Device } from '../../api/gpu.ts'
import type { Vmi } from '../../api/kubevirt.ts'
import { lineageOf } from '../../api/tenant-tree.ts'
import { addressOf, classKey, resourceAt, TOTAL_KEY } from '../names.ts'
import type { PodClaim } from './claims.ts'
import { isCounted, isHeld, isHeldOn, resourceOf, vmiOf } from './device.ts'
import type { Frozen } from './invalid-devices.ts'
import { Tally } from './tally.ts'

export interface Holders {
  readonly classes: ReadonlyMap<string, Class>
  readonly devices: readonly Device[]
  readonly frozen?: readonly Frozen[]
  /** By `namespace/name`. */
  readonly vmis: ReadonlyMap<string, Vmi>
  readonly claims: readonly PodClaim[]
}

/** The units in use on each node and under each tenant, kept current as devices change. */
export class Holdings {
  readonly #classes: Holders['classes']
  readonly #vmis: Holders['vmis']
  readonly #frozen: ReadonlySet<Device>
  readonly #held = new Tally()
  readonly #raw = new Tally()
  readonly #budgeted = new Tally()
  readonly #claimsOfVmi: ReadonlyMap<Vmi | undefined, readonly PodClaim[]>
  readonly #attached = new Map<Vmi, Set<Device>>()

  constructor({ classes, devices, frozen = [], vmis, claims }: Holders) {
    this.#frozen = new Set(frozen)
    this.#classes = classes
    this.#vmis = vmis
    this.#claimsOfVmi = groupBy(claims, ({ namespace, uid, owner }) => {
      const vmi = owner && vmis.get(addressOf({ namespace, name: owner.name }))
      // Only KubeVirt writes the VMI's status, so a Pod that forges its owner hides nothing behind that VMI's devices.
      return vmi && vmi.metadata.uid === owner.uid && Object.hasOwn(vmi.status?.activePods ?? {}, uid) ? vmi : undefined
    })
    for (const vmi of this.#claimsOfVmi.keys()) this.#countClaims(vmi, 1)
    for (const device of [...devices, ...frozen]) this.count(device, 1)
  }

  heldOn(node: string, resource: string): number {
    return this.#held.of(resourceAt(resource, node))
  }

  /** The units that devices take on a node, plus what Pods request beyond their VMI's devices. */
  takenOn(node: string, resource: string): number {
    return this.heldOn(node, resource) + this.#raw.of(resourceAt(resource, node))
  }

  /** What a tenant's whole subtree counts against a budget key. */
  usedBy(tenant: string, key: string): number {
    return this.#budgeted.of(`${tenant} ${key}`)
  }

  attachedTo(vmi: Vmi): Device[] {
    return [...(this.#attached.get(vmi) ?? [])].filter((device) => !this.#frozen.has(device))
  }

  resourceOf({ spec }: Pick<Device, 'spec'>): string | undefined {
    const found = this.#classes.get(spec.className)
    return found && resourceOf(found)
  }

  /** Adds a device, or takes the same object out again. */
  count(device: Device, sign: 1 | -1): void {
    const vmi = vmiOf(device, this.#vmis)
    if (vmi) {
      this.#countClaims(vmi, -1)
      const attached = this.#attached.get(vmi) ?? new Set()
      attached[sign > 0 ? 'add' : 'delete'](device)
      this.#attached.set(vmi, attached)
      this.#countClaims(vmi, 1)
    }
    if (isCounted(device)) this.countOrder(device.metadata.namespace, device.spec, sign)
    const resource = this.resourceOf(device)
    if (resource && isHeld(device))
      this.#held.add(resourceAt(resource, device.status?.nodeName ?? ''), sign * device.spec.count)
  }

  /** Counts an order against budgets alone. */
  countOrder(namespace: string, spec: Device['spec'], sign: 1 | -1): void {
    const resource = this.resourceOf({ spec })
    this.#charge(namespace, [classKey(spec.className), TOTAL_KEY, ...(resource ? [resource] : [])], sign * spec.count)
  }

  #countClaims(vmi: Vmi | undefined, sign: 1 | -1): void {
    const attached = [...((vmi && this.#attached.get(vmi)) ?? [])]
    for (const { namespace, node, units } of this.#claimsOfVmi.get(vmi) ?? []) {
      for (const [resource, asked] of units) {
        const beyond = (covers: (device: Device) => boolean): number => {
          const own = attached.filter((device) => this.resourceOf(device) === resource && covers(device))
          return (
            sign *
            Math.max(
              0,
              own.reduce((left, { spec }) => left - spec.count, asked),
            )
          )
        }
        this.#charge(namespace, [resource], beyond(isCounted))
        if (node)
          this.#raw.add(
            resourceAt(resource, node),
            beyond((device) => isHeldOn(device, node)),
          )
      }
    }
  }

  #charge(namespace: string, keys: readonly string[], units: number): void {
    for (const tenant of lineageOf(namespace)) for (const key of keys) this.#budgeted.add(`${tenant} ${key}`, units)
  }
}
