/*
 * Cluster API reads a provider's status by the newest contract that both it and the provider's CRD name. This set's
 * CRDs name v1beta1 and v1beta2. CAPX's, which a user may keep, name only v1beta1.
 */

interface Progress {
  readonly ready?: boolean | undefined
  readonly initialization?: { provisioned?: boolean | undefined } | undefined
}

/** Whether the CRD that stores this status meets the v1beta2 contract. Only such a CRD defaults `initialization`. */
export function meetsV1beta2(stored: Progress | undefined): boolean {
  return stored?.initialization !== undefined
}

/** `status.initialization`, to go with `status.ready`. */
export function initializationOf(status: Progress): Progress['initialization'] {
  return meetsV1beta2(status) ? { provisioned: status.ready || undefined } : undefined
}
