import { z } from 'zod'
import { describeIssues, truncate } from '../util/errors.ts'
import { isJsonObject, parseJson } from '../util/json.ts'

/** One sample of an instant query's result. */
export interface Series {
  readonly labels: Readonly<Record<string, string>>
  /** May be NaN or infinite. */
  readonly value: number
}

export interface QueryResult {
  readonly series: readonly Series[]
  /** When there are any, the series may be incomplete: Thanos and remote read report a missing store this way. */
  readonly warnings: readonly string[]
}

/** One series of a range query's result. */
export interface RangeSeries {
  readonly labels: Series['labels']
  /** Oldest first. A step at which the series did not exist has none. */
  readonly samples: readonly { readonly atMs: number; readonly value: number }[]
}

export interface RangeResult extends Omit<QueryResult, 'series'> {
  readonly series: readonly RangeSeries[]
}

const Sample = z.object({ metric: z.record(z.string(), z.string()), value: z.tuple([z.number(), z.string()]) })
type Sample = z.output<typeof Sample>
const Success = z.object({
  status: z.literal('success'),
  warnings: z.array(z.string()).nullish(),
  /** VictoriaMetrics' way of saying the same as a warning. */
  isPartial: z.boolean().optional(),
  data: z.object({ resultType: z.literal('vector'), result: z.array(Sample).nullable() }),
})
/** Accepts what `Success` does without copying every sample, but cannot say which one is wrong. */
const SuccessInPlace = Success.extend({
  data: Success.shape.data.extend({
    result: z.custom<Sample[]>((result) => Array.isArray(result) && result.every(isSample)),
  }),
})
const RangeSuccess = Success.extend({
  data: z.object({
    resultType: z.literal('matrix'),
    result: z.array(z.object({ metric: Sample.shape.metric, values: z.array(Sample.shape.value) })).nullable(),
  }),
})
/** Some versions of Prometheus list advice on a query's style among the warnings. It says nothing of the data. */
const ADVICE = 'PromQL info:'
const Failure = z.object({ status: z.literal('error'), error: z.string() })
const OtherType = z.object({ data: z.object({ resultType: z.enum(['scalar', 'matrix', 'string']) }) })
const AnySamples = z.object({ data: z.object({ result: z.array(z.object({ histogram: z.unknown().optional() })) }) })

/** Reads the answer to an instant query, and throws with the server's own words if it is not a vector. */
export function parseQueryResponse(status: number, body: string): QueryResult {
  const json = unlessFailed(status, body)
  const inPlace = SuccessInPlace.safeParse(json)
  const parsed = inPlace.success ? inPlace : Success.safeParse(json)
  if (!parsed.success)
    throw new Error(`the answer ${misfitOf(json) ?? `is not an instant vector: ${describeIssues(parsed.error)}`}`)
  const { result } = parsed.data.data
  return {
    series: (result ?? []).map(({ metric, value: [, text] }) => ({ labels: metric, value: sampleValue(text) })),
    warnings: warningsOf(parsed.data),
  }
}

/** As `parseQueryResponse`, for a range query. */
export function parseRangeResponse(status: number, body: string): RangeResult {
  const parsed = RangeSuccess.safeParse(unlessFailed(status, body))
  if (!parsed.success) throw new Error(`the answer is not a range of numbers: ${describeIssues(parsed.error)}`)
  return {
    series: (parsed.data.data.result ?? []).map(({ metric, values }) => ({
      labels: metric,
      samples: values.map(([seconds, text]) => ({ atMs: Math.round(seconds * 1000), value: sampleValue(text) })),
    })),
    warnings: warningsOf(parsed.data),
  }
}

function unlessFailed(status: number, body: string): unknown {
  const json = status === 200 || body.startsWith('{') ? parseJson(body, `the answer (status ${status})`) : undefined
  const failure = Failure.safeParse(json).data?.error
  if (status !== 200 || failure) throw new Error(`it answered ${status}: ${truncate((failure ?? body).trim(), 300)}`)
  return json
}

function warningsOf({ warnings, isPartial }: Omit<z.output<typeof Success>, 'data'>): string[] {
  return [
    ...(warnings ?? []).filter((warning) => !warning.startsWith(ADVICE)),
    ...(isPartial ? ['the result is partial'] : []),
  ]
}

/** It alone ends an answer with `stats.seriesFetched`. */
export function isFromVictoriaMetrics(body: string): boolean {
  return /"stats":\s*\{\s*"seriesFetched"/.test(body.slice(-200))
}

function isSample(sample: unknown): boolean {
  if (!isJsonObject(sample)) return false
  const { metric, value } = sample
  if (!isJsonObject(metric) || !Array.isArray(value)) return false
  for (const name in metric) if (typeof metric[name] !== 'string') return false
  return value.length === 2 && Number.isFinite(value[0]) && typeof value[1] === 'string'
}

/** What is wrong with an answer that is valid for Prometheus, where the query is what must change. */
function misfitOf(json: unknown): string | undefined {
  const type = OtherType.safeParse(json).data?.data.resultType
  if (type) return `is a ${type}, not an instant vector${type === 'scalar' ? ': wrap the query in vector()' : ''}`
  if (!AnySamples.safeParse(json).data?.data.result.some(({ histogram }) => histogram)) return undefined
  return 'holds a native histogram: make it a number with histogram_quantile(), histogram_count() or the like'
}

function sampleValue(text: string): number {
  return text.trim() === '' ? Number.NaN : Number(text.replace(/Inf$/, 'Infinity'))
}
