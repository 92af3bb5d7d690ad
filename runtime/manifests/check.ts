import { membersOf } from '../api/function-set.ts'
import { UsageError } from '../util/errors.ts'
import { type Plan, PORTS } from './plan.ts'

/** Below this the process has too little room to start. */
export const SMALLEST_MEMORY_LIMIT_MIB = 128
/** Node's code and buffers take about this much, and V8's young space and collector a share of the rest. */
export const HEAP = { reservedMib: 64, percent: 80 } as const

/** Choices that contradict each other or the set. They are apart so that a chart tests each on its own. */
export const CHECKS: readonly ((plan: Plan) => string | false | undefined)[] = [
  (plan) =>
    plan.trigger === 'pingsource' &&
    plan.mode === 'deployment' &&
    'the mode deployment needs no Knative, but the trigger pingsource does: use the trigger bridge or cronjob',
  (plan) =>
    plan.trigger !== 'bridge' &&
    plan.ticks.length === 0 &&
    `the trigger ${plan.trigger} has nothing to trigger: ${plan.set.name} has no schedule`,
  (plan) =>
    plan.allowsAnyone && plan.senders.all.length > 0 && 'ALLOW_UNAUTHENTICATED contradicts ALLOW_SENDERS: give one',
  (plan) =>
    plan.broker &&
    plan.set.handlers.size === 0 &&
    `the Broker has nothing to deliver to: ${plan.set.name} has no onEvent function`,
  (plan) =>
    Boolean(plan.broker) !== Boolean(plan.deadLetterSink) &&
    'give a Broker and a dead-letter sink together: without the second, an event that fails is lost',
  (plan) =>
    plan.eventSink &&
    !membersOf(plan.set).some((declared) => 'emits' in declared && declared.emits?.length) &&
    `the event sink has nothing to receive: no function of ${plan.set.name} emits events`,
]

export const TAKEN_PORTS: readonly number[] = [PORTS.health, PORTS.events, PORTS.metrics]

export function refuse(problem: string | false | undefined): void {
  if (problem) throw new UsageError(problem)
}
