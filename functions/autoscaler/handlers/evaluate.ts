import { type Context, type KeyedFunction, schedule } from 'ebbtide'
import { VariantAutoscaling } from '../api/variant-autoscaling.ts'
import type { Config } from '../config/config.ts'
import { decideCycle } from '../decide/cycle.ts'
import { Decisions } from '../facts/decisions.ts'
import type { Fleet } from '../facts/fleet.ts'
import { isParked, WORKLOAD_KINDS } from '../facts/target.ts'
import { actuate } from '../publish/actuate.ts'
import { scalings } from '../publish/announce.ts'
import { publishVerdicts } from '../publish/verdicts.ts'
import { cycleSettings } from '../settings.ts'
import { SNAPSHOT_KINDS, takeSnapshot } from '../snapshot.ts'
import { Learned, type Recalled } from '../store/learned.ts'

type Reporter = Pick<Context, 'log' | 'event'>

const MAX_CONFIG_EVENTS = 50

/** One cycle: read the whole fleet, decide, and store what changed. It scales only under direct actuation. */
export const evaluate: KeyedFunction = schedule(({ intervalMs }) => intervalMs, {
  reads: SNAPSHOT_KINDS,
  writes: { status: [VariantAutoscaling], scale: WORKLOAD_KINDS },
  settings: cycleSettings,
  state: [Learned, Decisions],
  metrics: [scalings],
  exclusive: true,
  timeout: '60s',
  async run(c) {
    const { fleet, recalled, snapshot } = await takeSnapshot(c)
    const { inventory, variants, config } = snapshot
    if (inventory && c.settings.logsInventory)
      c.log.info({ gpus: Object.fromEntries(inventory.pools) }, 'the GPU inventory')
    if (variants.some(({ target }) => isParked(target))) c.enqueue('wake')
    const { verdicts, memory } = decideCycle(snapshot)
    // Before the statuses, of which a large fleet's first cycle may have more than it has time for.
    await recalled.save(memory)
    // One status that cannot be stored must not keep the others from taking effect.
    const published = publishVerdicts(c, fleet, verdicts).finally(() => actuate(c, fleet, verdicts))
    await Promise.all([published, reportProblems(c, config), reportLoss(c, recalled, fleet)])
  },
})

async function reportProblems(c: Reporter, { problems }: Config): Promise<void> {
  for (const [index, { configMap, key, message }] of problems.entries()) {
    const where = `${configMap.metadata.namespace}/${configMap.metadata.name}, key ${key}`
    c.log.warn({ where }, message)
    if (index < MAX_CONFIG_EVENTS)
      await c.event(configMap, { type: 'Warning', reason: 'InvalidConfiguration', message: `${where}: ${message}` })
  }
}

/** One Event, on the first variant that has been decided before, as the state may have no object left to carry it. */
async function reportLoss(c: Reporter, { damage, isNew }: Recalled, { members }: Fleet): Promise<void> {
  const witness = members.find(({ variant }) => variant?.isMeasured)?.declaration.object
  const cause = damage ?? (isNew && witness ? 'none is stored' : undefined)
  if (cause === undefined) return
  const message = `Learned state is lost (${cause}). Decisions go on, and what it held is learned again`
  c.log.warn({}, message)
  if (witness) await c.event(witness, { type: 'Warning', reason: 'LearnedStateLost', message })
}
