import { html } from 'hono/html'
import type { Comparison } from './compare.ts'
import type { Experiment, Slice } from './replay.ts'
import { describeExperiment, scoreTable } from './summary.ts'

type Markup = ReturnType<typeof html>

interface Plot {
  readonly title: string
  readonly field: keyof Slice
  readonly timelines: Comparison['timelines']
  readonly isLogarithmic?: boolean
}

/** Told apart with any common colour vision. Policies take them in turn. */
const COLOURS = ['#d55e00', '#00875f', '#b8589a', '#0060b0', '#7a7a7a', '#a07800', '#3a9ad0', '#000000']

const AREA = { left: 48, right: 510, top: 10, bottom: 190 }

function ticksTo(most: number): number[] {
  const rough = (most || 1) / 5
  const unit = 10 ** Math.floor(Math.log10(rough))
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10)
  return Array.from({ length: Math.ceil((most || 1) / step) + 1 }, (_, index) => Number((index * step).toPrecision(6)))
}

function plot({ title, field, timelines, isLogarithmic }: Plot): Markup {
  const slices = Object.values(timelines).flat()
  const most = Math.max(...slices.map((slice) => slice[field]))
  const minutes = Math.max(1, ...slices.map(({ at }) => at / 60))
  const decades = Math.ceil(Math.log10(Math.max(most, 1)))
  const ticks = isLogarithmic ? Array.from({ length: decades + 3 }, (_, index) => 10 ** index / 100) : ticksTo(most)
  const share = (value: number): number =>
    isLogarithmic ? Math.log10(Math.max(value * 100, 1)) / (decades + 2) : value / (ticks.at(-1) ?? 1)
  const x = (minute: number): string => (AREA.left + (minute / minutes) * (AREA.right - AREA.left)).toFixed(1)
  const y = (value: number): string => (AREA.bottom - share(value) * (AREA.bottom - AREA.top)).toFixed(1)
  return html`<figure><figcaption>${title}</figcaption><svg viewBox="0 0 525 228" role="img" aria-label="${title}">
${ticks.map((tick) => html`<path d="M${AREA.left} ${y(tick)}H${AREA.right}"/><text x="42" y="${y(tick)}" dy="4" text-anchor="end">${tick}</text>`)}
${ticksTo(minutes)
  .filter((tick) => tick <= minutes)
  .map((tick) => html`<text x="${x(tick)}" y="206" text-anchor="middle">${tick}</text>`)}
<text x="280" y="223" text-anchor="middle">minutes</text>
${Object.entries(timelines).map(([name, timeline]) => html`<polyline class="${name}" points="${timeline.map((slice) => `${x(slice.at / 60)},${y(slice[field])}`).join(' ')}"><title>${name}</title></polyline>`)}
</svg></figure>`
}

/** One page with no scripts, which loads nothing. */
export async function renderReport(source: string, experiment: Experiment, comparison: Comparison): Promise<string> {
  const { timelines } = comparison
  const [header = [], ...rows] = scoreTable(comparison)
  const page = await html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Autoscaler simulation: ${source}</title>
<style>
body { font: 15px/1.4 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 1080px; margin: 20px auto; padding: 0 16px; overflow-wrap: anywhere }
h1 { font-size: 22px } .scores { overflow-x: auto } table { border-collapse: collapse; width: 100%; white-space: nowrap }
th, td { text-align: right; padding: 3px 10px; border-bottom: 1px solid #dde2e8 } tr > :first-child { text-align: left }
fieldset { border: 0; margin: 14px 0; padding: 0 } label { display: inline-block; margin-right: 18px; font-weight: 600 } input { accent-color: currentColor; color: inherit }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 12px } figure { margin: 0 } figcaption { font-weight: 600 }
text { font-size: 12px; fill: #556070 } path { stroke: #e4e8ed } polyline { fill: none; stroke: currentColor; stroke-width: 1.4 } polyline.forecast { stroke-width: 2.6 }
${Object.keys(timelines).map((name, index) => html`.${name} { color: ${COLOURS[index % COLOURS.length]} } body:has(.${name} input:not(:checked)) polyline.${name} { display: none }\n`)}
</style>
<h1>Autoscaler simulation: ${source}</h1>
<p>${describeExperiment(experiment)} Every policy acts through an HPA with the same delays, except in the row marked direct.</p>
<div class="scores"><table><thead><tr>${header.map((cell) => html`<th>${cell}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody></table></div>
<fieldset aria-label="Policies to plot">${Object.keys(timelines).map((name) => html`<label class="${name}"><input type="checkbox" checked> ${name}</label>`)}</fieldset>
<main>
${plot({ title: 'Load, in requests a second', field: 'requestsPerSecond', timelines: { load: timelines.forecast ?? [] } })}
${plot({ title: 'Replicas, loading ones included', field: 'replicas', timelines })}
${plot({ title: 'Latency: mean seconds to the first token', field: 'meanTtft', timelines, isLogarithmic: true })}
${plot({ title: 'Cost so far', field: 'cost', timelines })}
</main></html>
`
  return page.toString()
}
