import { kind, resource } from 'ebbtide'
import { z } from 'zod'

export const MONITOR_LABEL = 'workloads.cozystack.io/monitor'

export const quantity = z.union([
  z.int(),
  z.string().regex(/^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+(\.\d*)?|\.\d+))?$/),
])

export const WorkloadMonitor = resource('cozystack.io/v1alpha1', 'WorkloadMonitor', {
  spec: z
    .object({
      selector: z.record(z.string(), z.string()),
      kind: z.string().optional(),
      type: z.string().optional(),
      version: z.string().optional(),
      replicas: z.int32().min(0).optional(),
      minReplicas: z.int32().min(0).optional(),
    })
    .meta({ mayBeAbsent: true }),
  status: z.object({ availableReplicas: z.int32(), observedReplicas: z.int32(), operational: z.boolean() }),
  ready: false,
  columns: [
    { name: 'Kind', jsonPath: '.spec.kind' },
    { name: 'Type', jsonPath: '.spec.type' },
    { name: 'Version', jsonPath: '.spec.version' },
    { name: 'Replicas', jsonPath: '.spec.replicas', type: 'integer' },
    { name: 'MinReplicas', jsonPath: '.spec.minReplicas', type: 'integer' },
    { name: 'Available', jsonPath: '.status.availableReplicas', type: 'integer' },
    { name: 'Observed', jsonPath: '.status.observedReplicas', type: 'integer' },
    { name: 'Operational', jsonPath: '.status.operational', type: 'boolean' },
  ],
})

export const Workload = resource('cozystack.io/v1alpha1', 'Workload', {
  status: z.object({
    kind: z.string(),
    type: z.string(),
    resources: z.record(z.string(), quantity),
    operational: z.boolean(),
  }),
  statusSubresource: false,
  ready: false,
  columns: [
    { name: 'Kind', jsonPath: '.status.kind' },
    { name: 'Type', jsonPath: '.status.type' },
    { name: 'CPU', jsonPath: '.status.resources.cpu' },
    { name: 'Memory', jsonPath: '.status.resources.memory' },
    { name: 'Operational', jsonPath: '.status.operational', type: 'boolean' },
  ],
})

export const BucketClaim = kind<{ status?: { bucketName?: string; bucketReady?: boolean } }>()(
  'objectstorage.k8s.io/v1alpha1',
  'BucketClaim',
)

export interface ReleaseSpec {
  values?: Record<string, unknown>
  valuesFrom?: { kind: string; name: string }[]
  chart?: unknown
  chartRef?: { kind: string; name: string; namespace?: string }
  install?: { disableWait?: boolean }
  upgrade?: { disableWait?: boolean }
}

export const HelmRelease = kind<{ spec?: ReleaseSpec }>()('helm.toolkit.fluxcd.io/v2', 'HelmRelease')
