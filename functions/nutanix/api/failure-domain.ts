import { resource } from 'ebbtide'
import { z } from 'zod'
import { conditionFields } from './conditions.ts'
import { API_VERSION, COMMON, fields, Id } from './fields.ts'

/** Machines that are in the domain would no longer be where it says. */
const IMMUTABLE = {
  rules: [{ rule: 'self == oldSelf', message: 'it cannot change: make another NutanixFailureDomain' }],
}

export const NutanixFailureDomain = resource(API_VERSION, 'NutanixFailureDomain', {
  ...COMMON,
  // No Cluster owns a domain, so `clusterctl move` takes it along only with this label.
  labels: { ...COMMON.labels, 'clusterctl.cluster.x-k8s.io/move': '' },
  shortNames: ['nfd'],
  spec: fields({
    prismElementCluster: Id.meta(IMMUTABLE).describe('The Prism Element cluster that runs its VMs. It cannot change.'),
    subnets: z.array(Id).min(1).max(32).meta(IMMUTABLE).describe('Its VMs get one NIC in each. They cannot change.'),
  })
    .meta({ mayBeAbsent: true })
    .describe("A place for VMs, which a Machine in this namespace chooses by the object's name."),
  status: z.object(conditionFields).describe('Whether anything holds up its deletion.'),
})
