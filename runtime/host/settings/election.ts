import { settings } from '../../api/settings.ts'
import { positiveDuration } from '../../util/duration.ts'
import { text } from '../../util/text-schemas.ts'
import { refuseFirst } from './refuse.ts'

export const electionSettings = settings(
  {
    enabled: { name: 'LEADER_ELECT', schema: text.boolean, default: 'false', help: 'run as one of several replicas' },
    leaseName: {
      name: 'LEADER_ELECTION_ID',
      schema: text.optional,
      help: 'the name of the Lease; by default SET-bridge',
    },
    leaseDurationMs: {
      name: 'LEADER_ELECTION_LEASE_DURATION',
      schema: positiveDuration,
      default: '15s',
      help: 'how long a standby waits for a silent leader',
    },
    renewDeadlineMs: {
      name: 'LEADER_ELECTION_RENEW_DEADLINE',
      schema: positiveDuration,
      default: '10s',
      help: 'how long a leader goes on without renewing',
    },
    retryPeriodMs: {
      name: 'LEADER_ELECTION_RETRY_PERIOD',
      schema: positiveDuration,
      default: '2s',
      help: 'the time between tries',
    },
  },
  ({ leaseDurationMs, renewDeadlineMs, retryPeriodMs }) =>
    refuseFirst([
      [
        renewDeadlineMs >= leaseDurationMs,
        '--leader-election-renew-deadline must be below --leader-election-lease-duration',
      ],
      [
        retryPeriodMs >= renewDeadlineMs,
        '--leader-election-retry-period must be below --leader-election-renew-deadline',
      ],
    ]),
)
