import { troubleOf } from '../../cluster/pod-health.ts'
import type { Pods } from '../../cluster/pods.ts'
import type { Quota } from '../../cluster/quotas.ts'
import { suppliesOf } from '../../cluster/supply.ts'
import type { Snapshot } from '../../cycle/snapshot.ts'
import type { Readings } from '../../model/sample.ts'
import type { ServedVariant, ServerSetup } from '../../model/server.ts'
import { addressOf, modelKey } from '../../model/variant.ts'
import type { Fleet } from './fleet.ts'
import type { Monitoring } from './policies.ts'
import { type Replica, SIMULATED, WINDOW } from './replica.ts'
import type { Workload } from './workload.ts'

/* What a cycle would gather from the simulated cluster. Pods and quotas go through the code that reads real ones. */

const { namespace } = SIMULATED

export interface Served {
  readonly workload: Workload
  readonly server: ServerSetup
  /** Its last decision was a cycle's, and not a scale from zero. */
  readonly isMeasured: boolean
}

interface Moment {
  readonly fleet: Fleet
  readonly isDirect: boolean
  readonly wantsHistograms: boolean
  readonly now: number
}

export function snapshotOf(
  served: readonly Served[],
  monitoring: Monitoring,
  moment: Moment,
): Omit<Snapshot, 'config' | 'memory'> {
  const { fleet, isDirect, now } = moment
  const variants = served.map((each) => variantOf(each, now))
  const pods = podsOf(
    served.flatMap(({ workload }) => workload.replicas),
    fleet,
    now,
  )
  const quotas = served.flatMap(({ workload }) => quotaOf(workload) ?? [])
  const supplies = suppliesOf(variants, { pods, quotas, scalers: [], actsDirectly: isDirect })
  const tolerance = isDirect ? 0 : fleet.hpaTolerance
  return {
    variants,
    readings: readingsOf(served, monitoring, moment),
    workloads: pods.replicas,
    unready: pods.unready,
    supplies: new Map([...supplies].map(([id, supply]) => [id, { ...supply, tolerance }])),
    now: now * 1000,
    periodMs: fleet.evaluationInterval * 1000,
    windowMs: WINDOW * 1000,
  }
}

function readingsOf(
  served: readonly Served[],
  { isDown, watchedSince, busyAt }: Monitoring,
  { fleet, wantsHistograms, now }: Moment,
): Readings {
  if (isDown) return { failure: 'Prometheus is down' }
  const { scrapeInterval, retentionPeriod: retention = Number.POSITIVE_INFINITY } = fleet
  const busyWithin = (seconds: number): number => Number(now - busyAt < seconds)
  const recent = now - watchedSince >= retention ? { [retention * 1000]: busyWithin(retention) } : {}
  return {
    pods: served.flatMap(({ workload, server }) =>
      workload.replicas.flatMap((each) => each.read(now, scrapeInterval, server, wantsHistograms) ?? []),
    ),
    models: new Map([[modelKey(SIMULATED), { inFlight: busyWithin(WINDOW), recent }]]),
    warnings: [],
  }
}

function podsOf(replicas: readonly Replica[], { nodeProvisioningTime }: Fleet, now: number): Pods {
  const unready = replicas
    .filter(({ readyAt }) => readyAt > now)
    .map(({ pod, hasNode, createdAt }) => {
      const conditions = hasNode ? [] : [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }]
      const creationTimestamp = new Date(1000 * (hasNode ? now : createdAt)).toISOString()
      const metadata = { namespace, name: pod, uid: pod, resourceVersion: '1', creationTimestamp }
      const stored = { apiVersion: 'v1', kind: 'Pod' as const, metadata, status: { conditions } }
      return [`${namespace}/${pod}`, troubleOf(stored, now * 1000, nodeProvisioningTime * 1000)] as const
    })
  return {
    replicas: new Map(
      replicas.map(({ pod, variant }) => [`${namespace}/${pod}`, addressOf(namespace, 'Deployment', variant.name)]),
    ),
    workers: new Map(),
    unready: new Map(unready),
  }
}

const resourceOf = ({ variant }: Workload): string => `requests.${variant.name}/gpu`

function quotaOf(workload: Workload): Quota | undefined {
  const { quota, replicas, variant } = workload
  if (quota === undefined) return undefined
  const amounts = (count: number): Record<string, string> => ({ [resourceOf(workload)]: String(count) })
  return {
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { namespace, name: variant.name, uid: variant.name, resourceVersion: '1' },
    status: { hard: amounts(quota), used: amounts(replicas.length) },
  }
}

function variantOf({ workload, server, isMeasured }: Served, now: number): ServedVariant {
  const { variant, replicas, spec, decided, isRollingOut } = workload
  const { name, cost, minReplicas: min, maxReplicas: max, gpu, gpus } = variant
  const target = {
    ...{
      kind: 'Deployment',
      namespace,
      name,
      role: 'both' as const,
      template: {},
      revision: String(workload.revision),
    },
    ...{ specReplicas: spec, statusReplicas: replicas.length, current: spec, isRollingOut },
    pending: Math.max(0, spec - replicas.filter(({ readyAt }) => readyAt <= now).length),
    olderPods: replicas.filter(({ revision }) => revision !== workload.revision).length,
    accelerator: gpu,
    gpus,
    quotaUse: { [resourceOf(workload)]: 1000 },
  }
  return { ...SIMULATED, id: name, name, cost, min, max, decided, isMeasured, isShortOfGpus: false, target, server }
}
