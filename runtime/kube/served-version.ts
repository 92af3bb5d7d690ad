import { KindNotServedError } from './errors.ts'
import { apiVersionsOf, type KindRef } from './kind-ref.ts'

/**
 * Makes a request in the first version of the kind that the cluster serves. Nothing is remembered, so a version that
 * is added or removed takes effect at the next request.
 */
export async function inServedVersion<T>(kind: KindRef, request: (version: KindRef) => Promise<T>): Promise<T> {
  if (!kind.fallbacks) return request(kind)
  for (const apiVersion of apiVersionsOf(kind)) {
    try {
      return await request({ ...kind, apiVersion, fallbacks: undefined })
    } catch (error) {
      if (!(error instanceof KindNotServedError)) throw error
    }
  }
  throw new KindNotServedError(kind)
}
