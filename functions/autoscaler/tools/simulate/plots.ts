import { html } from 'hono/html'
import type { Comparison } from './compare.ts'
import { frontierOf, type Rivals } from './curves.ts'
import type { Slice } from './replay.ts'
import { RIVAL_NAMES } from './summary.ts'

export type Markup = ReturnType<typeof html>

interface Axis {
  readonly ticks: readonly number[]
  /** From 0 at its start to 1 at its end. */
  share(value: number): number
}

type Place = (x: number, y: number) => readonly [x: string, y: string]

const AREA = { left: 48, right: 510, top: 10, bottom: 190 }

function linear(most: number, { endsOnTick = true } = {}): Axis {
  const rough = (most || 1) / 5
  const unit = 10 ** Math.floor(Math.log10(rough))
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10)
  const count = (endsOnTick ? Math.ceil : Math.floor)((most || 1) / step) + 1
  const ticks = Array.from({ length: count }, (_, index) => Number((index * step).toPrecision(6)))
  return { ticks, share: (value) => value / (endsOnTick ? (ticks.at(-1) ?? 1) : most) }
}

/** From one power of ten to another. Smaller values lie on its start. */
function logarithmic(from: number, to: number): Axis {
  return {
    ticks: Array.from({ length: to - from + 1 }, (_, index) => Number(`1e${from + index}`)),
    share: (value) => Math.max(0, Math.log10(value) - from) / (to - from),
  }
}

function figure(title: string, unit: string, across: Axis, up: Axis, draw: (place: Place) => Markup): Markup {
  const x = (value: number): string => (AREA.left + across.share(value) * (AREA.right - AREA.left)).toFixed(1)
  const y = (value: number): string => (AREA.bottom - up.share(value) * (AREA.bottom - AREA.top)).toFixed(1)
  return html`<figure><figcaption>${title}</figcaption><svg viewBox="0 0 525 228" role="img" aria-label="${title}">
${up.ticks.map((tick) => html`<path d="M${AREA.left} ${y(tick)}H${AREA.right}"/><text x="42" y="${y(tick)}" dy="4" text-anchor="end">${tick}</text>`)}
${across.ticks.map((tick) => html`<text x="${x(tick)}" y="206" text-anchor="middle">${tick}</text>`)}
<text x="280" y="223" text-anchor="middle">${unit}</text>
${draw((a, b) => [x(a), y(b)])}
</svg></figure>`
}

export function overTime(
  title: string,
  field: keyof Slice,
  timelines: Comparison['timelines'],
  { isLogarithmic = false } = {},
): Markup {
  const slices = Object.values(timelines).flat()
  const most = Math.max(...slices.map((slice) => slice[field]))
  const minutes = linear(Math.max(1, ...slices.map(({ at }) => at / 60)), { endsOnTick: false })
  const up = isLogarithmic ? logarithmic(-2, Math.ceil(Math.log10(Math.max(most, 1)))) : linear(most)
  return figure(title, 'minutes', minutes, up, (place) => {
    const pointsOf = (timeline: Slice[]): string =>
      timeline.map((slice) => place(slice.at / 60, slice[field])).join(' ')
    return html`${Object.entries(timelines).map(([name, timeline]) => html`<polyline class="${name}" points="${pointsOf(timeline)}"><title>${name}</title></polyline>`)}`
  })
}

/** Each rival as a line and each policy as a dot. Lower and further left is better. */
export function missesAgainstHours({ policies }: Comparison, { curves, floor }: Rivals, attainment: number): Markup {
  const all = [...Object.values(curves).flat(), ...Object.values(policies)]
  const lowest = Math.max(-2, Math.floor(Math.log10(100 * Math.min(floor, 1 - attainment))))
  const hours = Math.max(...all.map(({ gpuHours }) => gpuHours))
  return figure(
    'Requests missed, in %, against GPU-hours',
    'GPU-hours',
    linear(hours),
    logarithmic(Math.min(0, lowest), 2),
    (place) => {
      const at = ({ gpuHours, missedSloShare }: (typeof all)[number]): ReturnType<Place> =>
        place(gpuHours, 100 * missedSloShare)
      const [, allowed] = place(0, 100 * (1 - attainment))
      return html`<path class="allowed" d="M${AREA.left} ${allowed}H${AREA.right}"/><text x="${AREA.left + 4}" y="${allowed}" dy="-3">allowed</text>
${Object.entries(RIVAL_NAMES).map(
  ([name, label]) =>
    html`<polyline class="rival ${name}" points="${frontierOf(curves[name as keyof typeof RIVAL_NAMES])
      .map(at)
      .join(' ')}"><title>${label}</title></polyline>`,
)}
${Object.entries(policies).map(([name, score]) => html`<circle class="${name}" cx="${at(score)[0]}" cy="${at(score)[1]}" r="3.5"><title>${name}</title></circle>`)}`
    },
  )
}
