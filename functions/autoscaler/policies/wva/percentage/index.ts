import { z } from 'zod'
import { fields } from '../../../config/entries.ts'
import { isShare, type Thresholds } from '../../../config/thresholds.ts'
import { hasLearned, keptWhileInUse, type Section } from '../../../model/memory.ts'
import { clamp, roleKey } from '../../../model/variant.ts'
import { type Policy, settingsInThresholds, shown } from '../../policy.ts'
import { reasonFor } from './reasons.ts'
import { analyzePercentage, headroomOf, type Triggers } from './step.ts'

/** A ready Pod that is never scraped would otherwise freeze a model for good. */
export const LONGEST_HOLD_MS = 15 * 60_000

/** When each hold began, by `namespace/role/modelID`. An outage neither ends a hold nor starts one. */
const holds: Section<number> = {
  name: 'holds',
  schema: z.number(),
  carryOver: keptWhileInUse(roleKey),
}

/** The built-in trigger's share of the built-in threshold. */
const SPARE_QUEUE_SHARE = 0.6

/** With a trigger above its threshold, not even an empty queue has enough room, and a model would grow without end. */
function satisfiable(settings: Triggers & Thresholds): Triggers & Thresholds {
  const queueLengthThreshold = settings.queueLengthThreshold || 1
  const { queueSpareTrigger: trigger } = settings
  const queueSpareTrigger = trigger > queueLengthThreshold ? SPARE_QUEUE_SHARE * queueLengthThreshold : trigger
  return { ...settings, queueLengthThreshold, queueSpareTrigger }
}

/** WVA's default: moves each role by one replica, and then holds it until that has taken effect. */
export const percentage: Policy<Triggers & Thresholds> = {
  name: 'percentage',
  signals: [],
  learns: [holds],
  isPerRole: true,
  tunings: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1].map((kvCacheThreshold) => ({ kvCacheThreshold })),
  settings: settingsInThresholds<Triggers>({
    fields: { kvSpareTrigger: fields.number, queueSpareTrigger: fields.number },
    defaults: () => ({ kvSpareTrigger: 0.1, queueSpareTrigger: 3 }),
    rules: ({ kvCacheThreshold, kvSpareTrigger, queueSpareTrigger }) => [
      [isShare(kvSpareTrigger), 'kvSpareTrigger must be from 0 to 1'],
      [kvCacheThreshold >= kvSpareTrigger, 'kvCacheThreshold must not be below kvSpareTrigger'],
      [queueSpareTrigger >= 0, 'queueSpareTrigger must not be negative'],
    ],
    show(settings) {
      const { kvCacheThreshold, queueLengthThreshold, kvSpareTrigger, queueSpareTrigger } = satisfiable(settings)
      return shown({ kvCacheThreshold, queueLengthThreshold, kvSpareTrigger, queueSpareTrigger })
    },
  }),

  decide({ members, gap }, given, cycle) {
    const settings = satisfiable(given)
    const [key = ''] = members.map(({ variant }) => roleKey(variant))
    const variants = members
      .filter(({ samples }) => samples.length > 0)
      .map(({ variant: { name, cost, min, max, awaited = 0, mayEmpty, leastStep, target }, samples }) => {
        const { current, pending } = target
        return { name, cost, min, max, samples, current, pending, mayEmpty, leastStep, previousDesired: awaited }
      })
    const heldSince = cycle.known(holds).get(key)
    const skipHold = heldSince !== undefined && cycle.now - heldSince >= LONGEST_HOLD_MS
    const result = analyzePercentage(settings, variants, { skipHold, mayShrink: gap === undefined })
    const targetOf = ({ name, current }: (typeof variants)[number]): number => result.targets.get(name) ?? current

    const isHeld = result.waitingFor !== undefined
    const willHold = variants.some(
      (each) => clamp(targetOf(each), each) !== each.current || each.samples.length !== each.current,
    )
    const goesOn = heldSince !== undefined && (isHeld || hasLearned({ at: heldSince }, cycle))
    if (isHeld || willHold) cycle.notes(holds).set(key, goesOn ? heldSince : cycle.now)
    else cycle.notes(holds).delete(key)

    const hasKvUsage = members.some(({ variant }) => variant.server.series.kvUsage)
    const replicas = new Map(
      variants.map((variant) => [
        variant.name,
        {
          replicas: targetOf(variant),
          reason: reasonFor(variant, result, settings, { hasGap: gap !== undefined, hasKvUsage }),
          headroom: headroomOf(settings, [variant]).avgSpareKv,
        },
      ]),
    )
    const isShort = result.scaleUp && !isHeld && !result.stepped && variants.every(({ pending }) => pending === 0)
    return { replicas, isHeld, isShort, weight: settings.priority }
  },
}
