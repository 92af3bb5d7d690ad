import { type Metadata, Quantity, timestamp } from 'ebbtide'
import { z } from 'zod'
import type { ContainerPolicy } from '../../api/tortoise.ts'
import { milli } from './amounts.ts'
import { parseAnnotation } from './annotation.ts'
import { entryFor, pairsOf, requestOf, scalingOf, withRequest } from './pairs.ts'
import { HOUR, type Requests, timeOf } from './state.ts'

/*
 * A template that asks for more than the stored request means either that Tortoise has shrunk it or that a user has
 * raised it. Only the template's earlier value tells which, so each Tortoise keeps that in an annotation.
 */

export const DECLARED_ANNOTATION = 'tortoise.ebbtide.dev/v1-declared'
/** Long enough for the VPA to have seen the load that the raise was meant for. */
const EDIT_HOLDS_FOR = 7 * 24 * HOUR

const Declaration = z.object({
  container: z.string(),
  resource: z.enum(['cpu', 'memory']),
  /** `0` when there is none. */
  request: z.string().refine((text) => Quantity.parse(text) !== undefined),
  editedAt: z.string().optional(),
  isRaised: z.boolean().optional(),
})
export type Declaration = z.output<typeof Declaration>

/** The requests that a template declares, marked where they were edited recently. */
export function noteEdits({ annotations }: Partial<Metadata>, declared: Requests, now: number): Declaration[] {
  const record = parseAnnotation(z.array(Declaration), annotations?.[DECLARED_ANNOTATION]) ?? []
  return pairsOf(declared).map((pair) => {
    const present = { ...pair, request: String(requestOf(declared, pair) ?? 0) }
    const last = record.find(({ container, resource }) => container === pair.container && resource === pair.resource)
    if (!last) return present
    const change = milli(present.request) - milli(last.request)
    const isRecent = timeOf(last.editedAt) + EDIT_HOLDS_FOR > now
    if (change === 0) return isRecent ? last : present
    return { ...present, editedAt: timestamp(now), isRaised: change > 0 || (isRecent && last.isRaised === true) }
  })
}

/** A raised request is a floor, and a resource that Tortoise does not scale follows any edit. */
export function honourEdits(
  requests: Requests,
  declarations: readonly Declaration[],
  policy: readonly ContainerPolicy[],
): Requests {
  return declarations.reduce((result, edit) => {
    if (!edit.editedAt || milli(edit.request) === 0 || !entryFor(result, edit.container)) return result
    const isAbove = milli(edit.request) > milli(requestOf(result, edit))
    const holds = scalingOf(policy, edit) === 'Off' || (edit.isRaised && isAbove)
    return holds ? withRequest(result, edit, edit.request) : result
  }, requests)
}
