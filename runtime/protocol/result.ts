import { z } from 'zod'
import { formatRequirements, OPERATORS } from '../kube/selector.ts'
import { groupBy } from '../util/collections.ts'
import { describeIssues, messageOf, truncate } from '../util/errors.ts'
import { decodeEvent, EVENT_TYPES, encodeEvent } from './cloud-event.ts'
import type { Answer } from './message.ts'

export const Read = z.object({
  kind: z.string(),
  namespace: z.string().optional(),
  /** Absent for a list. */
  name: z.string().optional(),
  /** Absent for a list, and for an object that did not exist. */
  version: z.string().optional(),
  selector: z
    .array(z.object({ key: z.string(), operator: z.enum(OPERATORS), values: z.array(z.string()).readonly() }))
    .optional(),
})
export type Read = z.output<typeof Read>

export const Write = z.object({
  kind: z.string(),
  namespace: z.string().optional(),
  name: z.string(),
  /** The version that the write made, when it is certain that no other writer's change is part of it. */
  version: z.string().optional(),
  /** The UID of the object, when the write removed it. */
  removed: z.string().optional(),
})
export type Write = z.output<typeof Write>

export const Sample = z.object({ name: z.string(), labels: z.record(z.string(), z.string()), value: z.number() })
export type Sample = z.output<typeof Sample>

const RunResult = z.object({
  /** `error` and `conflict` are retried with backoff; `permanent` waits for a change. */
  outcome: z.enum(['done', 'error', 'conflict', 'permanent']),
  error: z.string().optional(),
  /** The key's object does not exist. */
  gone: z.boolean().optional(),
  /** The schedule has nothing to do. */
  idle: z.boolean().optional(),
  /** The key has events that the sink has not taken yet. */
  hasUnsentEvents: z.boolean().optional(),
  /** Names the bundle that ran it. */
  build: z.string().optional(),
  requeueAfterMs: z.number().nonnegative().optional(),
  reads: z.array(Read),
  writes: z.array(Write),
  gauges: z.array(Sample),
  increments: z.array(Sample),
  enqueue: z.array(z.object({ function: z.string(), namespace: z.string().optional(), name: z.string().optional() })),
})
export type RunResult = z.output<typeof RunResult>

export function encodeResult(source: string, result: RunResult): Answer {
  return { status: 200, ...encodeEvent({ type: EVENT_TYPES.result, source, data: JSON.stringify(result) }) }
}

/** The data of a function's reply. Throws for anything else: Knative's own answers, or a 200 that was cut short. */
export function decodeReply(answer: Answer, type: string): unknown {
  if (answer.status !== 200) {
    throw new Error(`the function answered ${answer.status}: ${truncate(answer.body.trim(), 300) || '(no body)'}`)
  }
  try {
    const event = decodeEvent(answer)
    if (event.type !== type) throw new Error(`its type is ${event.type}`)
    return event.json()
  } catch (error) {
    throw new Error(`the function's answer is not a ${type} event: ${messageOf(error)}`)
  }
}

export function decodeResult(answer: Answer): RunResult {
  const result = RunResult.safeParse(decodeReply(answer, EVENT_TYPES.result))
  if (!result.success) throw new Error(`the function's result is invalid: ${describeIssues(result.error)}`)
  return result.data
}

/** Equal for two reads that subscribe to the same thing. */
export function readId({ kind, namespace, name, selector }: Read): string {
  return `${kind} ${namespace ?? ''}/${name ?? ''}${selector ? ` ${formatRequirements(selector)}` : ''}`
}

export const MAX_READS_PER_KIND = 200

/** Widens a long list of reads to whole namespaces, or the whole kind. The key then runs more often, never less. */
export function collapseReads(reads: readonly Read[]): Read[] {
  if (reads.length <= MAX_READS_PER_KIND) return [...reads]
  return [...groupBy(reads, (read) => read.kind)].flatMap(([kind, ofKind]): Read[] => {
    if (ofKind.length <= MAX_READS_PER_KIND) return ofKind
    const namespaces = new Set(ofKind.map((read) => read.namespace))
    if (namespaces.size > MAX_READS_PER_KIND || namespaces.has(undefined)) return [{ kind }]
    return [...namespaces].map((namespace) => ({ kind, namespace }))
  })
}
