import { Secret } from 'ebbtide/kinds'
import { Cluster, Machine } from '../../../functions/nutanix/api/capi.ts'
import { NutanixCluster, NutanixMachine } from '../../../functions/nutanix/api/index.ts'
import { PASSWORD } from './prism/fake.ts'

export const JOIN_TOKEN = 'abcdef.0123456789secret'
export const USER_DATA = `## template: jinja\n#cloud-config\nhostname: {{ ds.meta_data.hostname }}\ntoken: ${JOIN_TOKEN}\n`
export const LABELS = { 'cluster.x-k8s.io/cluster-name': 'demo' }

export const named = (name) => ({ type: 'name', name })
export const ownerOf = ({ apiVersion, kind, metadata: { name, uid } }) => ({ apiVersion, kind, name, uid })

export const credentials = (password = PASSWORD) => ({
  credentials: JSON.stringify([{ type: 'basic_auth', data: { prismCentral: { username: 'admin', password } } }]),
})

export const apiKeyCredentials = (apiKey) => ({
  credentials: JSON.stringify([{ type: 'api_key', data: { prismCentral: { apiKey } } }]),
})

/** Each version's schema drops the field that only the other has. */
const referenceTo = ({ apiVersion, kind }, name) => ({ apiVersion, apiGroup: apiVersion.split('/')[0], kind, name })

/** What Cluster API writes once the NutanixCluster is ready, in the version that it serves. */
export function markProvisioned(kube, { apiVersion, metadata }) {
  const isV1beta2 = apiVersion.endsWith('v1beta2')
  const status = isV1beta2 ? { initialization: { infrastructureProvisioned: true } } : { infrastructureReady: true }
  return kube.patch(Cluster, metadata, { status }, 'status')
}

export const SPEC = {
  vcpuSockets: 2,
  vcpusPerSocket: 1,
  memorySize: '4Gi',
  systemDiskSize: '40Gi',
  image: named('ubuntu'),
  cluster: named('pe'),
  subnet: [named('net')],
}

/** The Cluster `demo` and its NutanixCluster `infra`, linked as Cluster API's controllers would connection them. */
export async function addCluster(kube, namespace, prism, { prismCentral, spec, isReady = true } = {}) {
  const endpoint = {
    address: '127.0.0.1',
    port: prism.port,
    credentialRef: { kind: 'Secret', name: 'login' },
    additionalTrustBundle: { kind: 'String', data: prism.ca },
    ...prismCentral,
  }
  const [cluster] = await Promise.all([
    kube.create(Cluster, {
      metadata: { namespace, name: 'demo' },
      spec: { infrastructureRef: referenceTo(NutanixCluster, 'infra') },
    }),
    kube.create(Secret, { metadata: { namespace, name: 'login' }, stringData: credentials() }),
    kube.create(Secret, { metadata: { namespace, name: 'boot' }, stringData: { value: USER_DATA } }),
  ])
  await Promise.all([
    isReady && markProvisioned(kube, cluster),
    kube.create(NutanixCluster, {
      metadata: { namespace, name: 'infra', ownerReferences: [ownerOf(cluster)] },
      spec: { prismCentral: endpoint, ...spec },
    }),
  ])
}

/** A NutanixMachine, owned by a Machine whose name, which is also the VM's, ends in `-vm`. */
export async function addMachine(kube, namespace, name, { spec, machine, metadata } = {}) {
  const owner = await kube.create(Machine, {
    metadata: { namespace, name: `${name}-vm`, labels: LABELS },
    spec: {
      clusterName: 'demo',
      bootstrap: { dataSecretName: 'boot' },
      infrastructureRef: referenceTo(NutanixMachine, name),
      ...machine,
    },
  })
  return kube.create(NutanixMachine, {
    metadata: { namespace, name, labels: LABELS, ownerReferences: [ownerOf(owner)], ...metadata },
    spec: { ...SPEC, providerID: `nutanix://${name}`, ...spec },
  })
}
