import { byteOrder } from 'ebbtide'
import type { Thresholds } from '../../../config/thresholds.ts'
import type { Sample } from '../../../model/sample.ts'

/** The model grows when its unsaturated replicas have, on average, less room than this below a threshold. */
export interface Triggers {
  readonly kvSpareTrigger: number
  readonly queueSpareTrigger: number
}

export type PercentageSettings = Triggers & Pick<Thresholds, 'kvCacheThreshold' | 'queueLengthThreshold'>

export interface PercentageVariant {
  readonly name: string
  readonly cost: number
  readonly current: number
  /** 0 when there is none. */
  readonly previousDesired: number
  readonly pending: number
  readonly min: number
  readonly max: number
  /** It may lose its last replica. */
  readonly mayEmpty?: boolean | undefined
  /** It moves by this many replicas at once, as its HPA would ignore fewer. */
  readonly leastStep?: number | undefined
  readonly samples: readonly Pick<Sample, 'kv' | 'queue'>[]
}

export interface Headroom {
  readonly unsaturated: number
  readonly avgSpareKv: number
  readonly avgSpareQueue: number
  readonly scaleUp: boolean
  readonly scaleDownSafe: boolean
}

export interface PercentageResult extends Headroom {
  /** By name. A variant without samples has none. */
  readonly targets: ReadonlyMap<string, number>
  /** The variant that the others wait for, when the model is held. */
  readonly waitingFor: PercentageVariant | undefined
  /** The variant that was given or lost a replica. */
  readonly stepped: PercentageVariant | undefined
}

export interface PercentageOptions {
  /** Decide although an earlier decision has not taken effect. */
  readonly skipHold?: boolean
  readonly mayShrink?: boolean
}

/** Moves a model by one replica when its unsaturated replicas have too little headroom, or enough to lose one. */
export function analyzePercentage(
  thresholds: PercentageSettings,
  all: readonly PercentageVariant[],
  { skipHold = false, mayShrink = true }: PercentageOptions = {},
): PercentageResult {
  const variants = all.filter(({ samples }) => samples.length > 0).sort((a, b) => byteOrder(a.name, b.name))
  const headroom = headroomOf(thresholds, variants)
  const waitingFor = skipHold
    ? undefined
    : variants.find((variant) => isMoving(variant) || variant.samples.length !== variant.current)
  const slack = headroom.scaleDownSafe && mayShrink ? mostExpensiveWithSlack(variants) : undefined
  const canLoseStep = slack && headroomOf(thresholds, variants, slack.leastStep).scaleDownSafe
  const stepped = waitingFor
    ? undefined
    : headroom.scaleUp
      ? cheapestWithRoom(variants)
      : canLoseStep
        ? slack
        : undefined
  const { leastStep = 1, current = 0, min = 0, max = 0 } = stepped ?? {}
  const step = headroom.scaleUp ? Math.min(leastStep, max - current) : -Math.min(leastStep, current - min)
  const targetOf = (variant: PercentageVariant): number =>
    waitingFor && isMoving(variant) ? variant.previousDesired : variant.current + (variant === stepped ? step : 0)
  const targets = new Map(variants.map((variant) => [variant.name, targetOf(variant)]))
  return { targets, waitingFor, stepped, ...headroom, scaleDownSafe: canLoseStep ?? headroom.scaleDownSafe }
}

export function isMoving({ previousDesired, current }: PercentageVariant): boolean {
  return previousDesired !== 0 && previousDesired !== current
}

/** The order of the arithmetic is part of the contract: decisions at a threshold depend on the last bit. */
export function headroomOf(
  thresholds: PercentageSettings,
  variants: readonly Pick<PercentageVariant, 'samples'>[],
  removed = 1,
): Headroom {
  const { kvCacheThreshold, queueLengthThreshold, kvSpareTrigger, queueSpareTrigger } = thresholds
  let unsaturated = 0
  let totalKv = 0
  let totalQueue = 0
  for (const { samples } of variants) {
    const spare = samples.filter(({ kv, queue }) => kv < kvCacheThreshold && queue < queueLengthThreshold)
    const count = spare.length
    if (count === 0) continue
    unsaturated += count
    totalKv += (spare.reduce((sum, { kv }) => sum + (kvCacheThreshold - kv), 0) / count) * count
    totalQueue += (spare.reduce((sum, { queue }) => sum + (queueLengthThreshold - queue), 0) / count) * count
  }
  const avgSpareKv = unsaturated === 0 ? 0 : totalKv / unsaturated
  const avgSpareQueue = unsaturated === 0 ? 0 : totalQueue / unsaturated
  const spareWithFewer = (threshold: number, spare: number): number =>
    threshold - (threshold - spare) * (unsaturated / (unsaturated - removed))
  return {
    unsaturated,
    avgSpareKv,
    avgSpareQueue,
    scaleUp: avgSpareKv < kvSpareTrigger || avgSpareQueue < queueSpareTrigger,
    scaleDownSafe:
      unsaturated > removed &&
      spareWithFewer(kvCacheThreshold, avgSpareKv) >= kvSpareTrigger &&
      spareWithFewer(queueLengthThreshold, avgSpareQueue) >= queueSpareTrigger,
  }
}

const byCost = (a: PercentageVariant, b: PercentageVariant): number => a.cost - b.cost

function cheapestWithRoom(variants: readonly PercentageVariant[]): PercentageVariant | undefined {
  return variants
    .filter(({ pending, current, max }) => pending === 0 && current < max)
    .sort(byCost)
    .at(0)
}

function mostExpensiveWithSlack(variants: readonly PercentageVariant[]): PercentageVariant | undefined {
  return variants
    .filter(({ current, min, mayEmpty }) => current > Math.max(mayEmpty ? 0 : 1, min))
    .sort(byCost)
    .at(-1)
}
