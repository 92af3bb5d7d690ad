import { conditions, type ObjectOf, resource, type StatusOf } from 'ebbtide'
import { quantity } from 'ebbtide/schemas'
import { z } from 'zod'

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
      mode: z.enum(['passthrough', 'vgpu']).describe('Whether a unit is a whole GPU or a virtual one.'),
      vendor: word.describe('Who makes the GPU.'),
      model: word.describe("The GPU's model."),
      profile: word.optional().describe('The vGPU profile. Given for `vgpu`, and only then.'),
      displayName: z.string().max(256).optional().describe('The name to show to tenants.'),
      memory: quantity.optional().describe("One unit's memory, for display only."),
      maxCount: z.int32().min(1).optional().describe('The most that one VM may take. By default 1 for vgpu.'),
      nodeSelector: z.record(z.string(), z.string()).optional().describe('The labels of the nodes that offer it.'),
      onCordon: z.enum(['Move', 'Stay']).default('Move').describe('Whether idle devices leave a cordoned node.'),
      source: z
        .object({
          devicePlugin: z
            .object({ resourceName: resourceName.describe('The extended resource, such as `nvidia.com/a100`.') })
            .optional()
            .describe('A device plugin advertises the units.'),
        })
        .meta({ rules: [{ rule: 'has(self.devicePlugin)', message: 'a devicePlugin source is required' }] })
        .describe('Where the units come from.'),
    })
    .meta({
      rules: [
        { rule: "has(self.profile) == (self.mode == 'vgpu')", message: 'give a profile for vgpu, and only then' },
      ],
    })
    .describe('A kind of GPU that tenants can order.'),
  status: z
    .object({
      conditions: conditions.describe('What the binder has found about the class.'),
      free: z.int32().describe('How many units can still be ordered, on all nodes together.'),
      maxFreePerNode: z.int32().describe('The most that are free on one node, which is the largest order that fits.'),
    })
    .describe('What is left to order.'),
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
    .object({
      className: word.regex(new RegExp(`^${DNS_LABEL}$`)).describe('The GPUClass to order from.'),
      count: z.int32().min(1).describe('How many units, all on one node.'),
    })
    .meta({ rules: [{ rule: 'self == oldSelf', message: 'the spec is immutable: order another GPUDevice' }] })
    .describe('An order of GPUs. It cannot be changed.'),
  status: z
    .object({
      phase: z
        .enum(['Pending', 'Bound', 'Attached', 'Lost'])
        .describe('Not placed yet, held on a node, in use by a VMI, or without the GPUs that it had.'),
      nodeName: z.string().describe('The node that has its units.'),
      boundAt: time.describe('When it was placed.'),
      attachedTo: z
        .object({ vmi: z.string().min(1).describe("The VMI's name, in this namespace.") })
        .describe('The VirtualMachineInstance that has it.'),
      bindRequest: z
        .object({
          id: z.string().min(1).describe('The same on every device of one request.'),
          vmi: z.string().min(1).describe('The VMI that is being admitted.'),
          devices: z.array(z.string()).min(1).describe('The names of all the devices that must share a node.'),
          requestedAt: time.describe('When the admission webhook asked.'),
          result: z.enum(['Succeeded', 'Refused']).optional().describe("The binder's answer, once it has given one."),
          message: z.string().optional().describe('Why it was refused.'),
        })
        .describe("A request to the binder to gather a VMI's devices on one node."),
      conditions: conditions.describe('`Waiting` says why it is not placed.'),
    })
    .describe('Where the order stands.'),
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
  pciAddress: z
    .string()
    .regex(/^[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]$/)
    .describe('Its address, such as `0000:3b:00.0`.'),
  function: z.enum(['pf', 'vf', 'whole']).describe('An SR-IOV physical or virtual function, or a whole GPU.'),
  healthy: z.boolean().optional().describe('Whether it works.'),
  model: z.string().optional().describe("The GPU's model."),
  profile: z.string().optional().describe('The vGPU profile that it is set to.'),
  resourceName: z.string().optional().describe('The extended resource that it counts towards.'),
  usedBy: z
    .object({ namespace: z.string().describe("The Pod's namespace."), pod: z.string().describe("The Pod's name.") })
    .optional()
    .describe('The Pod that has it.'),
  vfs: z.int32().optional().describe('How many virtual functions a physical one has.'),
})

export const GPUNode = resource(VERSION, 'GPUNode', {
  scope: 'Cluster',
  status: z
    .object({
      conditions: conditions.describe('`LostCapacity` says whether the node has fewer GPUs than were booked on it.'),
      devices: z
        .array(pciFunction)
        .meta({ listKeys: ['pciAddress'] })
        .describe("The node's GPUs, one entry for each PCI function."),
      resourceNames: z.array(z.string()).describe('The extended resources of this node that are GPUs.'),
    })
    .describe('The inventory of the Node of the same name, which a node agent writes.'),
  ready: false,
  columns: [AGE],
})

export type Class = ObjectOf<typeof GPUClass>
export type Device = ObjectOf<typeof GPUDevice>
export type DeviceStatus = StatusOf<typeof GPUDevice>
export type BindRequest = NonNullable<DeviceStatus['bindRequest']>
export type Inventory = ObjectOf<typeof GPUNode>
