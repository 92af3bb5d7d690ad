import type { FunctionSet } from '../api/function-set.ts'
import type { Affinity, EnvVar, LocalObjectReference, Toleration } from '../openapi/types/core/v1.ts'
import type { SetDescription } from '../protocol/description.ts'
import { COMPONENT_LABEL, INSTALLATION_LABEL, type InstallationNames, namesOf } from '../protocol/names.ts'
import { digest } from '../util/digest.ts'
import type { Resources } from './choices.ts'
import type { Manifest, Placement } from './manifest.ts'

export type Variables = Readonly<Record<string, string>>

/** Where Knative Eventing delivers. */
export interface Destination {
  readonly uri?: string
  readonly ref?: { readonly apiVersion: string; readonly kind: string; readonly name: string }
}

/** The bridge's Pods, or all the others. */
export interface Sizing {
  readonly replicas: number
  readonly resources: Resources
  /** What V8's old space may take, in MiB, if there is a memory limit. */
  readonly heap: number | undefined
  /** The settings that were given, as far as these Pods read them. */
  readonly settings: readonly EnvVar[]
}

/** Where every Pod may run, and how it gets its image. */
export interface Scheduling {
  readonly imagePullSecrets?: LocalObjectReference[] | undefined
  readonly nodeSelector?: Record<string, string> | undefined
  readonly tolerations?: Toleration[] | undefined
  readonly affinity?: Affinity | undefined
  readonly priorityClassName?: string | undefined
}

/** ServiceAccounts that may send events, as in `ALLOW_SENDERS`. */
export interface Senders {
  readonly all: readonly string[]
  readonly namespaces: readonly string[]
  /** Those that may call these routes, each as `ROUTE=NAMESPACE/NAME`. */
  ofRoutes(names: readonly string[]): readonly string[]
}

/** A schedule, as a PingSource or a CronJob takes it. */
export interface Ticks {
  readonly functionName: string
  readonly schedule: string
  readonly zone: string
  readonly startingDeadlineSeconds: number | undefined
}

/** The text of the files that a set's `monitoring` names. */
export interface MonitoringFiles {
  readonly alerts?: string | undefined
  readonly dashboard?: string | undefined
}

/**
 * Every choice that a set's manifests follow from.
 *
 * A chart is made by the same code, from a plan whose text, numbers and lists stand for what Helm will fill in. So copy
 * or join those, and do not look into them: what must be worked out from one is a field or a method here. Each field
 * that is read can double the cases in a chart, so do not spread a plan.
 */
export interface Plan extends Placement {
  readonly set: FunctionSet
  readonly description: SetDescription
  readonly image: string
  readonly imagePullPolicy: string | undefined
  readonly mode: 'knative' | 'deployment'
  /** What sends a schedule its ticks. */
  readonly trigger: 'bridge' | 'pingsource' | 'cronjob'
  /** Empty while the bridge sends them. */
  readonly ticks: readonly Ticks[]
  readonly clusterDomain: string
  readonly webhookPort: number
  readonly leaderLease: string
  readonly bridge: Sizing
  readonly functions: Sizing
  readonly scheduling: Scheduling
  /** Where the `onEvent` functions get their events. */
  readonly broker: { readonly namespace: string; readonly name: string } | undefined
  readonly deadLetterSink: Destination | undefined
  readonly eventSink: Destination | undefined
  readonly serviceMonitor: boolean
  readonly secureMetrics: boolean
  readonly metricsReaders: readonly object[]
  readonly monitoring: MonitoringFiles
  readonly monitoringLabels: Variables
  readonly hasCrds: boolean
  readonly allowsAnyone: boolean
  readonly senders: Senders
  /** `shortName`, for a name that may have a part which Helm fills in. */
  shorten(name: string): string
}

export type Component = 'bridge' | 'functions' | 'admission' | 'public' | 'sources' | 'ticker' | 'undeploy'

export const PORTS = { functions: 8080, health: 8081, events: 8082, metrics: 8443 } as const

/** A CronJob adds 11 characters to name its Jobs. */
export const LONGEST_NAME = 52

export function shortName(full: string): string {
  return full.length > LONGEST_NAME ? `${full.slice(0, LONGEST_NAME - 8)}${digest(full, 8)}` : full
}

export function sourcePorts({ set }: Plan): number[] {
  return [...new Set([...set.sources.values()].flatMap(({ port }) => port ?? []))]
}

export function namesIn({ installation, namespace }: Plan): InstallationNames {
  return namesOf(installation, namespace)
}

/** Argo CD overwrites `app.kubernetes.io/instance`, and an overlay may set the name, so nothing selects by those. */
export function selectorOf(plan: Plan, component?: Component): Record<string, string> {
  return {
    [INSTALLATION_LABEL]: plan.installation,
    ...(component ? { [COMPONENT_LABEL]: roleOf(plan, component) } : {}),
  }
}

export function labelsOf(plan: Plan, component?: Component): Record<string, string> {
  const { set, installation } = plan
  return {
    'app.kubernetes.io/name': set.name,
    'app.kubernetes.io/instance': installation,
    ...selectorOf(plan, component),
  }
}

/** Only a ServiceMonitor needs a certificate that all replicas share. */
export function metricsSecretOf({ serviceMonitor, secureMetrics, installation }: Plan): string | undefined {
  return serviceMonitor && secureMetrics ? `${installation}-metrics` : undefined
}

/**
 * Under 0.1.0 a Knative Service was named and labelled `admission`, and it keeps its Service and Pods until deleted.
 */
function roleOf(plan: Plan, component: Component): string {
  return component === 'admission' && plan.mode === 'knative' ? 'webhooks' : component
}

function nameOf(plan: Plan, component: Component): string {
  return `${plan.installation}-${roleOf(plan, component)}`
}

export function metadataOf(plan: Plan, component: Component): Manifest['metadata'] {
  return { name: nameOf(plan, component), namespace: plan.namespace, labels: labelsOf(plan, component) }
}

/** Knative routes by the full host name. */
export function addressOf(plan: Plan, component: Component): string {
  const isRouted = component === 'functions' && plan.mode === 'knative'
  return `http://${nameOf(plan, component)}.${plan.namespace}.svc${isRouted ? `.${plan.clusterDomain}` : ''}`
}
