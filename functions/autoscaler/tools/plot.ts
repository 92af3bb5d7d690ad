import { html } from 'hono/html'
import type { Markup } from './page.ts'

interface Axis {
  readonly ticks: readonly number[]
  /** From 0 at its start to 1 at its end. */
  share(value: number): number
}

export type Place = (x: number, y: number) => readonly [x: string, y: string]

const AREA = { left: 48, right: 510, top: 10, bottom: 190 }

export function linear(most: number, { endsOnTick = true, leastStep = 0 } = {}): Axis {
  const rough = Math.max(leastStep, (most || 1) / 5)
  const unit = 10 ** Math.floor(Math.log10(rough))
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10)
  const count = (endsOnTick ? Math.ceil : Math.floor)((most || 1) / step) + 1
  const ticks = Array.from({ length: count }, (_, index) => Number((index * step).toPrecision(6)))
  return { ticks, share: (value) => value / (endsOnTick ? (ticks.at(-1) ?? 1) : most) }
}

/** From one power of ten to another. Smaller values lie on its start. */
export function logarithmic(from: number, to: number): Axis {
  return {
    ticks: Array.from({ length: to - from + 1 }, (_, index) => Number(`1e${from + index}`)),
    share: (value) => Math.max(0, Math.log10(value) - from) / (to - from),
  }
}

export function figure(title: string, unit: string, across: Axis, up: Axis, draw: (place: Place) => Markup): Markup {
  const x = (value: number): string => (AREA.left + across.share(value) * (AREA.right - AREA.left)).toFixed(1)
  const y = (value: number): string => (AREA.bottom - up.share(value) * (AREA.bottom - AREA.top)).toFixed(1)
  return html`<figure><figcaption>${title}</figcaption><svg viewBox="0 0 525 228" role="img" aria-label="${title}">
${up.ticks.map((tick) => html`<path d="M${AREA.left} ${y(tick)}H${AREA.right}"/><text x="42" y="${y(tick)}" dy="4" text-anchor="end">${tick}</text>`)}
${across.ticks.map((tick) => html`<text x="${x(tick)}" y="206" text-anchor="middle">${tick}</text>`)}
<text x="280" y="223" text-anchor="middle">${unit}</text>
${draw((a, b) => [x(a), y(b)])}
</svg></figure>`
}

/** A level that an objective allows, across the whole plot. */
export function allowedLine(place: Place, value: number): Markup {
  const [, y] = place(0, value)
  return html`<path class="allowed" d="M${AREA.left} ${y}H${AREA.right}"/><text x="${AREA.left + 4}" y="${y}" dy="-3">allowed</text>`
}
