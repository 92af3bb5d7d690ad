import { duration, formatDuration, positiveDuration } from 'ebbtide'
import { fields } from '../../config/entries.ts'
import type { Thresholds } from '../../config/thresholds.ts'
import { type PolicySettings, settingsInThresholds, shown } from '../policy.ts'

interface Fields {
  /** The share of a replica's greatest throughput to plan for. */
  readonly targetUtilization: number
  /** Demand must stay low for this many milliseconds before replicas go. */
  readonly scaleDownDelay: number
  /** Milliseconds until a new replica is ready, assumed until one has been timed. */
  readonly startupTime: number
  /** With it there is an objective, which takes the place of `targetUtilization`. In milliseconds, as is the next. */
  readonly timeToFirstToken: number
  readonly timeBetweenTokens: number
  /** The share of requests that are to meet the objective. */
  readonly attainment: number
}

export type ForecastSettings = Fields & Thresholds

export const forecastSettings: PolicySettings<ForecastSettings> = settingsInThresholds<Fields>({
  fields: {
    targetUtilization: fields.number,
    scaleDownDelay: fields.of(duration),
    startupTime: fields.of(positiveDuration),
    timeToFirstToken: fields.of(positiveDuration),
    timeBetweenTokens: fields.of(positiveDuration),
    attainment: fields.number,
  },
  goals: ['timeToFirstToken', 'timeBetweenTokens', 'attainment'],
  defaults: ({ actsDirectly }) => ({
    targetUtilization: 0.9,
    // An HPA adds a window of minutes to this delay.
    scaleDownDelay: actsDirectly ? 240_000 : 30_000,
    startupTime: 120_000,
    timeToFirstToken: 0,
    timeBetweenTokens: 0,
    attainment: 0.95,
  }),
  rules: ({ targetUtilization, scaleDownDelay, timeToFirstToken, timeBetweenTokens, attainment }) => [
    [attainment > 0 && attainment < 1, 'attainment must be a share above 0 and below 1, such as 0.95'],
    [timeToFirstToken > 0 || timeBetweenTokens === 0, 'timeBetweenTokens needs timeToFirstToken'],
    [targetUtilization > 0 && targetUtilization <= 1, 'targetUtilization must be above 0 and at most 1'],
    [scaleDownDelay >= 0 && scaleDownDelay <= 3_600_000, 'scaleDownDelay must be from 0s to 1h'],
  ],
  show: ({ policy, targetUtilization, scaleDownDelay, startupTime, timeToFirstToken, timeBetweenTokens, attainment }) =>
    shown({
      policy,
      ...(timeToFirstToken
        ? { timeToFirstToken: formatDuration(timeToFirstToken), attainment }
        : { targetUtilization }),
      ...(timeBetweenTokens && { timeBetweenTokens: formatDuration(timeBetweenTokens) }),
      scaleDownDelay: formatDuration(scaleDownDelay),
      startupTime: formatDuration(startupTime),
    }),
})
