import { resource } from 'ebbtide'
import { quantity } from 'ebbtide/schemas'
import { z } from 'zod'

export const MONITOR_LABEL = 'workloads.cozystack.io/monitor'

export const WorkloadMonitor = resource('cozystack.io/v1alpha1', 'WorkloadMonitor', {
  spec: z
    .object({
      selector: z
        .record(z.string(), z.string())
        .describe('The labels of the Pods, PVCs, Services and BucketClaims to meter, in this namespace.'),
      kind: z.string().optional().describe('The application, such as `postgres`. It is copied to each Workload.'),
      type: z.string().optional().describe('Which part of the application this is. It is copied to each Workload.'),
      version: z.string().optional().describe("The application's version, for display only."),
      replicas: z.int32().min(0).optional().describe('How many Pods there should be, for display only.'),
      minReplicas: z.int32().min(0).optional().describe('How many Pods must be ready for it to count as operational.'),
    })
    .meta({ mayBeAbsent: true })
    .describe('What to meter, and how to label it.'),
  status: z
    .object({
      availableReplicas: z.int32().describe('How many of the selected Pods are ready.'),
      observedReplicas: z.int32().describe('How many Pods are selected.'),
      operational: z.boolean().describe('Whether at least `minReplicas` Pods are ready.'),
    })
    .describe('The count of the selected Pods.'),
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
  status: z
    .object({
      kind: z.string().describe("The monitor's `kind`, or `gpu-device`."),
      type: z.string().describe("The monitor's `type`, or a device's GPUClass."),
      resources: z.record(z.string(), quantity).describe('The amounts to bill, by resource name.'),
      operational: z
        .boolean()
        .describe('Whether the Pod or the bucket is ready, the PVC is bound, or the Service has an address.'),
    })
    .describe('What one Pod, PVC, Service, bucket or GPUDevice uses.'),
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
