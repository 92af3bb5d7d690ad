import { NO_GPU_POOLS } from '../../cluster/inventory.ts'
import { pausesOn } from '../../cluster/pauses.ts'
import { driversAmong } from '../../cluster/scalers.ts'
import type { Snapshot } from '../../cycle/snapshot.ts'
import type { Fleet } from '../../declarations/fleet.ts'
import type { Outcomes } from '../../model/decision.ts'
import { isInCharge } from '../../model/variant.ts'
import type { Finding } from './finding.ts'

/** What keeps models from the replicas that they need, now or when they next need some. */
export function checkCapacity(
  { scalers = [] }: Fleet,
  { variants, config, inventory }: Snapshot,
  outcomes: Outcomes,
): Finding[] {
  const driversOf = driversAmong(scalers)
  const finding = (subject: string, problem: string | undefined, fix: string): Finding[] =>
    problem === undefined ? [] : [{ check: 'capacity', subject, problem, fix }]
  const hasNoPools = config.limitsGpus && config.gpuQuotas.length === 0 && inventory?.pools.length === 0
  const priorities = new Set(variants.flatMap(({ model }) => model?.settings.priority ?? []))
  return [
    ...finding(
      'GPUs',
      hasNoPools ? NO_GPU_POOLS : undefined,
      "Check WVA_NODE_SELECTOR, and the nodes' allocatable GPUs",
    ),
    ...finding(
      'priorities',
      priorities.size > 1 && !config.limitsGpus ? 'they differ, and do nothing while GPUs are not limited' : undefined,
      'Set LIMIT_TO_FREE_GPUS=true, or leave priority out',
    ),
    ...variants.filter(isInCharge).flatMap((variant) => {
      const { id } = variant
      const { shortage, limit, noWayBack, outOfReach } = outcomes.get(id) ?? {}
      const pauses = driversOf(variant).flatMap((driver) =>
        pausesOn(driver).map(({ annotation }) => `${driver.kind} ${driver.metadata.name} is paused by ${annotation}`),
      )
      const unnamed = limit && !shortage && !pauses.includes(limit.describe()) ? limit : undefined
      return [
        ...finding(id, shortage?.describe(), 'Remove what holds it back, or add a variant on other GPUs'),
        ...finding(id, unnamed?.describe(), 'Remove this obstacle. Until then, other variants take what it cannot'),
        ...finding(id, outOfReach?.describe(), 'Allow more time or a lower attainment, or use faster GPUs'),
        ...pauses.flatMap((pause) => finding(id, pause, 'Remove the annotation when the pause is over')),
        ...finding(
          id,
          noWayBack?.describe(),
          'Put it behind an endpoint picker with flow control, or set minReplicas to 1',
        ),
      ]
    }),
  ]
}
