import { z } from 'zod'
import type { Versions } from '../../api/versions.ts'
import { describeObject } from '../../kube/objects.ts'
import { Refusal } from '../../protocol/message.ts'
import { describeIssues, messageOf } from '../../util/errors.ts'
import { mayBeRounded, parseExactly, stringifyExactly } from '../../util/exact-integers.ts'
import type { Logger } from '../../util/logger.ts'
import { convertObject } from './convert.ts'

const ConversionReview = z.object({
  apiVersion: z.literal('apiextensions.k8s.io/v1'),
  request: z.object({
    uid: z.string(),
    desiredAPIVersion: z.string(),
    objects: z.array(
      z.looseObject({
        apiVersion: z.string(),
        metadata: z
          .looseObject({
            namespace: z.string().optional(),
            name: z.string().optional(),
            annotations: z.record(z.string(), z.string()).nullish(),
          })
          .optional(),
      }),
    ),
  }),
})

/**
 * Answers one ConversionReview, as JSON.
 *
 * @param json The text that `data` was parsed from.
 */
export function reviewConversion(declared: Versions, data: unknown, json: string, log: Logger): string {
  const parsed = ConversionReview.safeParse(mayBeRounded(data) ? parseExactly(json) : data)
  if (!parsed.success) throw new Refusal(400, `not a ConversionReview: ${describeIssues(parsed.error)}`)
  const { apiVersion, request } = parsed.data
  const answer = (response: object): string =>
    stringifyExactly({ apiVersion, kind: 'ConversionReview', response: { uid: request.uid, ...response } })
  const convertedObjects: object[] = []
  for (const object of request.objects) {
    try {
      convertedObjects.push(convertObject(declared, object, request.desiredAPIVersion))
    } catch (error) {
      const what = `${describeObject(declared.hub, object.metadata ?? {})} from ${object.apiVersion}`
      const message = `could not convert ${what} to ${request.desiredAPIVersion}: ${messageOf(error)}`
      log.error({ error: message }, 'a conversion failed')
      return answer({ result: { status: 'Failure', message } })
    }
  }
  return answer({ result: { status: 'Success' }, convertedObjects })
}
