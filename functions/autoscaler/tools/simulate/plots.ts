import { html } from 'hono/html'
import type { Markup } from '../page.ts'
import { allowedLine, figure, linear, logarithmic, type Place } from '../plot.ts'
import type { Comparison } from './compare.ts'
import { frontierOf, type Rivals } from './curves.ts'
import type { Slice } from './replay.ts'
import { RIVAL_NAMES } from './summary.ts'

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
      return html`${allowedLine(place, 100 * (1 - attainment))}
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
