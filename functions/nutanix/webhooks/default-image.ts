import { mutator } from 'ebbtide'
import { NutanixMachineTemplate } from '../api/index.ts'
import { webhookSettings } from '../settings.ts'

const PLACEHOLDER_NAME = 'PLACEHOLDER'
const PLACEHOLDER_UUID = '00000000-0000-0000-0000-000000000000'

/** A ClusterClass's template may leave its image for a patch to fill in, which CAPX's later CRDs would refuse. */
export const defaultImage: ReturnType<typeof mutator> = mutator(NutanixMachineTemplate, {
  path: '/mutate-infrastructure-cluster-x-k8s-io-v1beta1-nutanixmachinetemplate',
  settings: webhookSettings,
  mutate(template, { settings: { featureGates } }) {
    // A mutator also sees objects that the API server is about to refuse, and any part of those may be missing.
    const image = template.spec?.template?.spec?.image
    if (image?.type === 'name' && featureGates.DefaultToPlaceholderImageName) image.name ||= PLACEHOLDER_NAME
    if (image?.type === 'uuid' && featureGates.DefaultToPlaceholderImageUUID) image.uuid ||= PLACEHOLDER_UUID
    return template
  },
})
