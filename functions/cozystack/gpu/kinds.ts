import { conditions, kind, type ObjectOf, resource, type StatusOf } from 'ebbtide'
import { z } from 'zod'
import { quantity } from '../kinds.ts'

const VERSION = 'gpu.cozystack.io/v1alpha1'
const AGE = { name: 'Age', jsonPath: '.metadata.creationTimestamp', type: 'date' } as const
const DNS_LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?'

const word = z.string().min(1).max(63)
const time = z.string().meta({ format: 'date-time' })
const resourceName = z
  .string()
  .min(3)
  .max(317)
  .regex(new RegExp(`^${DNS_LABEL}(\\.${DNS_LABEL})*/[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`))

export const GPUClass = resource(VERSION, 'GPUClass', {
  scope: 'Cluster',
  spec: z
    .object({
      mode: z.enum(['passthrough', 'vgpu']),
      vendor: word,
      model: word,
      profile: word.optional(),
      displayName: z.string().max(256).optional(),
      memory: quantity.optional(),
      maxCount: z.int32().min(1).optional().describe('The most that one VM may take. By default 1 for vgpu.'),
      nodeSelector: z.record(z.string(), z.string()).optional(),
      onCordon: z.enum(['Move', 'Stay']).default('Move'),
      source: z
        .object({ devicePlugin: z.object({ resourceName }).optional() })
        .meta({ rules: [{ rule: 'has(self.devicePlugin)', message: 'a devicePlugin source is required' }] }),
    })
    .meta({
      rules: [
        { rule: "has(self.profile) == (self.mode == 'vgpu')", message: 'give a profile for vgpu, and only then' },
      ],
    }),
  status: z.object({ conditions, free: z.int32(), maxFreePerNode: z.int32() }),
  rules: [
    {
      rule: `size(self.metadata.name) <= 63 && self.metadata.name.matches('^${DNS_LABEL}$')`,
      message: 'the name goes into a budget key, and must be a DNS label',
    },
    { rule: "self.metadata.name != 'total'", message: 'the name total is the budget key for all classes' },
  ],
  ready: false,
  columns: [
    { name: 'Mode', jsonPath: '.spec.mode' },
    { name: 'Model', jsonPath: '.spec.model' },
    { name: 'Profile', jsonPath: '.spec.profile' },
    { name: 'Free', jsonPath: '.status.free', type: 'integer' },
    AGE,
  ],
})

export const GPUDevice = resource(VERSION, 'GPUDevice', {
  spec: z
    .object({ className: word.regex(new RegExp(`^${DNS_LABEL}$`)), count: z.int32().min(1) })
    .meta({ rules: [{ rule: 'self == oldSelf', message: 'the spec is immutable: order another GPUDevice' }] }),
  status: z.object({
    phase: z.enum(['Pending', 'Bound', 'Attached', 'Lost']),
    nodeName: z.string(),
    boundAt: time,
    attachedTo: z.object({ vmi: z.string().min(1) }),
    bindRequest: z.object({
      id: z.string().min(1),
      vmi: z.string().min(1),
      devices: z.array(z.string()).min(1),
      requestedAt: time,
      result: z.enum(['Succeeded', 'Refused']).optional(),
      message: z.string().optional(),
    }),
    conditions,
  }),
  selectableFields: ['.status.nodeName'],
  ready: false,
  columns: [
    { name: 'Class', jsonPath: '.spec.className' },
    { name: 'Count', jsonPath: '.spec.count', type: 'integer' },
    { name: 'Phase', jsonPath: '.status.phase' },
    { name: 'Node', jsonPath: '.status.nodeName' },
    { name: 'VMI', jsonPath: '.status.attachedTo.vmi' },
    AGE,
  ],
})

const pciFunction = z.object({
  pciAddress: z.string().regex(/^[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]$/),
  function: z.enum(['pf', 'vf', 'whole']),
  healthy: z.boolean().optional(),
  model: z.string().optional(),
  profile: z.string().optional(),
  resourceName: z.string().optional(),
  usedBy: z.object({ namespace: z.string(), pod: z.string() }).optional(),
  vfs: z.int32().optional(),
})

export const GPUNode = resource(VERSION, 'GPUNode', {
  scope: 'Cluster',
  status: z.object({
    conditions,
    devices: z.array(pciFunction).meta({ listKeys: ['pciAddress'] }),
    resourceNames: z.array(z.string()),
  }),
  ready: false,
  columns: [AGE],
})

export const VirtualMachineInstance = kind<{
  spec?: { domain?: { devices?: { gpus?: unknown[] } } }
  status?: { phase?: string; nodeName?: string; activePods?: Record<string, string> }
}>()('kubevirt.io/v1', 'VirtualMachineInstance')

export const VirtualMachine = kind<{
  spec?: { running?: boolean; runStrategy?: string; template?: { metadata?: { annotations?: Record<string, string> } } }
}>()('kubevirt.io/v1', 'VirtualMachine')

export const KubeVirt = kind<{
  spec?: {
    configuration?: {
      permittedHostDevices?: {
        pciHostDevices?: { resourceName?: string; pciVendorSelector?: string }[]
        mediatedDevices?: { resourceName?: string }[]
      }
    }
  }
}>()('kubevirt.io/v1', 'KubeVirt')

export type Class = ObjectOf<typeof GPUClass>
export type Device = ObjectOf<typeof GPUDevice>
export type DeviceStatus = StatusOf<typeof GPUDevice>
export type BindRequest = NonNullable<DeviceStatus['bindRequest']>
export type Inventory = ObjectOf<typeof GPUNode>
export type Vmi = ObjectOf<typeof VirtualMachineInstance>
