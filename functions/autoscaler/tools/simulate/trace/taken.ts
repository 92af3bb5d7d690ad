import { counted, describeDate, describeSpan, LONGEST_DAYS, type Window } from '../window.ts'
import type { Collected } from './collector.ts'
import { isTooLong } from './extent.ts'
import type { Layout } from './layout.ts'
import { UNIT_MS } from './options.ts'
import { quoted, type Table } from './table.ts'
import { isEpochMs } from './unit.ts'

/** All that was read from a trace. */
export interface Reading<Fields> extends Collected {
  readonly format: Table<Fields>['format']
  readonly layout: Layout<Fields>
  readonly model: string | undefined
  readonly otherModels: number
}

const UNIT_NAMES = {
  ns: 'nanoseconds',
  us: 'microseconds',
  ms: 'milliseconds',
  s: 'seconds',
  min: 'minutes',
  h: 'hours',
  d: 'days',
} as const

/** A dashboard's export has a row for each step, and no step is shorter than this. */
const SHORTEST_STEP_SECONDS = 10

const describeTime = (ms: number): string => (isEpochMs(ms) ? describeDate(ms) : describeSpan(ms))

const hasNumbers = ({ timeKind }: Layout<never>): boolean => timeKind !== 'moment' && timeKind !== 'clock'

/** Throws where what was read cannot be what was meant. */
export function checkReading<Fields>(reading: Reading<Fields>, { from, to }: Window): void {
  const { load, first, last, ofFile, rejected, layout } = reading
  if (load.at.length === 0 && rejected > 0)
    throw new Error(
      `no request has token counts in ${quoted(layout.prompt.name)} and ${quoted(layout.output.name)}: name other columns with --prompt-column and --output-column`,
    )
  if (load.at.length === 0) {
    const hint = [from?.kind, to?.kind].includes('date') && !isEpochMs(ofFile.first) ? ', with no dates' : ''
    throw new Error(
      `no request lies between --from and --to: its times run from ${describeTime(ofFile.first)} to ${describeTime(ofFile.last)}${hint}`,
    )
  }
  if (isTooLong(last - first))
    throw new Error(
      `the requests between --from and --to span ${describeSpan(last - first)}: take at most ${LONGEST_DAYS} days`,
    )
  // A spreadsheet's serial dates for the years 2000 to 2100, which would pass for seconds.
  const isSerial = ofFile.first >= 36_526_000 && ofFile.last < 73_051_000 && ofFile.ms <= LONGEST_DAYS * 1000
  if (isSerial && hasNumbers(layout) && layout.unit.toldBy === 'default')
    throw new Error(
      `line ${ofFile.firstLine}: the time looks like a spreadsheet's count of days: give --time-unit d, or s if it is seconds`,
    )
}

function stepOf({ at }: Collected['load']): number | undefined {
  const step = at[1] ?? 0
  return at.length >= 10 && step >= SHORTEST_STEP_SECONDS && at.every((time, row) => time === row * step)
    ? step
    : undefined
}

/** What was taken, for people and for `--json`. */
export function describeReading<Fields>(file: string, reading: Reading<Fields>): { lines: string[]; json: object } {
  const { load, first, last, format, layout, model, dateOrder } = reading
  const { rejected, otherModels, outsideWindow, withoutOutput } = reading
  const { time, date, prompt, output, unit } = layout
  const requests = load.at.length
  const timeUnit = hasNumbers(layout) ? UNIT_NAMES[unit.unit] : 'dates'
  const howTimed = hasNumbers(layout)
    ? `in ${timeUnit}, by ${unit.toldBy}`
    : `as dates, ${dateOrder ? `${dateOrder}, ` : ''}in UTC unless they give a zone`
  const columns = [
    `time from ${date ? `${quoted(date.name)} and ` : ''}${quoted(time.name)} (${howTimed})`,
    `prompt tokens from ${quoted(prompt.name)}`,
    `generated tokens from ${quoted(output.name)}`,
    layout.model && model !== undefined && `the model ${quoted(model)} from ${quoted(layout.model.name)}`,
  ]
  const skipped = [
    rejected > 0 && `${counted(rejected, 'rejected request')} with no token counts`,
    otherModels > 0 && `${counted(otherModels, 'row')} of other models`,
    outsideWindow > 0 && `${counted(outsideWindow, 'row')} outside the window`,
  ].filter(Boolean)
  const step = stepOf(load)
  const notes = [
    withoutOutput > 0 && `Replayed with one generated token: ${counted(withoutOutput, 'request')} that had none.`,
    unit.isDoubtful &&
      `Few requests for so long. As milliseconds they would span ${describeSpan((last - first) / UNIT_MS.s)}: if so, give --time-unit ms.`,
    step &&
      `The rows are exactly ${describeSpan(step * 1000)} apart. Each was taken as one request, and not as a total.`,
  ].filter((note) => typeof note === 'string')
  return {
    lines: [
      `Took ${counted(requests, 'request')} over ${describeSpan(last - first)} from ${file} (${format}), ${describeTime(first)} to ${describeTime(last)}.`,
      `Columns: ${columns.filter(Boolean).join(', ')}.`,
      ...(skipped.length > 0 ? [`Skipped ${skipped.join(', ')}.`] : []),
      ...notes,
    ],
    json: {
      source: 'trace',
      format,
      columns: {
        time: time.name,
        date: date?.name,
        prompt: prompt.name,
        output: output.name,
        model: layout.model?.name,
      },
      timeUnit,
      timeUnitToldBy: hasNumbers(layout) ? unit.toldBy : undefined,
      dateOrder,
      model,
      requests,
      spanSeconds: (last - first) / 1000,
      from: describeTime(first),
      to: describeTime(last),
      skipped: { rejected, otherModels, outsideWindow },
      notes,
    },
  }
}
