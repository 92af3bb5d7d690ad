import { functionSet } from 'ebbtide'
import { evaluate } from './evaluate.ts'
import { variant } from './variant.ts'

export default functionSet(
  'autoscaler',
  { variant, evaluate },
  {
    // The Workload Variant Autoscaler's Lease, so that the two never lead at once while one replaces the other.
    defaults: {
      LEADER_ELECTION_ID: '72dd1cf1.llm-d.ai',
      LEADER_ELECTION_LEASE_DURATION: '60s',
      LEADER_ELECTION_RENEW_DEADLINE: '50s',
      LEADER_ELECTION_RETRY_PERIOD: '10s',
    },
  },
)
