import { ApiError, type Metadata } from 'ebbtide'

const INSTANCE_LABEL = 'wva.llmd.ai/controller-instance'
const EXCLUDE_ANNOTATION = 'wva.llmd.ai/exclude'

/** An installation without an instance name handles every variant, labelled or not. */
export function belongsToInstance({ labels }: Metadata, instance: string | undefined): boolean {
  return instance === undefined || labels?.[INSTANCE_LABEL] === instance
}

export function isExcluded(namespace: Metadata | undefined): boolean {
  return namespace?.annotations?.[EXCLUDE_ANNOTATION] === 'true'
}

/** A Namespace that we may not read is not excluded. */
export function ifForbidden<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof ApiError && error.status === 403) return fallback
    throw error
  }
}
