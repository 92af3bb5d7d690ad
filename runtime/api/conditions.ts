import { z } from 'zod'
import { timestamp } from '../kube/time.ts'
import { truncate } from '../util/errors.ts'

/** An entry of a standard `status.conditions` list, as it is stored. */
export interface Condition {
  type: string
  status: 'True' | 'False' | 'Unknown'
  reason: string
  message: string
  lastTransitionTime: string
  observedGeneration?: number | undefined
}

/** What `setCondition` takes: a condition without its time. */
export interface ConditionUpdate {
  readonly type: string
  readonly status: boolean | 'Unknown'
  /** One CamelCase word that programs may match on. */
  readonly reason: string
  readonly message?: string | undefined
  readonly observedGeneration?: number | undefined
}

const MAX_MESSAGE_BYTES = 32768

/** The schema of a standard `status.conditions` list. */
export const conditions: z.ZodType<Condition[], Condition[]> = z
  .array(
    z.object({
      type: z.string().max(316).describe('What it is about.'),
      status: z.enum(['True', 'False', 'Unknown']).describe('Whether it holds.'),
      reason: z.string().max(1024).describe('The cause, in one word for programs.'),
      message: z.string().max(MAX_MESSAGE_BYTES).describe('The cause, for people.'),
      lastTransitionTime: z.string().meta({ format: 'date-time' }).describe('When `status` last changed.'),
      observedGeneration: z.int().nonnegative().describe('The generation that it was set for.').optional(),
    }),
  )
  .meta({ listKeys: ['type'] })

/** The form that Kubernetes asks of a condition's reason. */
const REASON = /^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$/

/** `Rolling out` as `RollingOut`. A reason may come from an outside system, and is no cause to fail a run. */
export function asReason(text: string): string {
  if (text === '' || REASON.test(text)) return text.slice(0, 1024)
  const joined = (text.match(/[A-Za-z0-9]+/g) ?? [])
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join('')
  return (/^[A-Z]/.test(joined) ? joined : `Reason${joined}`).slice(0, 1024)
}

/** A new list with one condition set. Its `lastTransitionTime` moves only when its status flips. */
export function setCondition(list: readonly Condition[] | undefined, update: ConditionUpdate, now: Date): Condition[] {
  const { type, reason, message = '', observedGeneration } = update
  const status = update.status === 'Unknown' ? 'Unknown' : update.status ? 'True' : 'False'
  const existing = list ?? []
  const previous = existing.find((condition) => condition.type === type)
  const next: Condition = {
    type,
    status,
    reason: asReason(reason),
    message: truncate(message, MAX_MESSAGE_BYTES),
    lastTransitionTime: previous?.status === status ? previous.lastTransitionTime : timestamp(now),
    ...(observedGeneration === undefined ? {} : { observedGeneration }),
  }
  return previous ? existing.map((condition) => (condition === previous ? next : condition)) : [...existing, next]
}
