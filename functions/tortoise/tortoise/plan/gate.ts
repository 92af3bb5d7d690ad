import { canEnterEmergency, wantsEmergency } from './phase.ts'
import { conditionOf, type Facts, type State, timeOf } from './state.ts'

/**
 * How long until the next pass is due, or 0. A pass that changed something is followed by none for an interval, however
 * often the function is triggered, because each lowers the HPA's minimum by a step after an emergency.
 */
export function timeUntilDue(state: State, { spec, config, now }: Omit<Facts, 'isApplying'>): number {
  const interval = config.TortoiseUpdateInterval
  const last = timeOf(conditionOf(state, 'EffectiveModeOverridden')?.lastUpdateTime)
  const wasClockSetBack = last > now + interval
  const hasSucceeded = conditionOf(state, 'FailedToReconcile')?.status === 'False'
  const isUrgent = wantsEmergency(state, spec) && canEnterEmergency(state)
  return wasClockSetBack || !hasSucceeded || isUrgent ? 0 : Math.max(0, last + interval - now)
}
