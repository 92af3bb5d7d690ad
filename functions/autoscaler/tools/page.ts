import { html } from 'hono/html'

export type Markup = ReturnType<typeof html>

/** Told apart with any common colour vision. */
export const COLOURS = ['#d55e00', '#00875f', '#b8589a', '#0060b0', '#7a7a7a', '#a07800', '#3a9ad0', '#000000']

export function table([header = [], ...rows]: readonly (readonly string[])[]): Markup {
  return html`<div class="scores"><table><thead><tr>${header.map((cell) => html`<th>${cell}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody></table></div>`
}

/** One page with no scripts, which loads nothing. */
export async function renderPage(title: string, style: Markup, body: Markup): Promise<string> {
  const page = await html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>
body { font: 15px/1.4 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 1080px; margin: 20px auto; padding: 0 16px; overflow-wrap: anywhere }
h1 { font-size: 22px } .scores { overflow-x: auto } table { border-collapse: collapse; width: 100%; white-space: nowrap }
th, td { text-align: right; padding: 3px 10px; border-bottom: 1px solid #dde2e8 } tr > :first-child { text-align: left }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 12px } figure { margin: 0 } figcaption { font-weight: 600 }
text { font-size: 12px; fill: #556070 } path { stroke: #e4e8ed } polyline { fill: none; stroke: currentColor; stroke-width: 1.4 }
path.allowed { stroke: #c03030 } span { display: inline-block; margin: 0 9px } span svg { width: 36px }
${style}
</style>
<h1>${title}</h1>
${body}</html>
`
  return page.toString()
}

/** A sample of the lines of one class, and their name. */
export function legendOf(className: string, label: string): Markup {
  return html`<span><svg viewBox="0 0 36 8" aria-hidden="true"><polyline class="${className}" points="0,4 36,4"/></svg> ${label}</span>`
}
