import { type Inventory, shortName } from '../cluster/inventory.ts'
import { type Reason, reasons } from '../model/reason.ts'
import { targetAddress, UNRESOLVED, type Variant } from '../model/variant.ts'

const because = reasons({
  ShortOfGpus: ({ accelerator, gpus }: Hardware) =>
    `Short of GPUs: another replica needs ${gpus} of type ${accelerator}`,
})

/** What one replica needs. */
export interface Hardware {
  readonly accelerator: string
  readonly gpus: number
}

/** The GPUs that are still free in each pool. Replicas that go away free nothing until they are gone. */
export class GpuBudget {
  readonly #free: Map<string, number>

  constructor(free: Iterable<readonly [pool: string, gpus: number]>) {
    this.#free = new Map(free)
  }

  /**
   * @param counted Variants whose replicas are charged by their number, so that those not yet on a node count too.
   * Every other pod is charged where it runs.
   */
  static of({ pools, held }: Inventory, counted: readonly Variant[]): GpuBudget {
    const budget = new GpuBudget(pools)
    const poolOf = new Map(counted.map((variant) => [targetAddress(variant), budget.poolOf(variant.target)]))
    for (const { target } of counted) budget.#charge(budget.poolOf(target), target.current * target.gpus)
    for (const { pool, gpus, workload = '' } of held) if (poolOf.get(workload) !== pool) budget.#charge(pool, gpus)
    return budget
  }

  get hasAny(): boolean {
    return [...this.#free.values()].some((gpus) => gpus > 0)
  }

  poolOf({ accelerator }: Pick<Hardware, 'accelerator'>): string | undefined {
    const named = [accelerator, shortName(accelerator)].find((pool) => this.#free.has(pool))
    return named ?? (accelerator === UNRESOLVED && this.#free.size === 1 ? [...this.#free.keys()][0] : undefined)
  }

  /** How many more such replicas fit. */
  room(hardware: Hardware): number {
    const pool = this.poolOf(hardware)
    return pool === undefined ? 0 : Math.floor((this.#free.get(pool) ?? 0) / hardware.gpus)
  }

  /** Takes the GPUs for as many of `wanted` whole replicas as fit, and returns how many that is. */
  take(hardware: Hardware, wanted: number): number {
    const granted = Math.max(0, Math.min(wanted, this.room(hardware)))
    this.#charge(this.poolOf(hardware), granted * hardware.gpus)
    return granted
  }

  /** Undoes the taking of one replica's GPUs. */
  giveBack(hardware: Hardware): void {
    this.#charge(this.poolOf(hardware), -hardware.gpus)
  }

  #charge(pool: string | undefined, gpus: number): void {
    if (pool !== undefined) this.#free.set(pool, Math.max(0, (this.#free.get(pool) ?? 0) - gpus))
  }
}

export function shortOfGpus({ accelerator, gpus }: Hardware): Reason {
  return because.ShortOfGpus({ accelerator, gpus })
}
