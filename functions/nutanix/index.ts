import { functionSet } from 'ebbtide'
import { clusterReconciler } from './cluster/reconciler.ts'
import { machineReconciler } from './machine/reconciler.ts'
import { Links } from './prism/link.ts'
import { failureDomainReporter } from './unsupported.ts'

const links = new Links()

export default functionSet(
  'nutanix',
  { cluster: clusterReconciler(links), machine: machineReconciler(links), 'failure-domain': failureDomainReporter },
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
