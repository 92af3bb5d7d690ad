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

interface Account {
  free: number
}

/** The balances that a replica may take its GPUs from, or `undefined` if this ledger does not limit it. */
type Ledger = (hardware: Hardware) => readonly Account[] | undefined

/** The GPUs that are still free. Replicas that go away free nothing until they are gone. */
export class GpuBudget {
  readonly #ledgers: readonly Ledger[]
  readonly #shortage: (needed: Needed) => Reason
  readonly #accounts = new Map<string, (readonly Account[])[]>()
  readonly #taken = new Map<readonly Account[], Account[]>()

  private constructor(ledgers: readonly Ledger[], shortage: (needed: Needed) => Reason) {
    this.#ledgers = ledgers
    this.#shortage = shortage
  }

  /** @param variants Their replicas that are not on a node yet count too. */
  static of({ pools, placed }: Inventory, variants: readonly Variant[]): GpuBudget {
    const accounts = pools.map((pool) => ({ ...pool, free: Math.max(0, pool.gpus - pool.held) }))
    const ledger: Ledger = (hardware) => {
      const { resource, claimsDevices } = hardware
      if (accounts.length === 0 || (claimsDevices && !resource)) return undefined
      const ofResource = accounts.filter((pool) =>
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
      const opened = new Map<object, (Account & { products: string[] })[]>()
      return (hardware) => {
        const limits = limitsIn(hardware.namespace)
        if (!limits) return undefined
        const accounts = opened.get(limits) ?? [...limits].map(([product, free]) => ({ products: [product], free }))
        opened.set(limits, accounts)
        return quotasFor(accounts, hardware)
      }
    })
    return new GpuBudget(ledgers, because.GpuQuotaReached).#charged(variants, new Map())
  }

  /** Whether the replica's kind of GPU is one that the budget knows and limits. */
  hasPoolFor(hardware: Hardware): boolean {
    return this.#accountsOf(hardware).some((accounts) => accounts.length > 0)
  }

  /** How many more such replicas fit. */
  room(hardware: Hardware): number {
    const fitting = (accounts: readonly Account[]): number =>
      sum(accounts, ({ free }) => Math.floor(free / hardware.gpus))
    return Math.min(...this.#accountsOf(hardware).map(fitting))
  }

  /** Takes the GPUs for as many of `wanted` whole replicas as fit, and returns how many that is. */
  take(hardware: Hardware, wanted: number): number {
    const granted = Math.max(0, Math.min(wanted, this.room(hardware)))
    for (const accounts of granted > 0 ? this.#accountsOf(hardware) : []) {
      const taken = this.#taken.get(accounts) ?? []
      this.#taken.set(accounts, taken)
      let left = granted
      for (const account of accounts) {
        const replicas = Math.min(left, Math.floor(account.free / hardware.gpus))
        account.free -= replicas * hardware.gpus
        left -= replicas
        if (accounts.length > 1) for (let each = 0; each < replicas; each++) taken.push(account)
      }
    }
    return granted
  }

  /** Undoes the taking of one replica's GPUs. */
  giveBack(hardware: Hardware): void {
    for (const accounts of this.#accountsOf(hardware)) {
      const account = this.#taken.get(accounts)?.pop() ?? accounts[0]
      if (account) account.free += hardware.gpus
    }
  }

  shortageOf({ accelerator, gpus }: Hardware): Reason {
    return this.#shortage({ accelerator, gpus })
  }

  #accountsOf(hardware: Hardware): (readonly Account[])[] {
    const { namespace, accelerator, products, resource, claimsDevices } = hardware
    const key = JSON.stringify([namespace, accelerator, products, resource, claimsDevices])
    const accounts = this.#accounts.get(key) ?? this.#ledgers.map((ledger) => ledger(hardware)).filter((each) => !!each)
    this.#accounts.set(key, accounts)
    return accounts
  }

  #charged(variants: readonly Variant[], placed: Inventory['placed']): this {
    const choices = ({ target }: Variant): number => sum(this.#accountsOf(target), ({ length }) => length)
    const distinct = [...new Map(variants.map((variant) => [targetAddress(variant), variant]))]
    // Workloads that fit only one pool go first, so that those with a choice do not take their room.
    for (const [address, { target }] of distinct.sort(([, a], [, b]) => choices(a) - choices(b))) {
      for (const accounts of this.#accountsOf(target)) {
        let unplaced = Math.max(0, target.current * target.gpus - (placed.get(address) ?? 0))
        for (const account of accounts) {
          const charge = Math.min(unplaced, account.free)
          account.free -= charge
          unplaced -= charge
        }
      }
    }
    return this
  }
}
