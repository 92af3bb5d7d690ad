import { type KeyedFunction, schedule } from 'ebbtide'
import { Decided } from '../api/decided.ts'
import { NO_GPU_POOLS } from '../cluster/inventory.ts'
import { decideCycle } from '../cycle/decide.ts'
import { GATHERED_KINDS, gather } from '../cycle/gather.ts'
import { gpuPoolsIn } from '../cycle/gpu-pools.ts'
import { SOURCES } from '../declarations/index.ts'
import { actuate } from '../publish/actuate.ts'
import { scalings } from '../publish/announce.ts'
import { publishDecisions } from '../publish/decisions.ts'
import { LOAD_METRICS, reportGpus, reportLoad } from '../publish/load-gauges.ts'
import { CYCLE_GAUGES, reportMeasured } from '../publish/model-gauges.ts'
import { FAILURE_METRICS, reportConfigProblems, reportFailures, reportLostLearning } from '../publish/problems.ts'
import { resultsOf } from '../publish/results.ts'
import { canStart } from '../scale-from-zero/choose.ts'
import { liftShields, shieldedIn } from '../scale-from-zero/keda.ts'
import { START_WRITES, startDecided } from '../scale-from-zero/scale.ts'
import { cycleSettings } from '../settings.ts'
import { History } from '../store/history.ts'
import { Decisions, forgetDecisions } from '../store/in-document.ts'
import { Learned } from '../store/learned.ts'

const CRON_STARTING_DEADLINE = '1h'

/** One cycle: gather, decide and publish. It scales only from zero, and under direct actuation. */
export const evaluate: KeyedFunction = schedule(({ interval }) => interval, {
  timeZone: ({ timeZone }) => timeZone,
  // A period's latest tick is never more than one period old, so by default it is always made up.
  startingDeadline: ({ startingDeadlineMs, interval }) =>
    startingDeadlineMs ?? (typeof interval === 'number' ? interval : CRON_STARTING_DEADLINE),
  resumeOn: SOURCES.flatMap(({ kinds, select }) => kinds.map((kind) => ({ kind, select }))),
  reads: GATHERED_KINDS,
  writes: START_WRITES,
  settings: cycleSettings,
  state: [Learned, Decisions, History],
  metrics: [scalings, ...FAILURE_METRICS, ...LOAD_METRICS, ...CYCLE_GAUGES],
  emits: [Decided],
  exclusive: true,
  timeout: '60s',
  async run(c) {
    const { fleet, learned, snapshot } = await gather(c)
    const { inventory, variants, config } = snapshot
    if (inventory && c.settings.logsInventory) c.log.info({ pools: inventory.pools }, 'the GPU inventory')
    if (inventory?.pools.length === 0 && config.limitsGpus) c.log.warn({}, NO_GPU_POOLS)
    if (variants.some(canStart)) c.enqueue('wake')
    const { models, outcomes, memory } = decideCycle(snapshot)
    const results = resultsOf(fleet, outcomes, snapshot.supplies)
    reportLoad(c, models, outcomes)
    reportGpus(c, gpuPoolsIn(memory)?.pools)
    reportMeasured(c, results)
    // Saved before the statuses, as a large fleet's first cycle may time out while it writes those.
    const isLearnedTidy = await learned.save(memory)
    const publish = async (): Promise<void> => {
      const unstored = await publishDecisions(c, results, fleet.isComplete)
      const unapplied = await Promise.all([actuate(c, fleet, outcomes), startDecided(c, fleet, outcomes)])
      await reportFailures(c, [...unstored, ...unapplied.flat()])
    }
    await Promise.all([
      publish(),
      liftShields(c, fleet),
      reportConfigProblems(c, config),
      reportLostLearning(c, learned, fleet),
    ])
    // Whatever is left to tidy would stay until the next declaration.
    if (!fleet.hasNoDeclaration || !isLearnedTidy || shieldedIn(fleet).length > 0) return c.done()
    await forgetDecisions(c)
    return c.idle()
  },
})
