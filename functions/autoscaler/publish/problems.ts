import type { Context } from 'ebbtide'
import type { Config } from '../config/config.ts'
import type { Fleet } from '../declarations/fleet.ts'
import type { LearnedState } from '../store/learned.ts'

type Reporter = Pick<Context, 'log' | 'event'>

const MAX_CONFIG_EVENTS = 50

export async function reportConfigProblems(c: Reporter, { problems }: Config): Promise<void> {
  for (const [index, { configMap, key, message }] of problems.entries()) {
    const where = `${configMap.metadata.namespace}/${configMap.metadata.name}, key ${key}`
    c.log.warn({ where }, message)
    if (index < MAX_CONFIG_EVENTS)
      await c.event(configMap, { type: 'Warning', reason: 'InvalidConfiguration', message: `${where}: ${message}` })
  }
}

/** One Event, on the first variant that has been decided before, as the state may have no object left to carry it. */
export async function reportLostLearning(
  c: Reporter,
  { damage, isNew }: LearnedState,
  { members }: Fleet,
): Promise<void> {
  const witness = members.find(({ variant }) => variant?.isMeasured)?.declaration.object
  const cause = damage ?? (isNew && witness ? 'none is stored' : undefined)
  if (cause === undefined) return
  const message = `Learned state is lost (${cause}). Decisions go on, and what it held is learned again`
  c.log.warn({}, message)
  if (witness) await c.event(witness, { type: 'Warning', reason: 'LearnedStateLost', message })
}
