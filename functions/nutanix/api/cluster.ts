import { type ObjectOf, resource } from 'ebbtide'
import { z } from 'zod'
import { API_VERSION, COMMON, contractFields, fields, Id, READY_COLUMN, text } from './fields.ts'

export const PrismCentral = fields({
  address: z.string().max(256).describe('Its host name or IP address, with no scheme or port.'),
  port: z.int32().min(1).max(65535).default(9440).describe('Its HTTPS port.'),
  insecure: z.boolean().default(false).describe("Skips the check of Prism Central's certificate."),
  credentialRef: fields({
    kind: z.enum(['Secret']).describe('The kind of the object.'),
    name: z.string().min(1).describe("The Secret's name."),
    namespace: text("By default the cluster's. Another one needs `--allow-cross-namespace-secrets`."),
  })
    .describe('The Secret whose key `credentials` has a user name and password, or an API key.')
    .optional(),
  additionalTrustBundle: fields({
    kind: z.enum(['String', 'ConfigMap']).describe('Whether the certificates are in `data` or in a ConfigMap.'),
    data: text('The certificates, as PEM.'),
    name: text('The ConfigMap that has them under `ca.crt`.'),
    namespace: text("The ConfigMap's namespace. By default the cluster's."),
  })
    .describe("Certificate authorities to trust besides the system's.")
    .optional(),
})

const InlineDomain = fields({
  // The Go provider's pattern has no anchors, so stored names need hold no more than this.
  name: z
    .string()
    .min(1)
    .max(64)
    .regex(/[a-z0-9]/)
    .describe("What a Machine's `spec.failureDomain` calls it."),
  cluster: Id.describe('The Prism Element cluster that runs its VMs.'),
  subnets: z.array(Id).min(1).describe('Its VMs get one NIC in each.'),
  controlPlane: z.boolean().describe('Whether control plane machines may be put in it.').optional(),
})

const PRISM_CENTRAL = "The Prism Central that manages the cluster's VMs. By default the one in `--prism-config-file`."

const ClusterSpec = fields({
  controlPlaneEndpoint: fields({
    host: text('Its host name or IP address.'),
    port: z.int32().describe('Its port.').optional(),
  })
    .describe("Where the workload cluster's API server is reached. Only Cluster API reads it, and it may be empty.")
    .optional(),
  prismCentral: PrismCentral.describe(PRISM_CENTRAL).optional(),
  failureDomains: z
    .array(InlineDomain)
    .meta({ listKeys: ['name'] })
    .describe('Failure domains that are written out here. One of these hides a NutanixFailureDomain of its name.')
    .optional(),
  controlPlaneFailureDomains: z
    .array(fields({ name: z.string().default('').describe("A NutanixFailureDomain in the cluster's namespace.") }))
    .describe('The failure domains over which Cluster API spreads the control plane.')
    .optional(),
})

const NutanixClusterTemplate = resource(API_VERSION, 'NutanixClusterTemplate', {
  ...COMMON,
  spec: z
    .object({
      template: z
        .object({ spec: ClusterSpec.describe("Each NutanixCluster's spec, before the ClusterClass's patches.") })
        .describe('What Cluster API copies into each NutanixCluster.'),
    })
    .meta({ mayBeAbsent: true })
    .describe('The pattern from which a ClusterClass makes NutanixClusters.'),
})

// A template's address is often a placeholder that a ClusterClass patches, so only a cluster's is checked.
const address = PrismCentral.shape.address.meta({ formats: ['hostname', 'ipv4', 'ipv6'] })

export const NutanixCluster = resource(API_VERSION, 'NutanixCluster', {
  ...COMMON,
  shortNames: ['ncl'],
  installedWith: [NutanixClusterTemplate],
  columns: [
    { name: 'ControlplaneEndpoint', jsonPath: '.spec.controlPlaneEndpoint.host' },
    READY_COLUMN,
    { name: 'FailureDomains', jsonPath: '.status.failureDomains' },
  ],
  spec: fields({
    ...ClusterSpec.shape,
    prismCentral: fields({ ...PrismCentral.shape, address })
      .describe(PRISM_CENTRAL)
      .optional(),
  }).describe("Where one Cluster's VMs are made."),
  status: z
    .object({
      ...contractFields,
      // A CRD's schema cannot offer a choice of two types.
      failureDomains: z
        .unknown()
        .describe(
          'The domains that Cluster API may use, each with `controlPlane`. A list with `name` under the v1beta2 contract, and a map by name under v1beta1.',
        ),
    })
    .describe('What the provider reports to Cluster API.'),
})

export type NutanixClusterObject = ObjectOf<typeof NutanixCluster>
