import { groupBy, Quantity } from 'ebbtide'
import type { ScalingRules } from '../api/kinds.ts'
import { type Reason, reasons } from '../model/reason.ts'
import type { Supply } from '../model/supply.ts'
import { isInCharge, targetAddress, type Variant } from '../model/variant.ts'
import { pausesOn } from './pauses.ts'
import type { Trouble } from './pod-health.ts'
import type { Pods } from './pods.ts'
import { type Quota, roomIn } from './quotas.ts'
import { boundsOf, driversAmong, type Scaler } from './scalers.ts'

const because = reasons({
  QuotaReached: ({ quota, resource }: { quota: string; resource: string }) =>
    `The ResourceQuota ${quota} admits no more ${resource}`,
  PodsRefused: ({ message }: { message: string }) => `Its Pods cannot be created: ${message}`,
  Paused: ({ scaler, how }: { scaler: string; how: string }) => `${scaler} is paused by ${how}`,
  ScalerAtMaximum: ({ scaler, max }: { scaler: string; max: number }) => `${scaler} allows at most ${max} replicas`,
})

/** An HPA's tolerance, unless it sets its own. */
const DEFAULT_TOLERANCE = 0.1

export interface Surroundings {
  readonly pods?: Pods
  readonly quotas: readonly Quota[]
  readonly scalers: readonly Scaler[]
  readonly actsDirectly?: boolean
  /** By variant id. */
  readonly noWayBack?: ReadonlyMap<string, Reason>
}

interface Cap {
  readonly replicas: number
  readonly obstacle: Reason
  readonly mayRetry?: boolean
}

/** The replicas that the cluster can really provide to each variant, by id. */
export function suppliesOf(
  variants: readonly Variant[],
  { pods, quotas, scalers, actsDirectly, noWayBack }: Surroundings,
): Map<string, Supply> {
  const driversOf = driversAmong(scalers)
  const quotasIn = groupBy(quotas, ({ metadata }) => metadata.namespace)
  const replicasOf = groupBy([...(pods?.replicas ?? [])], ([, workload]) => workload)
  const blocked = pods ? blockedReplicas(pods) : new Map<string, Map<string, Trouble>>()

  function supplyOf(variant: Variant): Supply {
    const { target, namespace } = variant
    const { specReplicas: spec, pending } = target
    // The limits of a scaler that a variant shadows, or leaves its workload to, are not its own.
    const drivers = isInCharge(variant) ? driversOf(variant) : []
    // Pods that have ended are only identified for a workload that lacks a replica.
    const existing = Math.min(
      replicasOf.get(targetAddress(variant))?.length ?? 0,
      Math.max(spec, target.statusReplicas),
    )
    const troubles = [...(blocked.get(targetAddress(variant))?.values() ?? [])]
    const sound = existing - troubles.length
    const isLoading = sound > spec - pending
    const refusals = creationCaps(variant, existing, quotasIn.get(namespace) ?? [])
    const refused = Math.max(0, ...refusals.map(({ replicas }) => spec - replicas))
    // A StatefulSet creates each Pod only once those before it are ready.
    const uncreated = isLoading ? 0 : Math.max(0, spec - existing)
    const stuck = Math.max(
      0,
      Math.min(pending, spec - sound, troubles.length + Math.max(refused, troubles.length > 0 ? uncreated : 0)),
    )
    const caps = [
      ...drivers.flatMap((driver) => scalerCaps(driver, variant)),
      ...refusals,
      ...podCaps(variant, troubles, sound, uncreated),
    ].map((cap) => ({ ...cap, replicas: Math.max(spec, cap.replicas) }))
    const [tightest] = caps.sort((a, b) => a.replicas - b.replicas)
    const ceiling = tightest?.replicas ?? Number.POSITIVE_INFINITY
    return {
      // While growth is allowed, a replica whose Pod is about to be created must not count as stuck, or another would
      // be requested.
      stuck: target.isCreatingPods && ceiling > spec ? 0 : stuck,
      uncreated: stuck > 0 ? 0 : Math.min(pending, uncreated),
      isStalled: !isLoading && (troubles.length > 0 || target.replicaFailure !== undefined),
      asleep: 0,
      ceiling,
      obstacle: tightest?.obstacle,
      mayRetry: caps.every((cap) => cap.mayRetry || cap.replicas > spec) && tightest?.mayRetry,
      isPaused: tightest?.obstacle.code === 'Paused',
      noWayBack: noWayBack?.get(variant.id),
      floor: Math.max(0, ...drivers.map((driver) => floorOf(driver, spec))),
      tolerance: Math.max(0, ...drivers.map(toleranceOf)),
      isDirect: (variant.model?.isDirect ?? actsDirectly) && drivers.length === 0,
    }
  }
  return new Map(variants.map((variant) => [variant.id, supplyOf(variant)]))
}

/** By workload and replica. A group is blocked by any one of its Pods, which are named after its leader. */
function blockedReplicas({ replicas, workers, unready }: Pods): Map<string, Map<string, Trouble>> {
  const blocked = new Map<string, Map<string, Trouble>>()
  for (const [pod, trouble] of unready) {
    const workload = replicas.get(pod) ?? workers.get(pod)
    if (!workload || !trouble.obstacle) continue
    const replica = replicas.has(pod) ? pod : pod.replace(/-\d+$/, '')
    blocked.set(workload, (blocked.get(workload) ?? new Map()).set(replica, trouble))
  }
  return blocked
}

/**
 * The limits on growth that its failing Pods imply.
 *
 * @param sound Its replicas that serve or are loading.
 */
function podCaps({ target }: Variant, troubles: readonly Trouble[], sound: number, uncreated: number): Cap[] {
  const { specReplicas: spec, pending, olderPods = 0 } = target
  const mayRetry = troubles.length === 1 && troubles[0]?.mayBeItsOwn && spec > pending && uncreated === 0
  // In the middle of a rollout a Deployment also adds Pods of the old template, which a bad new one does not stop.
  const isOldTemplateSound = olderPods > 0 && sound >= olderPods
  return troubles.flatMap(({ obstacle }): Cap[] => {
    if (!obstacle) return []
    const sparesOthers = obstacle.code === 'NodeLost' || (isOldTemplateSound && obstacle.code !== 'Unschedulable')
    return [{ replicas: sparesOthers ? Number.POSITIVE_INFINITY : spec, obstacle, mayRetry }]
  })
}

function creationCaps({ target }: Variant, existing: number, quotas: readonly Quota[]): Cap[] {
  const room = roomIn(quotas, target)
  // The Pod's name and the quota's usage differ in each attempt, and would keep changing the status.
  const message = target.replicaFailure?.replace(/^pods "[^"]*" is forbidden: |, requested: .*$/gs, '')
  return [
    ...(room ? [{ replicas: existing + room.replicas, obstacle: because.QuotaReached(room) }] : []),
    ...(message ? [{ replicas: existing, obstacle: because.PodsRefused({ message }) }] : []),
  ]
}

function scaleUpRulesOf({ spec = {} }: Scaler): ScalingRules | undefined {
  return ('maxReplicas' in spec ? spec : spec.advanced?.horizontalPodAutoscalerConfig)?.behavior?.scaleUp
}

function scalerCaps(driver: Scaler, variant: Variant): Cap[] {
  const scaler = `${driver.kind} ${driver.metadata.name}`
  const { max } = boundsOf(driver)
  const how =
    pausesOn(driver).find(({ stopsGrowth }) => stopsGrowth)?.annotation ??
    (scaleUpRulesOf(driver)?.selectPolicy === 'Disabled' ? 'scaleUp.selectPolicy: Disabled' : undefined)
  if (how) return [{ replicas: 0, obstacle: because.Paused({ scaler, how }) }]
  return max < variant.max ? [{ replicas: max, obstacle: because.ScalerAtMaximum({ scaler, max }) }] : []
}

function floorOf(driver: Scaler, spec: number): number {
  if (pausesOn(driver).some(({ stopsShrinking }) => stopsShrinking)) return spec
  const { min } = boundsOf(driver)
  // Most clusters do not allow `minReplicas: 0` on an HPA, so a 1 does not show that its owner wants a replica.
  return min > 1 && spec > 0 ? min : 0
}

function toleranceOf(driver: Scaler): number {
  const given = Quantity.parse(String(scaleUpRulesOf(driver)?.tolerance))
  return given ? Number(given.milliValue) / 1000 : DEFAULT_TOLERANCE
}
