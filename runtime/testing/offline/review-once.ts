import jsonPatch from 'fast-json-patch'
import { operationsOf, type UserInfo } from '../../api/admission.ts'
import { type FunctionSet, isAdmission } from '../../api/function-set.ts'
import type { Operation } from '../../api/subresources.ts'
import { review } from '../../server/admission/review.ts'
import { asJson } from '../../util/json.ts'
import type { GivenObject } from './given.ts'
import { type Recorded, type Surroundings, startRecording } from './recording.ts'

type Sent = Pick<GivenObject, 'metadata'>

export interface ReviewOnceOptions<T extends Sent> extends Surroundings {
  /** What the request holds. For a delete, the stored object. */
  readonly object: T
  readonly oldObject?: Sent
  /** By default `UPDATE` if there is an old object, and else the first that the function declares. */
  readonly operation?: Operation
  readonly userInfo?: UserInfo
}

/** A validator's or a mutator's answer, and what it did. */
export interface RecordedReview<T = GivenObject> extends Recorded {
  readonly allowed: boolean
  /** Why it was denied. */
  readonly message: string | undefined
  readonly warnings: readonly string[]
  /** With a mutator's changes. */
  readonly object: T
}

interface Response {
  readonly allowed: boolean
  readonly status?: { readonly message: string }
  readonly warnings: string[]
  readonly patch?: string
}

/** Asks a validator or a mutator about one request, with no cluster. It throws if the function fails. */
export async function reviewOnce<T extends Sent>(
  set: FunctionSet,
  name: string,
  options: ReviewOnceOptions<T>,
): Promise<RecordedReview<T>> {
  const { host, declaration, finish } = await startRecording(set, name, options)
  if (!isAdmission(declaration)) throw new TypeError(`${name} is no validator or mutator: use runOnce`)
  const { oldObject, operation = oldObject ? 'UPDATE' : operationsOf(declaration)[0] } = options
  const namespace = declaration.target.namespaced ? (options.object.metadata.namespace ?? 'default') : undefined
  const placed = (sent: Sent): unknown => asJson({ ...sent, metadata: { ...sent.metadata, namespace } })
  const object = placed(options.object) as T
  const request = {
    ...{ uid: 'test', operation, namespace, name: object.metadata.name, subResource: declaration.subresource },
    ...(operation === 'DELETE' ? { oldObject: object } : { object, oldObject: oldObject && placed(oldObject) }),
    userInfo: options.userInfo ?? { username: 'someone' },
  }
  const body = JSON.stringify({ apiVersion: 'admission.k8s.io/v1', request })
  const invocation = { host, name, declaration, log: host.log }
  const answer = await review(invocation, JSON.parse(body), { headers: {}, body }, new AbortController().signal)
  const { allowed, status, warnings, patch } = answer.response as Response
  const changes = patch ? JSON.parse(Buffer.from(patch, 'base64').toString()) : []
  return {
    allowed,
    message: status?.message,
    warnings,
    object: jsonPatch.applyPatch(object, changes).newDocument,
    ...finish(),
  }
}
