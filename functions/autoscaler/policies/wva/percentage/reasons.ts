import { INCOMPLETE_METRICS } from '../../../model/decision.ts'
import { type Reason, reasons } from '../../../model/reason.ts'
import { isMoving, type PercentageResult, type PercentageVariant, type Triggers } from './step.ts'

type Other = { variant: string }
type Awaited = Other & { replicas: number }
type Pressed = { pressure: Reason }
type Stepped = { step: number }

const inWords = (step: number): string => (step === 1 ? 'one' : `by ${step}, the least that its HPA follows`)

const because = reasons({
  WaitingForReplicas: ({ variant, replicas }: Awaited) => `Waiting for ${variant} to reach ${replicas} replicas`,
  WaitingForMetrics: ({ variant, replicas }: Awaited) =>
    `Waiting until ${variant} has metrics from exactly its ${replicas} replicas`,
  UpOne: ({ pressure, step }: Pressed & Stepped) =>
    `Up ${inWords(step)}, as the cheapest variant that can grow: ${pressure.describe()}`,
  OtherGrows: ({ variant }: Other) => `Unchanged while ${variant} grows`,
  NoneCanGrow: ({ pressure }: Pressed) =>
    `Cannot grow, as every variant is at its maximum or still loading: ${pressure.describe()}`,
  DownOne: ({ step }: Stepped) =>
    `Down ${inWords(step)}, as the most expensive variant that can shrink: the rest can carry the load`,
  OtherShrinks: ({ variant }: Other) => `Unchanged while ${variant} shrinks`,
  EnoughHeadroom: () => 'Steady: there is enough headroom, but not enough to lose a replica',
  AllAtMinimum: () => 'Steady: every variant is at its minimum',
  AllSaturated: () => 'every replica is saturated',
  LittleSpareKv: ({ trigger }: { trigger: number }) => `spare KV cache is below ${trigger}`,
  FewFreeSlots: ({ trigger }: { trigger: number }) => `spare room for running requests is below ${trigger}`,
  LittleSpareQueue: ({ trigger }: { trigger: number }) => `spare queue room is below ${trigger}`,
})

export function reasonFor(
  variant: PercentageVariant,
  result: PercentageResult,
  triggers: Triggers,
  { hasGap, hasKvUsage }: { readonly hasGap: boolean; readonly hasKvUsage: boolean },
): Reason {
  const { waitingFor, stepped, scaleUp, scaleDownSafe } = result
  const step = Math.abs((result.targets.get(variant.name) ?? variant.current) - variant.current)
  if (waitingFor) {
    return isMoving(waitingFor)
      ? because.WaitingForReplicas({ variant: waitingFor.name, replicas: waitingFor.previousDesired })
      : because.WaitingForMetrics({ variant: waitingFor.name, replicas: waitingFor.current })
  }
  if (scaleUp) {
    const pressure = pressureOf(result, triggers, hasKvUsage)
    if (stepped === variant) return because.UpOne({ pressure, step })
    return stepped ? because.OtherGrows({ variant: stepped.name }) : because.NoneCanGrow({ pressure })
  }
  if (stepped === variant) return because.DownOne({ step })
  if (stepped) return because.OtherShrinks({ variant: stepped.name })
  if (!scaleDownSafe) return because.EnoughHeadroom()
  return hasGap ? INCOMPLETE_METRICS : because.AllAtMinimum()
}

function pressureOf({ unsaturated, avgSpareKv }: PercentageResult, triggers: Triggers, hasKvUsage: boolean): Reason {
  if (unsaturated === 0) return because.AllSaturated()
  return avgSpareKv < triggers.kvSpareTrigger
    ? (hasKvUsage ? because.LittleSpareKv : because.FewFreeSlots)({ trigger: triggers.kvSpareTrigger })
    : because.LittleSpareQueue({ trigger: triggers.queueSpareTrigger })
}
