import type { Frame, Row } from './frame.ts'
import type { UsageName } from './scenario.ts'

export interface View {
  progress(message: string): void
  frame(frame: Frame): void
  /** @param facts The same, for programs. */
  say(text: string, facts: object): void
}

export interface ViewOptions {
  readonly json: boolean
  readonly usage: UsageName
}

type Output = Pick<NodeJS.WriteStream, 'write' | 'isTTY' | 'columns'>

/** Plain output repeats an unchanged variant this often, to show the load moving. */
const HEARTBEAT_SECONDS = 10

function line(cells: readonly (string | number)[]): string {
  const widths = [5, 5, 11, 5, 5, 6, 6, 7]
  return cells.map((cell, index) => String(cell).padEnd(widths[index] ?? 0)).join(' ')
}

function rowLine(
  { seconds, load }: Frame,
  { variant, cost, usage, queue, ready, replicas, desired, reason }: Row,
): string {
  const percent = usage === undefined ? '-' : `${Math.round(usage * 100)}%`
  return line([
    `${Math.floor(seconds)}s`,
    load,
    variant,
    cost,
    percent,
    queue ?? '-',
    `${ready}/${replicas}`,
    desired ?? '-',
    reason,
  ])
}

/** The rows that differ from the last frame in the given fields. */
function changesIn(fields: readonly (keyof Row)[]): (frame: Frame) => Row[] {
  let last: Frame | undefined
  return (frame) => {
    const changed = frame.rows.filter((row, index) => fields.some((field) => row[field] !== last?.rows[index]?.[field]))
    last = frame
    return changed
  }
}

function frameJson({ seconds, load, rows }: Frame, usageName: UsageName): string {
  const named = rows.map(({ variant, cost, usage, ...rest }) => ({ variant, cost, [usageName]: usage, ...rest }))
  return JSON.stringify({ type: 'frame', seconds, load, rows: named })
}

export function viewFor(output: Output, errors: Output, { json, usage }: ViewOptions): View {
  const progress = (message: string): void => void errors.write(`${message}\n`)
  const print = (text: string): void => void output.write(`${text}\n`)
  if (json) {
    const changes = changesIn(['ready', 'replicas', 'desired', 'reason'])
    return {
      progress,
      frame: (frame) => changes(frame).length > 0 && print(frameJson(frame, usage)),
      say: (_text, facts) => print(JSON.stringify(facts)),
    }
  }
  const header = line(['TIME', 'LOAD', 'VARIANT', 'COST', usage.toUpperCase(), 'QUEUE', 'READY', 'WANTED', 'REASON'])
  return { progress, ...(output.isTTY ? liveTable(output, header) : plainLines(print, header)) }
}

function plainLines(print: (text: string) => void, header: string): Omit<View, 'progress'> {
  const changes = changesIn(['ready', 'replicas', 'desired', 'reason'])
  let shownAt: number | undefined
  return {
    say: (text) => print(text),
    frame(frame) {
      if (shownAt === undefined) print(header)
      const changed = changes(frame)
      const isDue = shownAt === undefined || frame.seconds - shownAt >= HEARTBEAT_SECONDS
      if (isDue) shownAt = frame.seconds
      for (const row of isDue ? frame.rows : changed) print(rowLine(frame, row))
    },
  }
}

/** Each decision scrolls up as a line of its own, above a table that is redrawn in place. */
function liveTable(output: Output, header: string): Omit<View, 'progress'> {
  const decisions = changesIn(['desired'])
  let drawn = 0
  let isFirst = true
  return {
    say(text) {
      drawn = 0
      output.write(`${text}\n`)
    },
    frame(frame) {
      const history = [...(isFirst ? [header] : []), ...decisions(frame).map((row) => rowLine(frame, row))]
      isFirst = false
      // Cut to the terminal's width, as a wrapped line would spoil the count of lines to go back over.
      const table = ['', header, ...frame.rows.map((row) => rowLine(frame, row))].map((text) =>
        text.slice(0, (output.columns || 120) - 1),
      )
      const erase = drawn > 0 ? `\u001B[${drawn}F\u001B[J` : ''
      output.write(`${erase}${history.map((text) => `${text}\n`).join('')}\u001B[1m${table.join('\n')}\u001B[0m\n`)
      drawn = table.length
    },
  }
}
