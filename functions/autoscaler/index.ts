import { functionSet } from 'ebbtide'
import { annotated } from './handlers/annotated.ts'
import { evaluate } from './handlers/evaluate.ts'
import { monitor } from './handlers/monitor.ts'
import { variant } from './handlers/variant.ts'
import { wake } from './handlers/wake.ts'
import { DEFAULT_NAMESPACE } from './settings.ts'

export default functionSet(
  'autoscaler',
  { variant, annotated, evaluate, wake, monitor },
  {
    defaults: {
      // Or a command run from outside the cluster would look for the learned state in its context's namespace.
      POD_NAMESPACE: DEFAULT_NAMESPACE,
      // The Workload Variant Autoscaler's Lease, so that the two never lead at once while one replaces the other.
      LEADER_ELECTION_ID: '72dd1cf1.llm-d.ai',
      LEADER_ELECTION_LEASE_DURATION: '60s',
      LEADER_ELECTION_RENEW_DEADLINE: '50s',
      LEADER_ELECTION_RETRY_PERIOD: '10s',
    },
  },
)
