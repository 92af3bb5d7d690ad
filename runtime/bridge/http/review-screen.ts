import { z } from 'zod'
import type { KubeClient } from '../../kube/client.ts'
import { KindNotServedError } from '../../kube/errors.ts'
import { type KindRef, kindId } from '../../kube/kind-ref.ts'
import type { Clock } from '../../util/clock.ts'
import { withDeadline } from '../../util/deadline.ts'

const Asked = z.object({
  apiVersion: z.literal('admission.k8s.io/v1'),
  request: z.object({ uid: z.string(), namespace: z.string().min(1) }),
})

/** The API server waits 2 s longer than a function's timeout, so a review that follows a failed lookup can still end. */
const LOOKUP_MS = 1500
/** A namespace that was found in use costs no further request for this long. One that was not is never remembered. */
const REMEMBERED_MS = 60_000

/**
 * Answers the reviews from namespaces in which a webhook has nothing to do, so that they do not wake its function. It
 * asks the API server, because a standby has no watches, and a watch may lag.
 */
export class ReviewScreen {
  readonly #kube: KubeClient
  readonly #clock: Clock
  readonly #inUse = new Set<string>()
  #clearedAt = 0

  constructor(kube: KubeClient, clock: Clock) {
    this.#kube = kube
    this.#clock = clock
  }

  /** The AdmissionReview that allows the request, or `undefined` to ask the function, as on any doubt. */
  async answer(body: string, beside: KindRef, signal: AbortSignal): Promise<object | undefined> {
    try {
      const { apiVersion, request } = Asked.parse(JSON.parse(body))
      if (await this.#holdsAny(beside, request.namespace, signal)) return undefined
      return { apiVersion, kind: 'AdmissionReview', response: { uid: request.uid, allowed: true } }
    } catch {
      return undefined
    }
  }

  async #holdsAny(kind: KindRef, namespace: string, signal: AbortSignal): Promise<boolean> {
    const [clock, id] = [this.#clock, `${kindId(kind)} ${namespace}`]
    if (clock.elapsed() - this.#clearedAt > REMEMBERED_MS) {
      this.#inUse.clear()
      this.#clearedAt = clock.elapsed()
    }
    if (this.#inUse.has(id)) return true
    const holdsAny = await withDeadline({ clock, ms: LOOKUP_MS, what: `listing ${kind.plural}`, signal }, (bounded) =>
      this.#kube.until(bounded).hasAny(kind, namespace),
    ).catch((error: unknown) => (error instanceof KindNotServedError ? false : Promise.reject(error)))
    if (holdsAny) this.#inUse.add(id)
    return holdsAny
  }
}
