import type { KubeClient } from '../../kube/client.ts'
import { convertsAt, crdName, DEFINITION, inVersion, type StoredDefinition, versionOf } from '../../kube/definitions.ts'
import { hasStatus, isConflict } from '../../kube/errors.ts'
import type { KindRef } from '../../kube/kind-ref.ts'
import type { KubeObject, Metadata } from '../../kube/objects.ts'
import { exponentialDelay } from '../../util/backoff.ts'
import { type Clock, sleep } from '../../util/clock.ts'
import { mapConcurrently } from '../../util/collections.ts'
import { messageOf } from '../../util/errors.ts'
import type { Logger } from '../../util/logger.ts'

/*
 * A version can leave a CRD only when nothing depends on it: no object is stored in it, `status.storedVersions` does
 * not list it, and no entry of `managedFields` names it, which would fail every later apply.
 */

export interface MigrationOptions {
  readonly kube: KubeClient
  /** In a version that is served. */
  readonly kind: KindRef
  /** The bridge's own. Only the installation that converts the kind migrates it. */
  readonly hosts: readonly string[]
  readonly watchNamespace: string | undefined
  readonly isLeading: () => boolean
  readonly clock: Clock
  readonly log: Logger
  readonly signal: AbortSignal
}

/** A CRD must be unchanged for this long, so that every API server has its new stored version before a rewrite. */
const POLL_MS = 5000
const LONGEST_RETRY_MS = 300_000
const WRITES_AT_ONCE = 4

/** Brings a kind's objects up to its CRD, each time that the CRD changes. Resolves when `signal` aborts. */
export async function keepMigrated(options: MigrationOptions): Promise<void> {
  const { kind, hosts, isLeading, clock, signal } = options
  const [kube, log] = [options.kube.until(signal), options.log.child({ crd: crdName(kind) })]
  let [seen, done, failures] = ['', '', 0]
  for (; !signal.aborted; await sleep(clock, exponentialDelay(failures, POLL_MS, LONGEST_RETRY_MS), signal)) {
    try {
      const crd = await kube.get(DEFINITION, { name: crdName(kind) })
      const before = seen
      seen = `${crd?.metadata.uid} ${crd?.metadata.generation}`
      if (!crd || seen !== before || seen === done || !isLeading() || !convertsAt(crd, hosts)) continue
      await migrate({ ...options, kube, log }, crd)
      done = seen
      failures = 0
    } catch (error) {
      if (signal.aborted || isConflict(error)) continue
      failures++
      log.warn({ error: messageOf(error) }, 'could not migrate the stored objects')
    }
  }
}

async function migrate(options: MigrationOptions, { metadata, spec, status }: StoredDefinition): Promise<void> {
  const { kube, kind, watchNamespace, log } = options
  const storage = spec.versions.find((each) => each.storage)?.name
  const mayBeOld = status?.storedVersions?.some((name) => name !== storage) ?? false
  const served = spec.versions.filter((each) => each.served).map(({ name }) => name)
  const isRetired = ({ apiVersion = '' }): boolean => !served.includes(versionOf(apiVersion))
  // Through the status, a rewrite does not depend on what validators think of an old object.
  const hasStatusApart = spec.versions.some(
    (each) => each.name === versionOf(kind.apiVersion) && each.subresources?.status,
  )

  const relabel = async (ref: Pick<Metadata, 'namespace' | 'name'>): Promise<void> => {
    const { managedFields = [], resourceVersion } = (await kube.get<KubeObject>(kind, ref))?.metadata ?? {}
    if (!managedFields.some(isRetired)) return
    const entries = inVersion(kind, managedFields, isRetired)
    await kube.patch(kind, ref, { metadata: { resourceVersion, managedFields: entries } })
  }
  const { items } = await kube.collect(
    kind,
    { namespace: watchNamespace, metadataOnly: true },
    (object: KubeObject) => {
      const { namespace, name, managedFields } = object.metadata
      return { namespace, name, hasRetired: managedFields?.some(isRetired) }
    },
  )
  const due = items.filter(({ hasRetired }) => mayBeOld || hasRetired)
  const errors: unknown[] = []
  await mapConcurrently(due, WRITES_AT_ONCE, async (ref) => {
    try {
      if (ref.hasRetired) await relabel(ref)
      // The API server stores an unchanged object again if its encoding differs.
      if (mayBeOld) await kube.patch(kind, ref, {}, hasStatusApart ? 'status' : undefined)
    } catch (error) {
      if (!hasStatus(error, 404)) errors.push(error)
    }
  })
  if (errors.length > 0) throw new Error(`${errors.length} of ${due.length} were not rewritten`, { cause: errors[0] })
  if (mayBeOld && watchNamespace && kind.namespaced)
    log.warn(`migrated only ${watchNamespace}, so status.storedVersions is left as it is`)
  else if (mayBeOld) {
    const { resourceVersion } = metadata
    await kube.patch(
      DEFINITION,
      metadata,
      { metadata: { resourceVersion }, status: { storedVersions: [storage] } },
      'status',
    )
  }
  if (mayBeOld || due.length > 0) log.info({ storage, objects: due.length }, 'migrated the stored objects')
}
