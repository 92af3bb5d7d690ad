import { kind, type ObjectOf, resource } from 'ebbtide'
import { z } from 'zod'
import { Condition } from './conditions.ts'

const API_VERSION = 'infrastructure.cluster.x-k8s.io/v1beta1'
const COMMON = {
  ready: false,
  categories: ['cluster-api'],
  labels: {
    // Cluster API finds the version that meets its contract by the first, and `clusterctl move` needs the last.
    'cluster.x-k8s.io/v1beta1': 'v1beta1',
    'cluster.x-k8s.io/provider': 'infrastructure-nutanix',
    'clusterctl.cluster.x-k8s.io': '',
  },
} as const

/** An object whose CRD has only these fields. Others, which a later release's CRD lets in, are read so as to be reported. */
function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  return z.looseObject(shape).meta({ additionalProperties: false })
}

const text = z.string().optional()
const NUMBER = String.raw`[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)`
const size = z.union([z.int(), z.string().regex(new RegExp(`^${NUMBER}([KMGTPE]i|[numkMGTPE]|[eE]${NUMBER})?$`))])

const Id = fields({ type: z.enum(['uuid', 'name']), uuid: text, name: text })
export type Id = z.output<typeof Id>

const ObjectReference = fields({
  apiVersion: text,
  kind: text,
  name: text,
  namespace: text,
  uid: text,
  resourceVersion: text,
  fieldPath: text,
}).meta({ 'x-kubernetes-map-type': 'atomic' })

export const PrismCentral = fields({
  address: z.string().max(256),
  port: z.int32().min(1).max(65535).default(9440),
  insecure: z.boolean().default(false).describe("Skips the check of Prism Central's certificate."),
  credentialRef: fields({ kind: z.enum(['Secret']), name: z.string().min(1), namespace: text }).optional(),
  additionalTrustBundle: fields({ kind: z.enum(['String', 'ConfigMap']), data: text, name: text, namespace: text })
    .describe("Authorities to trust besides the system's: PEM in data, or under ca.crt in a ConfigMap.")
    .optional(),
})

const FailureDomain = fields({
  // The Go provider's pattern has no anchors, so stored names need hold no more than this.
  name: z
    .string()
    .min(1)
    .max(64)
    .regex(/[a-z0-9]/),
  cluster: Id,
  subnets: z.array(Id).min(1),
  controlPlane: z.boolean().optional(),
})

const ClusterSpec = fields({
  controlPlaneEndpoint: fields({ host: text, port: z.int32().optional() }).optional(),
  prismCentral: PrismCentral.optional(),
  failureDomains: z
    .array(FailureDomain)
    .meta({ listKeys: ['name'] })
    .optional(),
  controlPlaneFailureDomains: z
    .array(fields({ name: z.string().default('') }))
    .describe('Stored for CAPX 1.7 and later, and reported as unsupported.')
    .optional(),
})

const DataDisk = fields({
  diskSize: size.describe('At least 1Gi.'),
  dataSource: Id.describe('An image to fill the disk from.').optional(),
  deviceProperties: fields({
    deviceType: z.enum(['Disk', 'CDRom']).default('Disk'),
    adapterType: z.enum(['SCSI', 'IDE', 'PCI', 'SATA', 'SPAPR']).optional(),
    deviceIndex: z.int32().min(0).default(0).describe('0 takes the lowest free index on the adapter.'),
  }).optional(),
  storageConfig: fields({
    diskMode: z.enum(['Standard', 'Flash']).default('Standard'),
    storageContainer: Id.optional(),
  }).optional(),
})
export type DataDisk = z.output<typeof DataDisk>

const MachineSpec = fields({
  providerID: text.describe('Set to nutanix://UUID once the VM exists.'),
  vcpuSockets: z.int32().min(1),
  vcpusPerSocket: z.int32().min(1),
  memorySize: size.describe('At least 2Gi.'),
  systemDiskSize: size.describe('At least 20Gi.'),
  image: Id.optional(),
  imageLookup: fields({ baseOS: z.string().min(1), format: z.string().default('capx-{{.BaseOS}}-{{.K8sVersion}}-*') })
    .describe('Takes the newest image whose name matches format, a regular expression.')
    .optional(),
  cluster: Id.describe('The Prism Element cluster, unless the Machine has a failure domain.').optional(),
  subnet: z.array(Id).describe('One NIC each, unless the Machine has a failure domain.').optional(),
  additionalCategories: z.array(fields({ key: text, value: text })).optional(),
  project: Id.optional(),
  bootType: z.enum(['legacy', 'uefi']).optional(),
  gpus: z.array(fields({ type: z.enum(['deviceID', 'name']), deviceID: z.int().optional(), name: text })).optional(),
  dataDisks: z.array(DataDisk).optional(),
  bootstrapRef: ObjectReference.describe("A Secret or an Image. By default the Machine's Secret.").optional(),
}).meta({
  mayBeAbsent: true,
  rules: [{ rule: 'has(self.image) != has(self.imageLookup)', message: 'give exactly one of image and imageLookup' }],
})
export type MachineSpec = z.output<typeof MachineSpec>

const progress = {
  ready: z.boolean(),
  conditions: z.array(Condition),
  failureReason: z.string(),
  failureMessage: z.string(),
  v1beta2: z.looseObject({}).describe('Stored for CAPX 1.7 and later, and never written.'),
}
const texts = z.record(z.string(), z.string()).optional()
const READY = { name: 'Ready', jsonPath: '.status.ready' }

const NutanixClusterTemplate = resource(API_VERSION, 'NutanixClusterTemplate', {
  ...COMMON,
  spec: z.object({ template: z.object({ spec: ClusterSpec }) }).meta({ mayBeAbsent: true }),
})

const NutanixMachineTemplate = resource(API_VERSION, 'NutanixMachineTemplate', {
  ...COMMON,
  shortNames: ['nmtmpl'],
  spec: z
    .object({
      template: z.object({ metadata: z.object({ labels: texts, annotations: texts }).optional(), spec: MachineSpec }),
    })
    .meta({ mayBeAbsent: true }),
})

// A template's address is often a placeholder that a ClusterClass patches, so only a cluster's is checked.
const address = PrismCentral.shape.address.meta({ formats: ['hostname', 'ipv4', 'ipv6'] })

export const NutanixCluster = resource(API_VERSION, 'NutanixCluster', {
  ...COMMON,
  shortNames: ['ncl'],
  installedWith: [NutanixClusterTemplate],
  columns: [{ name: 'ControlplaneEndpoint', jsonPath: '.spec.controlPlaneEndpoint.host' }, READY],
  spec: fields({ ...ClusterSpec.shape, prismCentral: fields({ ...PrismCentral.shape, address }).optional() }),
  status: z.object({
    ...progress,
    failureDomains: z.record(z.string(), z.object({ controlPlane: z.boolean().optional(), attributes: texts })),
  }),
})

export const NutanixMachine = resource(API_VERSION, 'NutanixMachine', {
  ...COMMON,
  shortNames: ['nma'],
  installedWith: [NutanixMachineTemplate],
  columns: [
    { name: 'Address', jsonPath: '.status.addresses[0].address' },
    READY,
    { name: 'ProviderID', jsonPath: '.spec.providerID' },
  ],
  spec: MachineSpec,
  status: z.object({
    ...progress,
    vmUUID: z.string(),
    addresses: z.array(z.object({ type: z.string(), address: z.string() })),
    nodeRef: ObjectReference,
    failureDomain: z.string().describe('Stored for CAPX 1.7 and later, and never written.'),
  }),
})

/** A kind of later CAPX releases, which is only reported. */
export const NutanixFailureDomain = kind()(API_VERSION, 'NutanixFailureDomain')

export type NutanixClusterObject = ObjectOf<typeof NutanixCluster>
export type NutanixMachineObject = ObjectOf<typeof NutanixMachine>
