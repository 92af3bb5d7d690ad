import { type ObjectOf, resource } from 'ebbtide'
import { quantity } from 'ebbtide/schemas'
import { z } from 'zod'
import { API_VERSION, COMMON, contractFields, fields, Id, READY_COLUMN, text } from './fields.ts'

const ObjectReference = fields({
  apiVersion: text("The object's API version. Not read."),
  kind: text("The object's kind."),
  name: text("The object's name."),
  namespace: text("The object's namespace. By default the machine's."),
  uid: text("The object's UID. Not read."),
  resourceVersion: text('A version of the object. Not read.'),
  fieldPath: text('A field within the object. Not read.'),
}).meta({ 'x-kubernetes-map-type': 'atomic' })

const DataDisk = fields({
  diskSize: quantity.describe('Its size, at least 1Gi.'),
  dataSource: Id.describe('An image to fill the disk from.').optional(),
  deviceProperties: fields({
    deviceType: z.enum(['Disk', 'CDRom']).default('Disk').describe('What the guest sees.'),
    adapterType: z
      .enum(['SCSI', 'IDE', 'PCI', 'SATA', 'SPAPR'])
      .describe('Its bus. A CDRom takes IDE or SATA.')
      .optional(),
    deviceIndex: z.int32().min(0).default(0).describe('Its place on the bus. 0 takes the lowest that is free.'),
  })
    .describe('How it is attached. By default as a disk on SCSI.')
    .optional(),
  storageConfig: fields({
    diskMode: z.enum(['Standard', 'Flash']).default('Standard').describe('`Flash` keeps its data on the fastest tier.'),
    storageContainer: Id.describe("A storage container of the VM's Prism Element cluster.").optional(),
  })
    .describe('Where its data is kept. By default Prism chooses.')
    .optional(),
})
export type DataDisk = z.output<typeof DataDisk>

const Gpu = fields({
  type: z.enum(['deviceID', 'name']).describe('Which of the two other fields identifies it.'),
  deviceID: z.int().describe("The card's PCI device id.").optional(),
  name: text("The card's or the vGPU profile's name."),
})

const MachineSpec = fields({
  providerID: text('Set to `nutanix://UUID` once the VM exists. Cluster API finds the Node by it.'),
  vcpuSockets: z.int32().min(1).describe("The VM's CPU sockets."),
  vcpusPerSocket: z.int32().min(1).describe('The vCPUs in each socket.'),
  memorySize: quantity.describe("The VM's memory, at least 2Gi."),
  systemDiskSize: quantity.describe('The size of the boot disk, at least 20Gi.'),
  image: Id.describe('The image that the boot disk is cloned from. Give this or `imageLookup`.').optional(),
  imageLookup: fields({
    baseOS: z.string().min(1).describe('Stands for `{{.BaseOS}}` in `format`.'),
    format: z
      .string()
      .default('capx-{{.BaseOS}}-{{.K8sVersion}}-*')
      .describe("A regular expression. `{{.K8sVersion}}` is the Machine's version, without its `v`."),
  })
    .describe('Takes the newest image whose name matches `format`.')
    .optional(),
  cluster: Id.describe("The Prism Element cluster. The Machine's failure domain, if any, replaces it.").optional(),
  subnet: z.array(Id).describe("One NIC in each. The Machine's failure domain, if any, replaces them.").optional(),
  additionalCategories: z
    .array(fields({ key: text("The category's key."), value: text("The category's value.") }))
    .describe("Categories for the VM besides its cluster's. They must exist in Prism Central.")
    .optional(),
  project: Id.describe('The Prism Central project that the VM belongs to.').optional(),
  bootType: z.enum(['legacy', 'uefi']).describe("The VM's firmware. By default Prism chooses.").optional(),
  gpus: z.array(Gpu).describe('One GPU for each entry, physical before virtual.').optional(),
  dataDisks: z.array(DataDisk).describe('Disks and CD-ROMs besides the boot disk.').optional(),
  bootstrapRef: ObjectReference.describe(
    "A Secret with cloud-init data, or a Prism `Image` to attach as a CD-ROM. By default the Machine's Secret.",
  ).optional(),
}).meta({
  mayBeAbsent: true,
  rules: [{ rule: 'has(self.image) != has(self.imageLookup)', message: 'give exactly one of image and imageLookup' }],
})
export type MachineSpec = z.output<typeof MachineSpec>

const textByKey = z.record(z.string(), z.string())

export const NutanixMachineTemplate = resource(API_VERSION, 'NutanixMachineTemplate', {
  ...COMMON,
  shortNames: ['nmtmpl'],
  spec: z
    .object({
      template: z
        .object({
          metadata: z
            .object({
              labels: textByKey.describe('Labels for each NutanixMachine.').optional(),
              annotations: textByKey.describe('Annotations for each NutanixMachine.').optional(),
            })
            .describe("What each NutanixMachine's metadata starts with.")
            .optional(),
          spec: MachineSpec.describe("Each NutanixMachine's spec."),
        })
        .describe('What Cluster API copies into each NutanixMachine.'),
    })
    .meta({ mayBeAbsent: true })
    .describe('The pattern from which a MachineDeployment or a control plane makes NutanixMachines.'),
  status: z
    .object({
      capacity: z
        .record(z.string(), quantity)
        .describe(
          'The `cpu`, `memory` and `nvidia.com/gpu` of one Node, for the Cluster Autoscaler to scale from zero.',
        ),
    })
    .describe('What follows from the template.'),
})

export const NutanixMachine = resource(API_VERSION, 'NutanixMachine', {
  ...COMMON,
  shortNames: ['nma'],
  installedWith: [NutanixMachineTemplate],
  columns: [
    { name: 'Address', jsonPath: '.status.addresses[0].address' },
    READY_COLUMN,
    { name: 'ProviderID', jsonPath: '.spec.providerID' },
    { name: 'FailureDomain', jsonPath: '.status.failureDomain' },
  ],
  spec: MachineSpec.describe("One Machine's VM. A change does not reach a VM that has been made."),
  status: z
    .object({
      ...contractFields,
      vmUUID: z.string().describe("The VM's id in Prism Central."),
      addresses: z
        .array(
          z.object({
            type: z.string().describe('`InternalIP` or `Hostname`.'),
            address: z.string().describe('The IP address or the name.'),
          }),
        )
        .describe("The VM's addresses when it became ready."),
      nodeRef: ObjectReference.describe(
        "Kept if CAPX wrote it, and never written. See the Machine's `status.nodeRef`.",
      ),
      failureDomain: z.string().describe('The failure domain that the VM is in.'),
    })
    .describe('What the provider reports to Cluster API.'),
})

export type NutanixMachineObject = ObjectOf<typeof NutanixMachine>
