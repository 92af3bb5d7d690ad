import {
  type Model,
  millisecondsIn,
  type ScheduleSpec,
  type VariantSpec,
  variantStatusIn,
} from '../../api/model-autoscaler.ts'
import { type Reason, reasons } from '../../model/reason.ts'
import type { Bounds } from '../../model/variant.ts'
import { isOpenAt, isTimeZone, nextEdges } from '../../model/week.ts'

const because = reasons({
  Pinned: ({ replicas, until }: { replicas: number; until?: string | undefined }) =>
    `Pinned at ${replicas}${until ? ` until ${until}` : ''}`,
  Scheduled: ({ schedule, bound, replicas }: { schedule: string; bound: 'least' | 'most'; replicas: number }) =>
    `At ${bound} ${replicas}, for the schedule ${schedule}`,
})

/** For a variant of which no start has been timed, and no time is given. */
const ASSUMED_START_MS = 5 * 60_000
/** Starts differ, and a cycle takes a moment to come. */
const [START_FACTOR, CYCLE_MS] = [1.25, 60_000]
/** For a scrape of the gauge, the metrics adapter and an HPA's sync. */
const HPA_MS = 120_000

/** How long before replicas are to be ready they must be asked for. */
function leadOf(model: Model, { name, startupTime }: VariantSpec): number {
  const known = [startupTime, variantStatusIn(model, name)?.startupTime].flatMap((each) => millisecondsIn(each) ?? [])
  const startMs = known.length > 0 ? Math.max(...known) : ASSUMED_START_MS
  return START_FACTOR * startMs + CYCLE_MS + (model.spec.actuation === 'GaugesOnly' ? HPA_MS : 0)
}

function schedulesOf({ spec }: Model, { name }: VariantSpec): ScheduleSpec[] {
  const own = (spec.schedules ?? []).filter(({ variants }) => variants.some((each) => each.name === name))
  return own.filter(({ timeZone }) => isTimeZone(timeZone))
}

/** The highest minimum and the highest maximum. Among equals the first says why. */
function highestOf(all: readonly [Bounds, ...Bounds[]]): Bounds {
  const { min, whyMin } = all.reduce((a, b) => (b.min > a.min ? b : a))
  const { max, whyMax } = all.reduce((a, b) => (b.max > a.max ? b : a))
  return { min, max, whyMin, whyMax }
}

function scheduledAt(schedules: readonly ScheduleSpec[], variant: VariantSpec, time: number): Bounds {
  const open = schedules.filter((each) => isOpenAt(each, time))
  const boundOf = (field: 'minReplicas' | 'maxReplicas', bound: 'least' | 'most'): [number, Reason | undefined] => {
    const given = open.flatMap(({ name: schedule, variants }) => {
      const replicas = variants.find(({ name }) => name === variant.name)?.[field]
      return replicas === undefined ? [] : { schedule, bound, replicas }
    })
    const [highest] = given.sort((a, b) => b.replicas - a.replicas)
    return [highest?.replicas ?? variant[field], highest && because.Scheduled(highest)]
  }
  const [[min, whyMin], [max, whyMax]] = [boundOf('minReplicas', 'least'), boundOf('maxReplicas', 'most')]
  return { min, max: Math.max(min, max), whyMin, whyMax }
}

/** A variant's bounds now. Each rises early enough for replicas to be ready on time, and falls on time. */
export function boundsAt(model: Model, variant: VariantSpec, now: number): Bounds {
  const { pin } = variant
  if (pin && (pin.until === undefined || now < Date.parse(pin.until))) {
    const why = because.Pinned(pin)
    return { min: pin.replicas, max: pin.replicas, whyMin: why, whyMax: why }
  }
  const schedules = schedulesOf(model, variant)
  const horizon = now + leadOf(model, variant)
  const edges = schedules.flatMap((each) => nextEdges(each, now)).filter((edge) => edge < horizon)
  const at = (time: number): Bounds => scheduledAt(schedules, variant, time)
  return highestOf([at(now), ...[...edges, horizon].map(at)])
}

/** A change of daylight saving time moves the edges, so they are worked out again this often. */
const LONGEST_WAIT_MS = 15 * 60_000

/** The milliseconds until `boundsAt` may give something else, or nothing if only a change of the object can do that. */
export function untilBoundsChange(model: Model, now: number): number | undefined {
  const waits = model.spec.variants.flatMap((variant) => {
    const [schedules, leadMs] = [schedulesOf(model, variant), leadOf(model, variant)]
    const edges = schedules.flatMap((each) => nextEdges(each, now)).flatMap((edge) => [edge - leadMs, edge])
    const ends = variant.pin?.until ? [Date.parse(variant.pin.until)] : []
    return [...edges, ...ends].filter((time) => time > now).map((time) => Math.ceil(time - now))
  })
  return waits.length > 0 ? Math.min(...waits, LONGEST_WAIT_MS) : undefined
}
