import type { Frame, Row } from './frame.ts'
import type { UsageName } from './scenario.ts'

export interface View {
  progress(message: string): void
  heading(text: string): void
  frame(frame: Frame): void
  /** @param facts The same, for programs. */
  say(text: string, facts: object): void
}

export interface ViewOptions {
  readonly json: boolean
  readonly usage: UsageName
}

type Output = Pick<NodeJS.WriteStream, 'write'>

/** The holds that are part of the story. The others come and go with each new replica. */
const TOLD_HOLDS = ['PodsBeingReplaced', 'Unschedulable']

function line(cells: readonly (string | number)[]): string {
  const widths = [5, 5, 15, 9]
  return cells.map((cell, index) => String(cell).padEnd(widths[index] ?? 0)).join(' ')
}

function frameJson({ act, seconds, load, rows }: Frame, usageName: UsageName): string {
  const named = rows.map(({ variant, cost, usage, ...rest }) => ({ variant, cost, [usageName]: usage, ...rest }))
  return JSON.stringify({ type: 'frame', act, seconds, load, rows: named })
}

export function viewFor(output: Output, errors: Output, { json, usage }: ViewOptions): View {
  const progress = (message: string): void => void errors.write(`${message}\n`)
  const print = (text: string): void => void output.write(`${text}\n`)
  if (!json) return { progress, say: print, ...changeTable(print) }
  let last: string | undefined
  return {
    progress,
    heading() {},
    frame(frame) {
      const state = JSON.stringify(
        frame.rows.map(({ ready, replicas, desired, reason }) => [ready, replicas, desired, reason]),
      )
      if (state !== last) print(frameJson(frame, usage))
      last = state
    },
    say: (_text, facts) => print(JSON.stringify(facts)),
  }
}

/** A line for each new count, and for each hold the first time that it comes in an act. */
function changeTable(print: (text: string) => void): Pick<View, 'heading' | 'frame'> {
  const rowsBefore = new Map<string, Row>()
  const told = new Set<string>()
  let hasHeader = false

  function changeIn(row: Row): string | undefined {
    const { variant, desired, hold = '' } = row
    const before = rowsBefore.get(variant) ?? row
    rowsBefore.set(variant, row)
    if (before.desired !== desired) return `${before.desired} → ${desired}`
    if (hold === before.hold || !TOLD_HOLDS.includes(hold) || told.has(hold)) return undefined
    told.add(hold)
    return `${desired}`
  }

  return {
    heading(text) {
      if (!hasHeader) print(line(['TIME', 'LOAD', 'VARIANT', 'REPLICAS', 'REASON']))
      hasHeader = true
      told.clear()
      print(`-- ${text}`)
    },
    frame({ seconds, load, rows }) {
      for (const row of rows) {
        const change = changeIn(row)
        if (change) print(line([`${Math.floor(seconds)}s`, load, row.variant, change, row.reason]))
      }
    },
  }
}
