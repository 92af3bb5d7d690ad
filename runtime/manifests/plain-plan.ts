import type { FunctionSet } from '../api/function-set.ts'
import { Quantity } from '../kube/quantity.ts'
import type { EnvVar } from '../openapi/types/core/v1.ts'
import type { SetDescription } from '../protocol/description.ts'
import { byteOrder } from '../util/collections.ts'
import { CHECKS, HEAP, refuse, SMALLEST_MEMORY_LIMIT_MIB, TAKEN_PORTS } from './check.ts'
import type { Choices, Resources } from './choices.ts'
import { ADDRESSABLE } from './eventing.ts'
import type { Placement } from './manifest.ts'
import {
  type Destination,
  type MonitoringFiles,
  type Plan,
  type Senders,
  type Sizing,
  shortName,
  type Variables,
} from './plan.ts'
import { ticksOf } from './triggers.ts'

/** What a command line says about an installation. */
export interface Request extends Placement {
  readonly set: FunctionSet
  readonly description: SetDescription
  readonly image: string
  readonly choices: Choices
  readonly monitoring: MonitoringFiles
  readonly secureMetrics: boolean
  readonly leaderLease: string
  readonly allowsAnyone: boolean
  readonly senders: readonly string[]
  /** The settings that every Pod is given. */
  readonly shared: Variables
  /** The settings that only the bridge reads. */
  readonly bridgeOnly: Variables
}

/** The plan of manifests that are printed whole. Throws if its choices do not fit together. */
export function plainPlan({ choices, monitoring, senders, shared, bridgeOnly, ...given }: Request): Plan {
  const { set, namespace, description } = given
  const { trigger, clusterDomain, webhookPort, serviceMonitor, monitoringLabels } = choices
  refuse(TAKEN_PORTS.includes(webhookPort) && `the webhook port cannot be ${webhookPort}, which the bridge uses`)
  refuse(choices.alerts && !monitoring.alerts && `${set.name} has no alerts`)
  refuse(choices.dashboard && !monitoring.dashboard && `${set.name} has no dashboard`)
  const [brokerName, brokerNamespace = namespace] = choices.broker.split('/').reverse()
  const plan: Plan = {
    ...{ ...given, trigger, clusterDomain, webhookPort, serviceMonitor, monitoringLabels },
    imagePullPolicy: unlessEmpty(choices.imagePullPolicy),
    mode: choices.mode === 'deployment' ? 'deployment' : 'knative',
    get ticks() {
      return ticksOf(description, trigger)
    },
    bridge: sizing(choices.bridgeReplicas, choices.bridgeResources, { ...shared, ...bridgeOnly }),
    functions: sizing(choices.functionsReplicas, choices.functionsResources, shared),
    scheduling: {
      imagePullSecrets: unlessEmpty(choices.imagePullSecrets),
      nodeSelector: unlessEmpty(choices.nodeSelector),
      tolerations: unlessEmpty(choices.tolerations),
      affinity: unlessEmpty(choices.affinity),
      priorityClassName: unlessEmpty(choices.priorityClassName),
    },
    broker: brokerName ? { namespace: brokerNamespace, name: brokerName } : undefined,
    deadLetterSink: destination(choices.deadLetterSink),
    eventSink: destination(choices.eventSink),
    metricsReaders: choices.metricsReaders
      .map((account) => account.split('/'))
      .map(([home, name]) => ({ kind: 'ServiceAccount', name, namespace: home })),
    monitoring: {
      alerts: choices.alerts ? monitoring.alerts : undefined,
      dashboard: choices.dashboard ? monitoring.dashboard : undefined,
    },
    hasCrds: !choices.skipCrds,
    senders: sendersOf(senders),
    shorten: shortName,
  }
  for (const check of CHECKS) refuse(check(plan))
  return plan
}

function unlessEmpty<T extends string | object>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined
}

function sizing(replicas: number, resources: Resources, settings: Variables): Sizing {
  const variables = Object.entries(settings)
    .sort(([a], [b]) => byteOrder(a, b))
    // Kubernetes would expand $(NAME) in a value, and reads $$ as $.
    .map(([name, value]): EnvVar => ({ name, value: value.replaceAll('$', '$$$$') }))
  return { replicas, resources, heap: heapFor(resources.limits?.memory), settings: variables }
}

/** Left alone, V8 takes about half of a container's limit. */
function heapFor(limit: string | number | undefined): number | undefined {
  if (limit === undefined) return undefined
  const mebibytes = Math.floor(Number(Quantity.parse(limit)?.value) / 2 ** 20)
  refuse(
    mebibytes < SMALLEST_MEMORY_LIMIT_MIB &&
      `a memory limit of ${limit} is too small: give at least ${SMALLEST_MEMORY_LIMIT_MIB}Mi`,
  )
  return Math.floor(((mebibytes - HEAP.reservedMib) * HEAP.percent) / 100)
}

function destination(given: string): Destination | undefined {
  if (!given) return undefined
  const [prefix = '', name = ''] = given.split(':')
  const type = ADDRESSABLE[prefix]
  return type ? { ref: { ...type, name } } : { uri: given }
}

function sendersOf(all: readonly string[]): Senders {
  return {
    all,
    namespaces: [...new Set(all.map((sender) => sender.replace(/^.*=|\/.*$/g, '')))],
    ofRoutes: (names) =>
      all.flatMap((sender) =>
        sender.includes('=')
          ? names.filter((name) => sender.startsWith(`${name}=`)).map(() => sender)
          : names.map((name) => `${name}=${sender}`),
      ),
  }
}
