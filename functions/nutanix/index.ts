import { functionSet } from 'ebbtide'
import { failureDomainReporter } from './api/unsupported.ts'
import { Connections } from './clients/prism/connection.ts'
import { clusterReconciler } from './cluster/index.ts'
import { machineReconciler } from './machine/index.ts'

const connections = new Connections()

export default functionSet(
  'nutanix',
  {
    cluster: clusterReconciler(connections),
    machine: machineReconciler(connections),
    'failure-domain': failureDomainReporter,
  },
  {
    showsFlagsOf: ['zap', 'cluster-api'],
    // The defaults of CAPX, the Go provider.
    defaults: {
      LEADER_ELECTION_ID: 'f265110d.cluster.x-k8s.io',
      MAX_CONCURRENT_RECONCILES: '10',
      METRICS_BIND_ADDRESS: ':8443',
      RATE_LIMITER_BASE_DELAY: '500ms',
      RATE_LIMITER_MAX_DELAY: '15m',
    },
  },
)
