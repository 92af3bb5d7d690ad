import { formatDuration, timestamp } from 'ebbtide'
import { sum } from '../../model/sum.ts'
import { readyIn, type Target } from '../../model/variant.ts'
import {
  type Model,
  type ModelStatus,
  millisecondsIn,
  type VariantStatus,
  variantStatusIn,
} from '../model-autoscaler.ts'

/** A longer wait was for capacity that was not to be had, and says nothing of the next start. */
const LONGEST_START_MS = 30 * 60_000
/** The weight of a start that was quicker than those before it. A slower one counts in full. */
const QUICKER_WEIGHT = 0.25

/** A ModelAutoscaler's status with what its workloads show, and all else left alone. */
export function withWorkloads(model: Model, targets: ReadonlyMap<string, Target | undefined>, now: Date): ModelStatus {
  const variants = model.spec.variants.map(({ name }): VariantStatus => {
    const [stored, target] = [variantStatusIn(model, name), targets.get(name)]
    const counts = { replicas: target?.specReplicas, readyReplicas: target && readyIn(target) }
    return { ...stored, name, ...counts, ...(target && timeStart(stored, target, now)) }
  })
  return {
    ...model.status,
    variants,
    replicas: sum(variants, ({ replicas = 0 }) => replicas),
    readyReplicas: sum(variants, ({ readyReplicas = 0 }) => readyReplicas),
  }
}

/** Times a growth until all its replicas are ready, which is how early a schedule must ask for them. */
function timeStart(
  { starting, startupTime, replicas: before }: Partial<VariantStatus> = {},
  target: Target,
  now: Date,
): Pick<VariantStatus, 'starting' | 'startupTime'> {
  const { specReplicas: replicas, pending } = target
  if (!starting) {
    const hasGrown = before !== undefined && replicas > before && pending > 0
    return hasGrown ? { starting: { since: timestamp(now), replicas } } : {}
  }
  const tookMs = now.getTime() - Date.parse(starting.since)
  if (replicas < starting.replicas || tookMs > LONGEST_START_MS) return { starting: undefined }
  if (readyIn(target) < starting.replicas) return {}
  const knownMs = millisecondsIn(startupTime) ?? 0
  const ms = Math.max(tookMs, knownMs + QUICKER_WEIGHT * (tookMs - knownMs), 1)
  return { starting: undefined, startupTime: formatDuration(1000 * Math.ceil(ms / 1000)) }
}
