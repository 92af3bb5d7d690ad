import type { Context } from 'ebbtide'
import { ConfigMap, Node, Pod, ResourceQuota } from 'ebbtide/kinds'
import { GpuBudget } from '../allocate/gpu-budget.ts'
import { withinModelBudgets } from '../allocate/model-budget.ts'
import { readInventory, readQuotas } from '../cluster/read.ts'
import { suppliesOf } from '../cluster/supply.ts'
import { quotasAmong } from '../config/limiters.ts'
import { thresholdsParser } from '../config/thresholds.ts'
import { type Fleet, variantsOf } from '../declarations/fleet.ts'
import type { Reason } from '../model/reason.ts'
import { UNHINDERED } from '../model/supply.ts'
import { isInShadow, type Variant } from '../model/variant.ts'
import { POLICIES } from '../policies/index.ts'
import type { WakeSettings } from '../settings.ts'
import { chooseToStart, type Group } from './choose.ts'

export const LIMIT_KINDS = [ConfigMap, Node, Pod, ResourceQuota] as const

type Reader = Pick<
  Context<(typeof LIMIT_KINDS)[number], Record<never, never>, WakeSettings>,
  'get' | 'list' | 'collect' | 'listMetadata' | 'settings' | 'log'
>

/** The variant of a group to start, or why none can be. */
export type Chooser = (group: Group) => Variant | Reason | undefined

/** Reads all that may forbid a start: pauses, ResourceQuotas, the quotas in `limiters`, and the nodes' GPUs. */
export async function readChooser(c: Reader, fleet: Fleet, watched: readonly Variant[]): Promise<Chooser> {
  const { systemNamespace: namespace, saturationMapName: name, policy } = c.settings
  const [quotas, thresholds] = await Promise.all([readQuotas(c, watched), c.get(ConfigMap, { namespace, name })])
  const { enableLimiter, limiters } = thresholdsParser(POLICIES, {})(thresholds?.data).base
  const variants = variantsOf(fleet).filter((variant) => !isInShadow(variant))
  const gpuQuotas = enableLimiter ? quotasAmong(limiters) : []
  const capped = gpuQuotas.length > 0 ? GpuBudget.ofQuotas(gpuQuotas, variants) : undefined
  const inventory = policy === 'cheapest' && !capped ? await readInventory(c) : undefined
  const free = inventory && GpuBudget.of(inventory, [])
  const ofWatched = suppliesOf(watched, { quotas, scalers: fleet.scalers ?? [] })
  const budgeted = withinModelBudgets(
    variants.map((declared) => ({ declared, supply: ofWatched.get(declared.id) ?? UNHINDERED })),
  )
  const supplies = new Map(budgeted.map(({ declared, supply }) => [declared.id, supply]))
  const obstacleTo = ({ id, target }: Variant): Reason | undefined => {
    const supply = supplies.get(id)
    return supply?.ceiling === 0 ? supply.obstacle : capped?.room(target) === 0 ? capped.shortageOf(target) : undefined
  }
  return (group) => {
    const allowed = group.filter((variant) => !obstacleTo(variant))
    const chosen = chooseToStart(allowed, free)
    if (chosen) capped?.take(chosen.target, 1)
    const [first] = group
    return chosen ?? (first && (obstacleTo(first) ?? free?.shortageOf(first.target)))
  }
}
