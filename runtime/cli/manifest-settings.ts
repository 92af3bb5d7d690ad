import { settings } from '../api/settings.ts'
import { clusterSettings } from '../host/settings/cluster.ts'
import { electionSettings } from '../host/settings/election.ts'
import { logSettings } from '../host/settings/logging.ts'
import { queueSettings } from '../host/settings/queue.ts'
import { text } from '../util/text-schemas.ts'

/* The runtime's settings that `manifests` takes and writes into the Pods. Those that the manifests decide are left out. */

const { kubeconfig: _kubeconfig, namespace, ...cluster } = clusterSettings.fields
const { enabled: _enabled, ...election } = electionSettings.fields
const { runsSchedules: _runsSchedules, makesUpTicks: _makesUpTicks, ...queue } = queueSettings.fields

export const placementSettings = settings({
  ...cluster,
  namespace: { ...namespace, help: 'where the set is installed; by default SET-system' },
  secureMetrics: {
    name: 'METRICS_SECURE',
    schema: text.boolean.optional(),
    help: 'serve /metrics over TLS, to callers whom RBAC allows; by default true',
  },
})

export const MANIFEST_SETTINGS = {
  shared: [placementSettings, logSettings],
  bridge: [
    { ...queueSettings, fields: queue },
    { ...electionSettings, fields: election },
  ],
} as const
