import { Cluster, Machine } from '../../../functions/nutanix/api/capi.ts'
import set from '../../../functions/nutanix/index.ts'
import { crdsOf } from '../../../runtime/manifests/crd.ts'
import { referenceCrds } from '../../support/cases.ts'
import { fakeCrd, serving } from '../../support/fake-crd.ts'

const PLURALS = ['nutanixclusters', 'nutanixclustertemplates', 'nutanixmachines', 'nutanixmachinetemplates']
const providerIn = (folder, plurals) =>
  referenceCrds(...plurals.map((plural) => `${folder}/infrastructure.cluster.x-k8s.io_${plural}.yaml`))

/** CAPX's own, if they are at hand: of 1.6, and of today. */
export const capx16Crds = providerIn('nutanix', PLURALS)
export const capxCrds = providerIn('nutanix-2026', [...PLURALS, 'nutanixfailuredomains'])

/** Ours, cut down to the v1beta1 contract as CAPX's are. */
export function v1beta1Crds() {
  const crds = crdsOf(set)
  for (const { metadata, spec } of crds) {
    const { 'cluster.x-k8s.io/v1beta2': _, ...labels } = metadata.labels
    metadata.labels = labels
    const status = spec.versions[0].schema.openAPIV3Schema.properties.status?.properties ?? {}
    delete status.initialization
    const domain = { type: 'object', properties: { controlPlane: { type: 'boolean' } } }
    status.failureDomains &&= { type: 'object', additionalProperties: domain }
  }
  return crds
}

/** Cluster API's, with these versions served and the last one stored, as its conversion webhook does not run here. */
export function capiCrds(...versions) {
  const crds = referenceCrds(
    ...['clusters', 'machines'].map((plural) => `nutanix-2026/cluster.x-k8s.io_${plural}.yaml`),
  )
  return (crds ?? [Cluster, Machine].map((kind) => serving(fakeCrd(kind), 'v1beta1'))).map((crd) => {
    const { spec, ...rest } = serving(crd, ...versions)
    const stored = spec.versions.map((each) => ({ ...each, storage: each.name === versions.at(-1) }))
    return { ...rest, spec: { ...spec, versions: stored } }
  })
}
