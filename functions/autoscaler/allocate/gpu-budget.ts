import type { Inventory } from '../cluster/inventory.ts'
import type { GpuQuota } from '../config/limiters.ts'
import { type Reason, reasons } from '../model/reason.ts'
import { sum } from '../model/sum.ts'
import { type Hardware, targetAddress, type Variant } from '../model/variant.ts'
import { poolsFor, quotasFor } from './products.ts'

type Needed = Pick<Hardware, 'accelerator' | 'gpus'>

const because = reasons({
  ShortOfGpus: ({ accelerator, gpus }: Needed) => `Short of GPUs: another replica needs ${gpus} of type ${accelerator}`,
  GpuQuotaReached: ({ accelerator, gpus }: Needed) =>
    `Its GPU quota in limiters is used up: another replica needs ${gpus} of type ${accelerator}`,
})

interface GpuBalance {
  free: number
}

/** The balances that a replica may take its GPUs from, or `undefined` if this ledger does not limit it. */
type Ledger = (hardware: Hardware) => readonly GpuBalance[] | undefined

/** The GPUs that are still free. Replicas that go away free nothing until they are gone. */
export class GpuBudget {
  readonly #ledgers: readonly Ledger[]
  readonly #shortage: (needed: Needed) => Reason
  readonly #balances = new Map<string, (readonly GpuBalance[])[]>()
  readonly #taken = new Map<readonly GpuBalance[], GpuBalance[]>()

  private constructor(ledgers: readonly Ledger[], shortage: (needed: Needed) => Reason) {
    this.#ledgers = ledgers
    this.#shortage = shortage
  }

  /** @param variants Their replicas that are not on a node yet count too. */
  static of({ pools, placed }: Inventory, variants: readonly Variant[]): GpuBudget {
    const balances = pools.map((pool) => ({ ...pool, free: Math.max(0, pool.gpus - pool.held) }))
    const ledger: Ledger = (hardware) => {
      const { resource, claimsDevices } = hardware
      if (balances.length === 0 || (claimsDevices && !resource)) return undefined
      const ofResource = balances.filter((pool) =>
        resource ? pool.resource === resource : pool.resource.endsWith('/gpu'),
      )
      const found = poolsFor(ofResource, hardware)
      // A replica that requests no GPU counts as using one only if it names a GPU product that the nodes have.
      return resource || (hardware.products && found.length > 0) ? found : undefined
    }
    return new GpuBudget([ledger], because.ShortOfGpus).#charged(variants, placed)
  }

  /** Every quota must allow a replica. Only the variants' own replicas count against them. */
  static ofQuotas(quotas: readonly GpuQuota[], variants: readonly Variant[]): GpuBudget {
    const ledgers = quotas.map(({ limitsIn }): Ledger => {
      const opened = new Map<object, (GpuBalance & { products: string[] })[]>()
      return (hardware) => {
        const limits = limitsIn(hardware.namespace)
        if (!limits) return undefined
        const balances = opened.get(limits) ?? [...limits].map(([product, free]) => ({ products: [product], free }))
        opened.set(limits, balances)
        return quotasFor(balances, hardware)
      }
    })
    return new GpuBudget(ledgers, because.GpuQuotaReached).#charged(variants, new Map())
  }

  /** Whether the replica's kind of GPU is one that the budget knows and limits. */
  hasPoolFor(hardware: Hardware): boolean {
    return this.#balancesOf(hardware).some((balances) => balances.length > 0)
  }

  /** How many more such replicas fit. */
  room(hardware: Hardware): number {
    const fitting = (balances: readonly GpuBalance[]): number =>
      sum(balances, ({ free }) => Math.floor(free / hardware.gpus))
    return Math.min(...this.#balancesOf(hardware).map(fitting))
  }

  /** Takes the GPUs for as many of `wanted` whole replicas as fit, and returns how many that is. */
  take(hardware: Hardware, wanted: number): number {
    const granted = Math.max(0, Math.min(wanted, this.room(hardware)))
    for (const balances of granted > 0 ? this.#balancesOf(hardware) : []) {
      const taken = this.#taken.get(balances) ?? []
      this.#taken.set(balances, taken)
      let left = granted
      for (const balance of balances) {
        const replicas = Math.min(left, Math.floor(balance.free / hardware.gpus))
        balance.free -= replicas * hardware.gpus
        left -= replicas
        if (balances.length > 1) for (let each = 0; each < replicas; each++) taken.push(balance)
      }
    }
    return granted
  }

  /** Undoes the taking of one replica's GPUs. */
  giveBack(hardware: Hardware): void {
    for (const balances of this.#balancesOf(hardware)) {
      const balance = this.#taken.get(balances)?.pop() ?? balances[0]
      if (balance) balance.free += hardware.gpus
    }
  }

  shortageOf({ accelerator, gpus }: Hardware): Reason {
    return this.#shortage({ accelerator, gpus })
  }

  #balancesOf(hardware: Hardware): (readonly GpuBalance[])[] {
    const { namespace, accelerator, products, resource, claimsDevices } = hardware
    const key = JSON.stringify([namespace, accelerator, products, resource, claimsDevices])
    const balances = this.#balances.get(key) ?? this.#ledgers.map((ledger) => ledger(hardware)).filter((each) => !!each)
    this.#balances.set(key, balances)
    return balances
  }

  #charged(variants: readonly Variant[], placed: Inventory['placed']): this {
    const choices = ({ target }: Variant): number => sum(this.#balancesOf(target), ({ length }) => length)
    const distinct = [...new Map(variants.map((variant) => [targetAddress(variant), variant]))]
    // Workloads that fit only one pool go first, so that those with a choice do not take their room.
    for (const [address, { target }] of distinct.sort(([, a], [, b]) => choices(a) - choices(b))) {
      for (const balances of this.#balancesOf(target)) {
        let unplaced = Math.max(0, target.current * target.gpus - (placed.get(address) ?? 0))
        for (const balance of balances) {
          const charge = Math.min(unplaced, balance.free)
          balance.free -= charge
          unplaced -= charge
        }
      }
    }
    return this
  }
}
