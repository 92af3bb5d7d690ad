import { ApiError, hasStatus } from '../kube/errors.ts'

/** For a `catch`: adds to a 403 what the user must be granted, as an RBAC rule would say it. */
export function needing(permission: string, namespace: string): (error: unknown) => never {
  return (error) => {
    if (!hasStatus(error, 403)) throw error
    throw new ApiError(403, error.reason, `you need ${permission} in the namespace ${namespace}: ${error.message}`)
  }
}
