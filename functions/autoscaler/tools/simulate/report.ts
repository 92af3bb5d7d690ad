import { html } from 'hono/html'
import { COLOURS, legendOf, renderPage, table } from '../page.ts'
import { USUAL_ATTAINMENT } from './advice.ts'
import type { Comparison } from './compare.ts'
import type { Experiment } from './experiment.ts'
import { missesAgainstHours, overTime } from './plots.ts'
import { describeExperiment, describeRivals, RIVAL_NAMES, rivalTable, scoreTable, warningsIn } from './summary.ts'

const DASHES: Record<keyof typeof RIVAL_NAMES, string> = {
  fixed: 'none',
  hpa: '7 3',
  llmd: '7 3 1 3',
  clairvoyant: '1 3',
}

export function renderReport(
  source: string,
  experiment: Experiment,
  comparison: Comparison,
  advice?: string,
): Promise<string> {
  const { timelines, rivals } = comparison
  const curves =
    rivals &&
    html`<section>${missesAgainstHours(comparison, rivals, experiment.attainment ?? USUAL_ATTAINMENT)}
<p>${Object.entries(RIVAL_NAMES).map(([name, label]) => legendOf(`rival ${name}`, label))}</p></section>`
  const style = html`fieldset { border: 0; margin: 14px 0; padding: 0 } label { display: inline-block; margin-right: 18px; font-weight: 600 } input { accent-color: currentColor; color: inherit }
polyline.forecast { stroke-width: 2.6 } circle { fill: currentColor; stroke: #fff } .rival { color: #1c2430; stroke-width: 1.1 }
section { max-width: 760px; margin: 0 auto } section p { text-align: center; margin-top: 0 }
${Object.entries(DASHES).map(([name, dashes]) => html`.${name} { stroke-dasharray: ${dashes} }\n`)}
${Object.keys(timelines).map((name, index) => html`.${name} { color: ${COLOURS[index % COLOURS.length]} } body:has(.${name} input:not(:checked)) svg .${name} { display: none }\n`)}`
  const body = html`${advice && html`<p><strong>${advice}</strong></p>`}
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
${rivals && html`<p>${describeRivals(rivals)}</p>${table(rivalTable(comparison, rivals))}`}`
  return renderPage(`Autoscaler simulation: ${source}`, style, body)
}
