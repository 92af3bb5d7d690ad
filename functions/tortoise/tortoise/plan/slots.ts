import { timestamp } from 'ebbtide'
import type { Slot } from '../../api/tortoise.ts'
import type { Config } from '../../config/config.ts'
import { localTime } from './local-time.ts'
import { type Facts, HOUR, type State, timeOf } from './state.ts'

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday']
/** A day that the clocks go forward on has 23 hours. */
const DECAY_AFTER = 23 * HOUR
const DECAY = 0.95

export function emptySlots(config: Config): Slot[] {
  const width = config.RangeOfMinMaxReplicasRecommendationHours
  const days = config.GatheringDataPeriodType === 'weekly' ? WEEKDAYS.map((weekday) => ({ weekday })) : [{}]
  const starts = Array.from({ length: 24 / width }, (_, index) => index * width)
  return days.flatMap((day) =>
    starts.map((from) => ({ from, to: from + width, ...day, timezone: config.TimeZone, value: 0 })),
  )
}

/** Each slot is read in the zone that it was made for, whatever the config says by now. */
export function findSlot(slots: readonly Slot[], now: number): Slot | undefined {
  const zones = new Set(slots.map(({ timezone }) => timezone))
  const clocks = new Map([...zones].map((zone) => [zone, localTime(now, zone)]))
  return slots.find(({ from, to, weekday, timezone }) => {
    const clock = clocks.get(timezone)
    return clock && from <= clock.hour && clock.hour < to && (!weekday || weekday === clock.weekday)
  })
}

export function currentSlot(slots: readonly Slot[], now: number): Slot {
  const slot = findSlot(slots, now)
  if (slot) return slot
  throw new RangeError(`status.recommendations.horizontal has no replica slot for ${timestamp(now)}`)
}

/** Each slot keeps the peak of its hours, which fades a little whenever its turn comes round again. */
export function learnReplicas(state: State, { config, now }: Facts, replicas: number): State {
  const { MinReplicasRecommendationMultiplier: low, MaxReplicasRecommendationMultiplier: high } = config
  const floor = config.MinimumMinReplicas
  const learn = (slots: readonly Slot[], seen: number): Slot[] => {
    const current = currentSlot(slots, now)
    const old = now - timeOf(current.updatedAt) >= DECAY_AFTER ? Math.trunc(current.value * DECAY) : current.value
    return slots.with(slots.indexOf(current), { ...current, value: Math.max(seen, old), updatedAt: timestamp(now) })
  }
  const most = Math.ceil(replicas * high)
  return {
    ...state,
    minSlots: learn(state.minSlots, Math.max(Math.ceil(replicas * low), floor)),
    maxSlots: learn(state.maxSlots, most < floor ? Math.trunc((floor * high) / low) : most),
  }
}
