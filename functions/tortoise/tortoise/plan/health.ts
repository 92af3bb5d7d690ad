import type { Hpa } from '../../api/kinds.ts'
import { modeOf } from '../../api/tortoise.ts'
import { milli } from './amounts.ts'
import { type Facts, type State, timeOf } from './state.ts'

const METRIC_FAILURES = ['FailedGetResourceMetric', 'FailedGetContainerResourceMetric']

/** Whether the HPA's controller has said anything about it yet. */
export function hasReported({ status }: Hpa): boolean {
  return Boolean(status?.conditions?.length && status.currentMetrics?.length)
}

/** An HPA without metrics cannot scale up, so that counts as an emergency. */
export function checkHealth(state: State, facts: Facts, hpa: Hpa): State {
  const isWatched = modeOf(facts.spec) === 'Auto' && state.phase === 'Working'
  return isWatched && !isHealthy(hpa, facts) ? { ...state, phase: 'Emergency' } : state
}

function isHealthy({ status }: Hpa, { config, now }: Facts): boolean {
  const failure = status?.conditions?.find(
    ({ type, status, reason = '' }) =>
      type === 'ScalingActive' && status === 'False' && METRIC_FAILURES.includes(reason),
  )
  if (failure) return now - timeOf(failure.lastTransitionTime) < config.EmergencyModeGracePeriod
  return (status?.currentMetrics ?? []).some(({ containerResource, external }) => {
    const { value, averageValue, averageUtilization } = (containerResource ?? external)?.current ?? {}
    return [value, averageValue, averageUtilization].some((reading) => milli(reading) !== 0)
  })
}
