import { type Context, counter, gauge, messageOf } from 'ebbtide'
import type { Config } from '../config/config.ts'
import type { Fleet } from '../declarations/fleet.ts'
import type { Failure } from '../store/decision-store.ts'
import type { LearnedState } from '../store/learned.ts'

type Reporter = Pick<Context, 'log' | 'event'>

const MAX_EVENTS = 50

const failedWrites = counter('wva_failed_writes_total', 'Decisions that could not be stored or applied', [])
/** Unlike the counter's rate, it holds from one cycle to the next, however far apart they are. */
const unwritten = gauge('wva_unwritten_decisions', 'Decisions that the last cycle could not store or apply', [])

export const FAILURE_METRICS = [failedWrites, unwritten]

/**
 * Reports failed writes without failing the cycle: a retry would cost every tenant, and the next cycle writes again
 * anyway.
 */
export async function reportFailures(
  c: Reporter & Pick<Context, 'count' | 'gauge'>,
  failures: readonly Failure[],
): Promise<void> {
  c.count(failedWrites, {}, failures.length)
  c.gauge(unwritten, {}, failures.length)
  for (const [index, { declaration, error }] of failures.entries()) {
    const message = `The decision could not be stored or applied: ${messageOf(error)}`
    c.log.error({ variant: declaration?.id }, message)
    if (declaration && index < MAX_EVENTS)
      await c.event(declaration.object, { type: 'Warning', reason: 'WriteFailed', message })
  }
}

export async function reportConfigProblems(c: Reporter, { problems }: Config): Promise<void> {
  for (const [index, { configMap, key, message }] of problems.entries()) {
    const where = `${configMap.metadata.namespace}/${configMap.metadata.name}, key ${key}`
    c.log.warn({ where }, message)
    if (index < MAX_EVENTS)
      await c.event(configMap, { type: 'Warning', reason: 'InvalidConfiguration', message: `${where}: ${message}` })
  }
}

/** Reports that the learned state was lost. The Event goes on a variant, as the state's ConfigMap may be gone. */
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
