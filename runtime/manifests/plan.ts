import type { FunctionSet } from '../api/function-set.ts'
import type { SetDescription } from '../protocol/description.ts'
import { type InstallationNames, namesOf } from '../protocol/names.ts'
import { digest } from '../util/digest.ts'
import type { Manifest, Placement } from './manifest.ts'

export const MODES = ['knative', 'deployment'] as const
export const TRIGGERS = ['bridge', 'pingsource', 'cronjob'] as const

export type Variables = Readonly<Record<string, string>>

/** Where Knative Eventing delivers. */
export interface Destination {
  readonly uri?: string
  readonly ref?: { readonly apiVersion: string; readonly kind: string; readonly name: string }
}

/** Every choice that a set's manifests follow from. */
export interface Plan extends Placement {
  readonly set: FunctionSet
  readonly description: SetDescription
  readonly image: string
  readonly mode: (typeof MODES)[number]
  /** What sends a schedule its ticks. */
  readonly trigger: (typeof TRIGGERS)[number]
  /** Where the `onEvent` functions get their events. */
  readonly broker?:
    | { readonly namespace: string; readonly name: string; readonly deadLetterSink: Destination }
    | undefined
  readonly eventSink?: Destination | undefined
  readonly serviceMonitor: boolean
  readonly secureMetrics: boolean
  /** ServiceAccounts that may send the bridge events, as in `ALLOW_SENDERS`. `undefined` lets anyone. */
  readonly senders: readonly string[] | undefined
  /** The settings that every Pod is given. */
  readonly shared: Variables
  /** The settings that only the bridge reads. */
  readonly bridgeOnly: Variables
}

export type Component = 'bridge' | 'functions' | 'admission' | 'public' | 'sources' | 'ticker'

export const PORTS = { functions: 8080, health: 8081, events: 8082, metrics: 8443, webhook: 9443 } as const

/** A CronJob adds 11 characters to name its Jobs. */
const LONGEST_NAME = 52

export function shortName(full: string): string {
  return full.length > LONGEST_NAME ? `${full.slice(0, LONGEST_NAME - 8)}${digest(full, 8)}` : full
}

export function sourcePorts({ set }: Plan): number[] {
  return [...new Set([...set.sources.values()].flatMap(({ port }) => port ?? []))]
}

export function namesIn({ installation, namespace }: Plan): InstallationNames {
  return namesOf(installation, namespace)
}

export function labelsOf(plan: Plan, component?: Component): Record<string, string> {
  const { set, installation } = plan
  return {
    'app.kubernetes.io/name': set.name,
    'app.kubernetes.io/instance': installation,
    ...(component ? { 'app.kubernetes.io/component': roleOf(plan, component) } : {}),
  }
}

/** Only a ServiceMonitor needs a certificate that all replicas share. */
export function metricsSecretOf({ serviceMonitor, secureMetrics, installation }: Plan): string | undefined {
  return serviceMonitor && secureMetrics ? `${installation}-metrics` : undefined
}

/**
 * Under 0.1.0 a Knative Service was named and labelled `admission`, and it keeps its Service and Pods until deleted.
 */
function roleOf({ mode }: Plan, component: Component): string {
  return component === 'admission' && mode === 'knative' ? 'webhooks' : component
}

function nameOf(plan: Plan, component: Component): string {
  return `${plan.installation}-${roleOf(plan, component)}`
}

export function metadataOf(plan: Plan, component: Component): Manifest['metadata'] {
  return { name: nameOf(plan, component), namespace: plan.namespace, labels: labelsOf(plan, component) }
}

/** Knative routes by the full host name. */
export function addressOf(plan: Plan, component: Component): string {
  const isRouted = plan.mode === 'knative' && component === 'functions'
  return `http://${nameOf(plan, component)}.${plan.namespace}.svc${isRouted ? '.cluster.local' : ''}`
}
