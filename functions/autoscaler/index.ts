import { functionSet, type KeyedFunction } from 'ebbtide'
import { Pod } from 'ebbtide/kinds'
import { alerts } from './handlers/alerts.ts'
import { annotated } from './handlers/annotated.ts'
import { evaluate } from './handlers/evaluate.ts'
import { model } from './handlers/model.ts'
import { monitor } from './handlers/monitor.ts'
import { variant } from './handlers/variant.ts'
import { wake } from './handlers/wake.ts'
import { DEFAULT_NAMESPACE, type ListedKind, scopeSettings } from './settings.ts'

/** Adds the watches and RBAC for further kinds of workload to a function. */
function alsoScaling(declared: KeyedFunction, kinds: readonly ListedKind[]): KeyedFunction {
  const { reads = [], writes } = declared
  const pods = reads.some(({ id }) => id === Pod.id) ? [] : [Pod.wakes('never')]
  return {
    ...declared,
    reads: [...reads, ...pods, ...kinds.map((kind) => (declared === wake ? kind.wakes('never') : kind))],
    writes: { ...writes, scale: [...(writes?.scale ?? []), ...kinds] },
  }
}

export default functionSet(
  'autoscaler',
  { model, variant, annotated, evaluate, wake, monitor, alerts },
  {
    selection: {
      settings: scopeSettings,
      choose({ listedKinds }) {
        const changed = Object.entries(listedKinds.length > 0 ? { model, variant, annotated, evaluate, wake } : {})
        return Object.fromEntries(changed.map(([name, declared]) => [name, alsoScaling(declared, listedKinds)]))
      },
    },
    monitoring: { alerts: 'monitoring/autoscaler-alerts.yaml', dashboard: 'monitoring/autoscaler-dashboard.json' },
    showsFlagsOf: ['zap'],
    defaults: {
      // Otherwise a command run from outside the cluster would look for the learned state in its kubeconfig context's
      // namespace.
      POD_NAMESPACE: DEFAULT_NAMESPACE,
      // The Workload Variant Autoscaler's Lease, so that the two never lead at once while one replaces the other.
      LEADER_ELECTION_ID: '72dd1cf1.llm-d.ai',
      LEADER_ELECTION_LEASE_DURATION: '60s',
      LEADER_ELECTION_RENEW_DEADLINE: '50s',
      LEADER_ELECTION_RETRY_PERIOD: '10s',
    },
  },
)
