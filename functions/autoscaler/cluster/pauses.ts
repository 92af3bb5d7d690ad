import type { Scaler } from './scalers.ts'

const KEDA = 'autoscaling.keda.sh/'
export const PAUSED_SCALE_IN = `${KEDA}paused-scale-in`
/** When the autoscaler set `paused-scale-in` itself, to protect a scale from zero. */
export const SCALED_FROM_ZERO_AT = 'ebbtide.dev/v1-woken-at'

export interface Pause {
  readonly annotation: string
  readonly stopsGrowth: boolean
  readonly stopsShrinking: boolean
}

/** The pauses that someone else has put on a ScaledObject. */
export function pausesOn({ kind, metadata: { annotations = {} } }: Scaler): Pause[] {
  if (kind !== 'ScaledObject') return []
  // KEDA takes any value that does not read as false for true.
  const isOn = (name: string): boolean => name in annotations && !/^(false|f|0)$/i.test(annotations[name] ?? '')
  const [paused, atCount, scaleOut] = [`${KEDA}paused`, `${KEDA}paused-replicas`, `${KEDA}paused-scale-out`]
  return [
    isOn(paused) && { annotation: paused, stopsGrowth: true, stopsShrinking: true },
    atCount in annotations && { annotation: atCount, stopsGrowth: true, stopsShrinking: true },
    isOn(scaleOut) && { annotation: scaleOut, stopsGrowth: true, stopsShrinking: false },
    isOn(PAUSED_SCALE_IN) &&
      !(SCALED_FROM_ZERO_AT in annotations) && {
        annotation: PAUSED_SCALE_IN,
        stopsGrowth: false,
        stopsShrinking: true,
      },
  ].filter((pause) => pause !== false)
}
