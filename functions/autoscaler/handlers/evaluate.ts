import { type KeyedFunction, schedule } from 'ebbtide'
import { VariantAutoscaling } from '../api/variant-autoscaling.ts'
import { WORKLOAD_KINDS } from '../cluster/workloads.ts'
import { decideCycle } from '../cycle/decide.ts'
import { GATHERED_KINDS, gather } from '../cycle/gather.ts'
import { isScaledToZero } from '../model/variant.ts'
import { actuate } from '../publish/actuate.ts'
import { scalings } from '../publish/announce.ts'
import { publishDecisions } from '../publish/decisions.ts'
import { reportConfigProblems, reportLostLearning } from '../publish/problems.ts'
import { cycleSettings } from '../settings.ts'
import { Decisions } from '../store/in-document.ts'
import { Learned } from '../store/learned.ts'

/** One cycle: gather, decide and publish. It scales only under direct actuation. */
export const evaluate: KeyedFunction = schedule(({ intervalMs }) => intervalMs, {
  reads: GATHERED_KINDS,
  writes: { status: [VariantAutoscaling], scale: WORKLOAD_KINDS },
  settings: cycleSettings,
  state: [Learned, Decisions],
  metrics: [scalings],
  exclusive: true,
  timeout: '60s',
  async run(c) {
    const { fleet, learned, snapshot } = await gather(c)
    const { inventory, variants, config } = snapshot
    if (inventory && c.settings.logsInventory)
      c.log.info({ gpus: Object.fromEntries(inventory.pools) }, 'the GPU inventory')
    if (variants.some(isScaledToZero)) c.enqueue('wake')
    const { outcomes, memory } = decideCycle(snapshot)
    // Before the statuses, of which a large fleet's first cycle may have more than it has time for.
    await learned.save(memory)
    // One status that cannot be stored must not keep the others from taking effect.
    const published = publishDecisions(c, fleet, outcomes).finally(() => actuate(c, fleet, outcomes))
    await Promise.all([published, reportConfigProblems(c, config), reportLostLearning(c, learned, fleet)])
  },
})
