import { functionSet } from 'ebbtide'
import { Connections } from './clients/prism/connection.ts'
import { clusterReconciler } from './cluster/index.ts'
import { failureDomainReconciler } from './failure-domain.ts'
import { machineReconciler } from './machine/index.ts'
import { machineTemplateReconciler } from './machine-template.ts'
import { defaultImage } from './webhooks/default-image.ts'

const connections = new Connections()

/** To controller-runtime, 0 is the default port and -1 turns the listener off. */
function webhookAddress(port: string): string {
  return port === '-1' ? '0' : `:${port === '0' ? 9443 : port}`
}

export default functionSet(
  'nutanix',
  {
    cluster: clusterReconciler(connections),
    machine: machineReconciler(connections),
    'failure-domain': failureDomainReconciler,
    'machine-template': machineTemplateReconciler,
    'default-image': defaultImage,
  },
  {
    showsFlagsOf: ['zap', 'cluster-api'],
    // The flags and the defaults of CAPX, the Go provider.
    aliases: {
      'health-addr': { of: 'HEALTH_PROBE_BIND_ADDRESS' },
      'webhook-port': { of: 'WEBHOOK_BIND_ADDRESS', convert: webhookAddress },
      'webhook-cert-dir': { of: 'WEBHOOK_CERT_PATH' },
    },
    defaults: {
      LEADER_ELECTION_ID: 'f265110d.cluster.x-k8s.io',
      MAX_CONCURRENT_RECONCILES: '10',
      METRICS_BIND_ADDRESS: ':8443',
      RATE_LIMITER_BASE_DELAY: '500ms',
      RATE_LIMITER_MAX_DELAY: '15m',
    },
  },
)
