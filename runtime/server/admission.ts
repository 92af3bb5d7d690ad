import jsonPatch from 'fast-json-patch'
import { z } from 'zod'
import { type AdmissionFunction, type AnyAdmissionContext, Denial, operationsOf } from '../author/admission.ts'
import { timeoutOf } from '../author/describe.ts'
import { PermanentError } from '../author/outcome.ts'
import { dryRunning } from '../kube/dry-run.ts'
import type { KubeObject } from '../kube/objects.ts'
import { Refusal } from '../protocol/message.ts'
import { describeIssues, messageOf } from '../support/errors.ts'
import { asJson, isJsonObject, type JsonObject } from '../support/json.ts'
import { clusterContext } from './context.ts'
import { withinDeadline } from './execute.ts'
import { ownUsername } from './identity.ts'
import { parseObject } from './parse-object.ts'
import { type Invocation, Run } from './run.ts'

const object = z.custom<JsonObject>(isJsonObject, 'expected an object').nullish()

const AdmissionReview = z.object({
  apiVersion: z.literal('admission.k8s.io/v1'),
  request: z.object({
    uid: z.string(),
    operation: z.enum(['CREATE', 'UPDATE', 'DELETE', 'CONNECT']),
    namespace: z.string().optional(),
    name: z.string().optional(),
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

type Verdict = Denial | jsonPatch.Operation[]

/**
 * Answers one AdmissionReview. A function that fails is a 503 and not a denial, so that the webhook's failure policy
 * decides what becomes of the request.
 */
export async function review(
  invocation: Omit<Invocation, 'key'> & { readonly declaration: AdmissionFunction },
  data: unknown,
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
  const verdict = await withinDeadline(run, timeoutOf(run.name, declaration), caller, () =>
    decide(run, declaration, request, warnings),
  ).catch((error: unknown) => {
    if (error instanceof PermanentError) return new Denial(error.message)
    run.log.error({ error: messageOf(error) }, 'the review failed')
    throw new Refusal(503, `${run.fieldManager} failed: ${messageOf(error)}`)
  })
  const response = { uid: request.uid, ...responseFor(verdict), warnings }
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response }
}

async function decide(
  run: Run,
  declaration: AdmissionFunction,
  request: Request,
  warnings: string[],
): Promise<Verdict> {
  // A webhook configuration that was written for another program may ask about more than the function declares.
  if (request.operation === 'CONNECT' || !operationsOf(declaration).includes(request.operation)) return []
  const sent = request.object ?? request.oldObject ?? {}
  const parsed = parseObject(declaration.target, sent)
  if (parsed.problem !== undefined) {
    // An object that is already stored invalid must stay deletable, and a mutator leaves refusing to the validators.
    const isLeaving = request.operation === 'DELETE' || (isJsonObject(sent.metadata) && sent.metadata.deletionTimestamp)
    return isLeaving || declaration.form === 'mutator' ? [] : new Denial(parsed.problem)
  }
  // Kept here, so that a forgotten `return` cannot let a request through.
  let denial: Denial | undefined
  const c: AnyAdmissionContext = {
    ...clusterContext(run),
    operation: request.operation,
    userInfo: request.userInfo,
    isOwnRequest: async () => request.userInfo.username === (await ownUsername(run)),
    namespace: run.key.namespace,
    oldObject: (request.oldObject ?? undefined) as KubeObject | undefined,
    // A warning becomes a header, and the API server drops one that holds a control character.
    warn: (message) => void warnings.push(message.replace(/\p{Cc}+/gu, ' ')),
    deny(message) {
      denial ??= new Denial(message)
      return denial
    },
  }
  const isMutable = declaration.form === 'mutator' && request.operation !== 'DELETE'
  const given = isMutable ? structuredClone(parsed.object) : parsed.object
  const returned = await declaration.review(given, c)
  if (denial) return denial
  if (returned !== undefined && !(declaration.form === 'mutator' && isJsonObject(returned) && 'metadata' in returned)) {
    throw new TypeError(`it must return c.deny(…)${declaration.form === 'mutator' ? ', the object' : ''} or nothing`)
  }
  if (!isMutable) return []
  // A function that changes the object in place and returns nothing means those changes too.
  return jsonPatch.compare(sent, withChanges(sent, asJson(parsed.object), asJson(returned ?? given)) as JsonObject)
}

/** `sent`, with what the function changed from `given` to `returned`. Fields that the schema stripped are kept. */
function withChanges(sent: unknown, given: unknown, returned: unknown): unknown {
  if (JSON.stringify(given) === JSON.stringify(returned)) return sent
  if (Array.isArray(sent) && Array.isArray(given) && Array.isArray(returned)) {
    const originals = new Map(given.map((item, index) => [JSON.stringify(item), sent[index]]))
    const isInPlace = given.length === returned.length
    return returned.map(
      (item, index) =>
        originals.get(JSON.stringify(item)) ?? (isInPlace ? withChanges(sent[index], given[index], item) : item),
    )
  }
  if (!isJsonObject(sent) || !isJsonObject(given) || !isJsonObject(returned)) return returned
  const unseen = Object.entries(sent).filter(([name]) => !Object.hasOwn(given, name))
  const seen = Object.entries(returned).map(([name, value]) => [name, withChanges(sent[name], given[name], value)])
  return Object.fromEntries([...unseen, ...seen].filter(([, value]) => value !== undefined))
}

function responseFor(verdict: Verdict): JsonObject {
  if (verdict instanceof Denial) return { allowed: false, status: { code: 403, message: verdict.message } }
  if (verdict.length === 0) return { allowed: true }
  return { allowed: true, patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(verdict)).toString('base64') }
}
