import { isDeepStrictEqual } from 'node:util'
import jsonPatch from 'fast-json-patch'
import { z } from 'zod'
import {
  type AdmissionFunction,
  type AnyAdmissionContext,
  Denial,
  operationsOf,
  reviewsScale,
} from '../../api/admission.ts'
import { timeoutOf } from '../../api/describe.ts'
import { PermanentError } from '../../api/outcome.ts'
import { SUBRESOURCES } from '../../api/subresources.ts'
import { dryRunning } from '../../kube/dry-run.ts'
import type { KubeObject } from '../../kube/objects.ts'
import { matchesSelector } from '../../kube/selector.ts'
import { type Message, Refusal } from '../../protocol/message.ts'
import { UNVERIFIED_HEADER } from '../../protocol/run-event.ts'
import { describeIssues, messageOf } from '../../util/errors.ts'
import { mayBeRounded, parseExactly, stringifyExactly } from '../../util/exact-integers.ts'
import { copyOf, isJsonObject, type JsonObject } from '../../util/json.ts'
import { fieldOf, originsOf, rebase } from '../../util/rebase.ts'
import { clusterContext } from '../run/context.ts'
import { withinDeadline } from '../run/deadline.ts'
import { parseLeniently, parseObject } from '../run/parse-object.ts'
import { type Invocation, Run } from '../run/run.ts'
import { bookkeepingIn, changesOnlyManagers } from './bookkeeping.ts'
import { ownUsername } from './identity.ts'
import { asUpdate } from './scale-review.ts'

const object = z.custom<JsonObject>(isJsonObject, 'expected an object').nullish()

const AdmissionReview = z.object({
  apiVersion: z.literal('admission.k8s.io/v1'),
  request: z.object({
    uid: z.string(),
    operation: z.enum(['CREATE', 'UPDATE', 'DELETE', 'CONNECT']),
    namespace: z.string().optional(),
    name: z.string().optional(),
    subResource: z.string().optional(),
    userInfo: z.object({
      username: z.string().optional(),
      uid: z.string().optional(),
      groups: z.array(z.string()).optional(),
      extra: z.record(z.string(), z.array(z.string())).optional(),
    }),
    object,
    oldObject: object,
    dryRun: z.boolean().optional(),
  }),
})
type Request = z.output<typeof AdmissionReview>['request']

const WITHHELD =
  "the reason is in the operator's log, and is shown here once WEBHOOK_PATH_SECRET or WEBHOOK_CLIENT_CA is set"

type ReviewResult = Denial | jsonPatch.Operation[]

/**
 * Answers one AdmissionReview. A function that fails is a 503 and not a denial, so that the webhook's failure policy
 * decides what becomes of the request.
 *
 * @param message What `data` came in.
 */
export async function review(
  invocation: Omit<Invocation, 'key'> & { readonly declaration: AdmissionFunction },
  data: unknown,
  message: Message,
  caller: AbortSignal,
): Promise<JsonObject> {
  const parsed = AdmissionReview.safeParse(data)
  if (!parsed.success) throw new Refusal(400, `not an AdmissionReview: ${describeIssues(parsed.error)}`)
  const { request } = parsed.data
  const { host, declaration } = invocation
  const key = { namespace: request.namespace || undefined, name: request.name }
  const run = new Run({
    ...invocation,
    key,
    log: invocation.log.child({ ...key, operation: request.operation }),
    host: request.dryRun ? { ...host, dryRun: true, send: dryRunning(host.send) } : host,
  })
  const warnings: string[] = []
  // Anyone may have sent an unverified review, in order to learn what the function read.
  const isWithheld = (): boolean => message.headers[UNVERIFIED_HEADER] !== undefined && run.ledger.reads.length > 0
  const result = await withinDeadline(run, timeoutOf(run.name, declaration), caller, () =>
    decide(run, declaration, request, message.body, warnings),
  ).catch((error: unknown) => {
    if (error instanceof PermanentError) return new Denial(error.message)
    run.log.error({ error: messageOf(error) }, 'the review failed')
    throw new Refusal(
      503,
      `${run.fieldManager} failed: ${isWithheld() ? WITHHELD : run.secrets.mask(messageOf(error))}`,
    )
  })
  const denial = result instanceof Denial ? result.message : undefined
  if (isWithheld() && (denial !== undefined || warnings.length > 0))
    run.log.info({ denial, warnings }, 'withheld a reason')
  const shown = denial === undefined ? result : new Denial(isWithheld() ? WITHHELD : run.secrets.mask(denial))
  const response = {
    uid: request.uid,
    ...responseFor(shown),
    warnings: isWithheld() ? [] : warnings.map((warning) => run.secrets.mask(warning)),
  }
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response }
}

async function decide(
  run: Run,
  declaration: AdmissionFunction,
  asked: Request,
  json: string,
  warnings: string[],
): Promise<ReviewResult> {
  // A webhook configuration that was written for another program may ask about more than the function declares.
  const { operation } = asked
  if (!operationsOf(declaration).includes(operation)) return []
  const { subresource, objectSelector } = declaration
  const isWhole = !subresource || SUBRESOURCES[subresource].isWhole
  if (!isWhole && asked.subResource !== subresource) return []
  const isScale = asked.subResource === 'scale' && reviewsScale(declaration)
  const request = isScale ? { ...asked, ...(await asUpdate(run, declaration.target, asked.object)) } : asked
  // The API server finds no labels on a Scale, so it could not apply the selector.
  const labels = fieldOf(request.object?.metadata, 'labels') as KubeObject['metadata']['labels']
  if (isScale && objectSelector && !matchesSelector(objectSelector, labels)) return []
  const isOwnRequest = async (): Promise<boolean> => request.userInfo.username === (await ownUsername(run))
  // A webhook that refused these would keep the object from ever being deleted.
  const mayBlock = declaration.form === 'validator' || isLeaving(request)
  const bookkeeper = mayBlock && request.object && request.oldObject && bookkeepingIn(request.oldObject, request.object)
  if (bookkeeper === 'garbage collector' || (bookkeeper === 'runtime' && (await isOwnRequest()))) return []
  if (mayBlock && request.object && request.oldObject && changesOnlyManagers(request.oldObject, request.object))
    return []
  const sent = request.object ?? request.oldObject ?? {}
  for (const each of [request.object, request.oldObject]) run.secrets.note(declaration.target, each)
  const parsed = isWhole ? parseObject(declaration.target, sent) : { object: completed(request, sent) }
  if (parsed.problem !== undefined && declaration.form === 'validator' && !isLeaving(request)) {
    return new Denial(parsed.problem)
  }
  // A mutator may be what makes an object valid, and an invalid stored object must be deletable. So the function is
  // still called in both cases.
  const seen = parsed.problem === undefined ? parsed.object : parseLeniently(declaration.target, sent)
  // Kept here, so that a forgotten `return` cannot let a request through.
  let denial: Denial | undefined
  const c: AnyAdmissionContext = {
    ...clusterContext(run),
    // The context's type is that of a function with no subresource.
    operation: operation as AnyAdmissionContext['operation'],
    userInfo: request.userInfo,
    isOwnRequest,
    namespace: run.key.namespace,
    name: request.name || undefined,
    oldObject: ((isWhole ? request.oldObject : request.oldObject && completed(request, request.oldObject)) ??
      undefined) as KubeObject | undefined,
    // A warning becomes a header, and the API server drops one that holds a control character.
    warn: (message) => void warnings.push(message.replace(/\p{Cc}+/gu, ' ')),
    deny(message) {
      denial ??= new Denial(message)
      return denial
    },
  }
  const isMutable = declaration.form === 'mutator' && request.operation !== 'DELETE'
  const given = isMutable ? copyOf(seen) : seen
  const origins = isMutable ? originsOf(seen, given) : undefined
  let returned: unknown
  try {
    returned = await declaration.review(given, c)
  } catch (cause) {
    if (parsed.problem === undefined || cause instanceof PermanentError) throw cause
    throw new Error(`the object fails its schema (${parsed.problem})`, { cause })
  }
  if (denial) return denial
  if (returned !== undefined && !(declaration.form === 'mutator' && isJsonObject(returned) && 'metadata' in returned)) {
    throw new TypeError(`it must return c.deny(…)${declaration.form === 'mutator' ? ', the object' : ''} or nothing`)
  }
  if (!isMutable) return []
  const exact = mayBeRounded(sent) ? fieldOf(fieldOf(parseExactly(json), 'request'), 'object') : undefined
  const stored = isJsonObject(exact) ? exact : sent
  // A function that changes the object in place and returns nothing means those changes too.
  return jsonPatch.compare(stored, rebase(stored, seen, returned ?? given, origins) as JsonObject)
}

/** A Scale leaves out a count of zero, and the options of a CONNECT have no metadata. */
function completed({ subResource, namespace, name }: Request, sent: JsonObject): JsonObject {
  const spec = subResource === 'scale' && { spec: { replicas: fieldOf(sent.spec, 'replicas') ?? 0 } }
  return { metadata: { namespace, name }, ...sent, ...spec }
}

/** A delete, or an update that leaves the spec of a terminating object as it is. */
function isLeaving({ operation, object, oldObject }: Request): boolean {
  const isTerminating = fieldOf(oldObject?.metadata, 'deletionTimestamp') !== undefined
  return operation === 'DELETE' || (isTerminating && isDeepStrictEqual(object?.spec, oldObject?.spec))
}

function responseFor(result: ReviewResult): JsonObject {
  if (result instanceof Denial) return { allowed: false, status: { code: 403, message: result.message } }
  if (result.length === 0) return { allowed: true }
  return { allowed: true, patchType: 'JSONPatch', patch: Buffer.from(stringifyExactly(result)).toString('base64') }
}
