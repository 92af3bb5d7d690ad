import { html } from 'hono/html'
import { USUAL_ATTAINMENT } from './advice.ts'
import type { Comparison } from './compare.ts'
import type { Experiment } from './experiment.ts'
import { type Markup, missesAgainstHours, overTime } from './plots.ts'
import { describeExperiment, describeRivals, RIVAL_NAMES, rivalTable, scoreTable, warningsIn } from './summary.ts'

/** Told apart with any common colour vision. Policies take them in turn. */
const COLOURS = ['#d55e00', '#00875f', '#b8589a', '#0060b0', '#7a7a7a', '#a07800', '#3a9ad0', '#000000']

const DASHES: Record<keyof typeof RIVAL_NAMES, string> = {
  fixed: 'none',
  hpa: '7 3',
  llmd: '7 3 1 3',
  clairvoyant: '1 3',
}

function table([header = [], ...rows]: string[][]): Markup {
  return html`<div class="scores"><table><thead><tr>${header.map((cell) => html`<th>${cell}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody></table></div>`
}

/** One page with no scripts, which loads nothing. */
export async function renderReport(
  source: string,
  experiment: Experiment,
  comparison: Comparison,
  advice?: string,
): Promise<string> {
  const { timelines, rivals } = comparison
  const curves =
    rivals &&
    html`<section>${missesAgainstHours(comparison, rivals, experiment.attainment ?? USUAL_ATTAINMENT)}
<p>${Object.entries(RIVAL_NAMES).map(([name, label]) => html`<span><svg viewBox="0 0 36 8" aria-hidden="true"><polyline class="rival ${name}" points="0,4 36,4"/></svg> ${label}</span>`)}</p></section>`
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
circle { fill: currentColor; stroke: #fff } .rival { color: #1c2430; stroke-width: 1.1 } path.allowed { stroke: #c03030 }
section { max-width: 760px; margin: 0 auto } section p { text-align: center; margin-top: 0 } span { display: inline-block; margin: 0 9px } span svg { width: 36px }
${Object.entries(DASHES).map(([name, dashes]) => html`.${name} { stroke-dasharray: ${dashes} }\n`)}
${Object.keys(timelines).map((name, index) => html`.${name} { color: ${COLOURS[index % COLOURS.length]} } body:has(.${name} input:not(:checked)) svg .${name} { display: none }\n`)}
</style>
<h1>Autoscaler simulation: ${source}</h1>
${advice && html`<p><strong>${advice}</strong></p>`}
<p>${describeExperiment(experiment, comparison)} Every policy acts through an HPA with the same delays, except in a row marked direct.</p>
${table(scoreTable(comparison))}
${warningsIn(comparison).map((warning) => html`<p>${warning}</p>`)}
<fieldset aria-label="Policies to plot">${Object.keys(timelines).map((name) => html`<label class="${name}"><input type="checkbox" checked> ${name}</label>`)}</fieldset>
${curves}
<main>
${overTime('Load, in requests a second', 'requestsPerSecond', { load: Object.values(timelines)[0] ?? [] })}
${overTime('Replicas, loading ones included', 'replicas', timelines)}
${overTime('Latency: mean seconds to the first token', 'meanTtft', timelines, { isLogarithmic: true })}
${overTime('Cost so far', 'cost', timelines)}
</main>
${rivals && html`<p>${describeRivals(rivals)}</p>${table(rivalTable(comparison, rivals))}`}</html>
`
  return page.toString()
}
