import { html } from 'hono/html'
import { sum } from '../../model/sum.ts'
import { nameOf } from '../models/find.ts'
import { COLOURS, legendOf, type Markup, renderPage, table } from '../page.ts'
import { allowedLine, figure, linear } from '../plot.ts'
import type { Steps } from './courses.ts'
import { type Comparison, comparisonTable, describeComparison, LABELS, verdictOn } from './summary.ts'

/** Milliseconds since the start, and a value. NaN breaks the line. */
type Line = readonly (readonly [atMs: number, value: number])[]
type Lines = Readonly<Partial<Record<keyof typeof LABELS | 'load', Line>>>

const MEANS = 240
const HOUR_MS = 3_600_000

/** Each run of known values, with only the points at which its level changes. */
function stairsOf(line: Line, endMs: number): Line[] {
  const runs: [number, number][][] = [[]]
  for (const [index, [atMs, value]] of line.entries()) {
    const [run = [], until] = [runs.at(-1), line[index + 1]?.[0] ?? endMs]
    if (!Number.isFinite(value)) runs.push([])
    else if (run.at(-1)?.[1] === value) run.splice(-1, 1, [until, value])
    else run.push([atMs, value], [until, value])
  }
  return runs.filter((run) => run.length > 0)
}

function plot(title: string, spanMs: number, lines: Lines, { allowed = 0, leastStep = 0 } = {}): Markup {
  const [unit, unitMs] = spanMs > 3 * HOUR_MS ? ['hours', HOUR_MS] : ['minutes', 60_000]
  const values = Object.values(lines).flatMap((line) => line.map(([, value]) => value).filter(Number.isFinite))
  const up = linear(Math.max(1.2 * allowed, ...values), { leastStep })
  return figure(title, unit, linear(spanMs / unitMs, { endsOnTick: false }), up, (place) => {
    const pointsOf = (run: Line): string =>
      run.map(([atMs, value]) => place(Math.min(spanMs, Math.max(0, atMs)) / unitMs, value)).join(' ')
    const drawn = Object.entries(lines).flatMap(([name, line]) =>
      stairsOf(line, spanMs).map((run) => html`<polyline class="${name}" points="${pointsOf(run)}"/>`),
    )
    return html`${allowed > 0 && allowedLine(place, allowed)}${drawn}`
  })
}

export function renderComparison(comparison: Comparison): Promise<string> {
  const { model, courses, actual, own, notes } = comparison
  const { fromMs, stepMs, count } = courses.grid
  const spanMs = count * stepMs
  const lineOf = (steps: Iterable<number> = []): Line => [...steps].map((value, step) => [step * stepMs, value])
  const width = Math.ceil(count / MEANS)
  const meansOf = (steps: Steps): Line =>
    Array.from({ length: Math.ceil(count / width) }, (_, index) => {
      const known = [...steps.subarray(index * width, (index + 1) * width)].filter(Number.isFinite)
      return [index * width * stepMs, sum(known, (each) => each) / known.length]
    })
  const [requests, missed] = [meansOf(courses.requests), meansOf(courses.missed)]
  const misses = {
    actual: missed.map(([atMs, rate], index) => [atMs, (100 * rate) / (requests[index]?.[1] ?? 0)] as const),
    own: own.simulated?.misses.map(([atMs, share]) => [atMs - fromMs, 100 * share] as const) ?? [],
  }
  const whole = { leastStep: 1 }
  const variants = [...courses.actual].map(([name, steps]) =>
    plot(`Replicas of ${name}`, spanMs, { actual: lineOf(steps), own: lineOf(courses.own.get(name)) }, whole),
  )
  const style = html`.actual { color: ${COLOURS[0]}; stroke-width: 2.6 } .own { color: ${COLOURS[3]} } main { margin-bottom: 14px } li { margin: 3px 0 }`
  const body = html`<p><strong>${verdictOn(comparison)}</strong></p>
<p>${describeComparison(comparison)}</p>
${table(comparisonTable(comparison))}
<p>${Object.entries(LABELS).map(([name, label]) => legendOf(name, label))}</p>
<main>
${plot('Load, in requests a second', spanMs, { load: requests })}
${plot('GPUs', spanMs, { actual: lineOf(actual.gpus), own: lineOf(own.gpus) }, whole)}
${plot('Requests missed, in %: measured, and simulated in shadow', spanMs, misses, { allowed: 100 * (1 - model.spec.objective.attainment) })}
${plot('Cost an hour', spanMs, { actual: lineOf(actual.costPerHour), own: lineOf(own.costPerHour) })}
${variants.length > 1 && variants}
</main>
<ul>${notes.map((note) => html`<li>${note}</li>`)}</ul>`
  return renderPage(`Shadow comparison: ${nameOf(model)}`, style, body)
}
