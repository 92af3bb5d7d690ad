import { z } from 'zod'

export const UNIT_MS = { ns: 1e-6, us: 1e-3, ms: 1, s: 1000, min: 60_000, h: 3_600_000, d: 86_400_000 } as const
export type TimeUnit = keyof typeof UNIT_MS
const UNITS = Object.keys(UNIT_MS) as TimeUnit[]

export const TRACE_FLAGS = [
  ['--time-column <name>', "the trace's column of arrival times, by name, path (a.b) or position"],
  ['--date-column <name>', 'its column of dates, where the times have none'],
  ['--prompt-column <name>', 'its column of prompt tokens'],
  ['--output-column <name>', 'its column of generated tokens'],
  ['--model-column <name>', 'its column of models'],
  ['--time-unit <unit>', `of times that are numbers: ${UNITS.join(', ')}`],
  ['--date-order <order>', 'of dates such as 01/02/2024: day-first or month-first'],
  ['--all-models', "replay all of the trace's models as one"],
  ['--rows-are-requests', 'take each row as one request, despite a column of rates or counts'],
] as const

const column = z.string().min(1, 'expected the name of a column').optional()

export const TraceOptions = z.object({
  timeColumn: column,
  dateColumn: column,
  promptColumn: column,
  outputColumn: column,
  modelColumn: column,
  timeUnit: z.enum(UNITS, `expected one of ${UNITS.join(', ')}`).optional(),
  dateOrder: z.enum(['day-first', 'month-first'], 'expected day-first or month-first').optional(),
  allModels: z.boolean().optional(),
  rowsAreRequests: z.boolean().optional(),
})

export type TraceOptions = z.output<typeof TraceOptions> & { readonly model?: string | undefined }
