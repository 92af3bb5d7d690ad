import { ApiError, type KubeObject, type Metadata } from 'ebbtide'

/* Upstream's names. The data plane, dashboards and network policies select by them. */

const CONTROLLER = 'modelmesh-controller'
const MANAGED_BY = 'app.kubernetes.io/managed-by'

export const ANNOTATION_PREFIX = 'serving.kserve.io/'
export const SERVICE_LABEL = 'modelmesh-service'
export const MANAGED = { [MANAGED_BY]: CONTROLLER }
export const COMMON_LABELS = {
  ...MANAGED,
  'app.kubernetes.io/instance': CONTROLLER,
  'app.kubernetes.io/name': CONTROLLER,
}

export const DNS_LABEL = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/

export function isManaged({ labels }: Metadata): boolean {
  return labels?.[MANAGED_BY] === CONTROLLER
}

/** `c.createOrPatch` reads an absent object again. One that has appeared since may be a stranger's, so the run starts over. */
export function assertAsRead(read: KubeObject | undefined, found: KubeObject | undefined): void {
  if (found && !read) throw new ApiError(409, 'Conflict', `the ${found.kind} ${found.metadata.name} was made meanwhile`)
}

export function notOurs(kind: string, name: string): string {
  return `the ${kind} ${name} is not ModelMesh's, and is left alone: delete or rename it`
}
