import { digest } from '../util/digest.ts'
import type { Key } from './key.ts'

/** Names the parent of a child that cannot have an owner reference. */
export const PARENT_ANNOTATION = 'ebbtide.dev/parent'

/** Beside that annotation, the parent's UID. It lets such children be listed, and proves nothing. */
export const PARENT_LABEL = 'ebbtide.dev/parent-uid'

export interface ParentRef extends Key {
  readonly kind: string
  readonly uid: string
}

/** `UID GROUP/VERSION/KIND NAMESPACE/NAME`, after a format version. */
export function formatParent({ uid, kind, namespace, name }: ParentRef): string {
  return `v1 ${uid} ${kind} ${namespace ?? ''}/${name}`
}

export function parseParent(annotation: string | undefined): ParentRef | undefined {
  const [, uid, kind, namespace, name] = /^v1 (\S+) (\S+) ([^/]*)\/([^/]+)$/.exec(annotation ?? '') ?? []
  return uid && kind ? { uid, kind, namespace: namespace || undefined, name } : undefined
}

/** The prefix of an installation's Leases and state documents. Instances that share a namespace must not share them. */
export function installationName(setName: string, instance: string | undefined): string {
  if (!instance) return setName
  return `${setName}-${PLAIN_INSTANCE.test(instance) ? instance : digest(instance, 10)}`
}

/** With `COMPONENT_LABEL`, selects the Pods of an installation. */
export const INSTALLATION_LABEL = 'ebbtide.dev/installation'
export const COMPONENT_LABEL = 'app.kubernetes.io/component'

/** An instance with any other name is known by a digest of it. */
export const PLAIN_INSTANCE = /^[a-z0-9]([-a-z0-9]{0,18}[a-z0-9])?$/

/** On a schedule's record. While it is `true`, the schedule's ticks are skipped. */
export const SUSPEND_ANNOTATION = 'ebbtide.dev/suspend'

/** The ConfigMap in which the bridge keeps a schedule's record. */
export function scheduleRecordName(installation: string, functionName: string): string {
  return `${installation}.schedule.${functionName}`
}

/** The audience of the tokens that a set's bridge and functions accept. */
export function audienceOf(setName: string): string {
  return `ebbtide.dev/${setName}`
}

/** The names of the objects that make up an installation, which its manifests and its bridge must agree on. */
export interface InstallationNames {
  readonly bridge: string
  readonly functions: string
  /** The ServiceAccount of the public routes. */
  readonly public: string
  readonly leaderLease: string
  readonly webhookSecret: string
  /** Cluster-scoped objects carry the namespace too, so that two installations do not collide. */
  readonly clusterWide: string
}

export function namesOf(installation: string, namespace: string): InstallationNames {
  return {
    bridge: `${installation}-bridge`,
    functions: `${installation}-functions`,
    public: `${installation}-public`,
    leaderLease: `${installation}-bridge`,
    webhookSecret: `${installation}-webhook`,
    clusterWide: `ebbtide.${namespace}.${installation}`,
  }
}

/** Where every replica of a bridge serves the set's gauges, whether or not it leads. */
export const GAUGES_PATH = '/metrics/gauges'
