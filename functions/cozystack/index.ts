import { duration, functionSet, settings, text, UsageError } from 'ebbtide'
import { apiRollout } from './api-rollout.ts'
import { releaseKeeper } from './application-releases.ts'
import { caCert } from './ca-cert/index.ts'
import { tenantGateway } from './gateway/index.ts'
import { GPU_FUNCTIONS, WITHOUT_GPUS } from './gpu/functions.ts'
import { logRouting } from './log-routing.ts'
import { quotaPlanner } from './quota/planner.ts'
import { quotaPool } from './quota/pool.ts'
import { telemetrySettings } from './settings.ts'
import { telemetry } from './telemetry.ts'
import { quotaGuard } from './webhooks/quota-guard.ts'
import { wildcardSecret } from './wildcard-secret/index.ts'
import { workload } from './workload.ts'
import { workloadMonitor } from './workload-monitor/index.ts'

const LEASE = '19a0338c.cozystack.io'

/** Each run of these reads every Namespace, so a burst of changes to Namespaces must not run them once for each. */
const SCANS = { 'tenant-quota': quotaPlanner, 'tenant-log-routing': logRouting, 'wildcard-secret': wildcardSecret }

const TENANT_FUNCTIONS = {
  'workload-monitor': workloadMonitor,
  workload,
  'application-definition': apiRollout,
  'application-definition-helm': releaseKeeper,
  'tenant-gateway': tenantGateway,
  ...SCANS,
  'tenant-quota-pool': quotaPool,
  'tenant-quota-guard': quotaGuard,
  'ca-cert': caCert,
  telemetry,
} as const

const parts = settings({
  hasGpus: {
    name: 'ENABLE_GPU',
    schema: text.boolean,
    default: 'false',
    help: 'bind GPUDevices to nodes, and admit VMs that use them',
  },
  isGpuOnly: { name: 'GPU_ONLY', schema: text.boolean, default: 'false', help: 'run nothing but the GPU functions' },
  scanIntervalMs: {
    name: 'NAMESPACE_SCAN_INTERVAL',
    schema: duration,
    default: '2s',
    help: 'the least time between two runs of a function that reads every Namespace',
  },
  ...telemetrySettings.fields,
})

export default functionSet(
  'cozystack',
  { ...TENANT_FUNCTIONS, ...GPU_FUNCTIONS },
  {
    defaults: { LEADER_ELECTION_ID: LEASE },
    selection: {
      settings: parts,
      comesWith: { 'tenant-quota-guard': 'tenant-quota-pool' },
      choose({ hasGpus, isGpuOnly, telemetryEndpoint, isTelemetryDisabled, scanIntervalMs }, { leaderLease }) {
        if (isGpuOnly && !hasGpus) throw new UsageError('--gpu-only needs --enable-gpu')
        if (isGpuOnly && leaderLease === LEASE) {
          throw new UsageError(
            `--gpu-only must not share the full instance's Lease ${LEASE}, or only one of them would run: give it another --leader-election-id`,
          )
        }
        const leftOut = isGpuOnly ? Object.keys(TENANT_FUNCTIONS) : []
        if (!telemetryEndpoint || isTelemetryDisabled) leftOut.push('telemetry')
        const paced = Object.entries(SCANS).map(([name, scan]) => [name, { ...scan, minInterval: scanIntervalMs }])
        return {
          ...Object.fromEntries(paced),
          ...Object.fromEntries(leftOut.map((name) => [name, undefined])),
          ...(hasGpus ? {} : WITHOUT_GPUS),
        }
      },
    },
  },
)
