import type { Kind } from '../../api/kind.ts'
import type { Metadata, ObjectRef } from '../../kube/objects.ts'
import type { ChildHint } from '../../protocol/run-event.ts'
import type { Run } from '../run/run.ts'

/** Bounds the burst of requests, and the waste in a run that ends before it applies anything. */
const MAX_READ_AHEAD = 8

export const childId = (kind: string, { namespace, name }: ObjectRef): string => `${kind} ${namespace ?? ''}/${name}`

/** By `childId`. `undefined` stands for a child that is absent or could not be read. */
export type ReadAhead = ReadonlyMap<string, Promise<Metadata | undefined>>

/**
 * Starts to read the children that the bridge knows of, so that applying them need not wait for one read after another.
 * It subscribes to nothing and cannot fail the run: whoever uses an answer must make sure that it still holds.
 */
export function readAhead(run: Run, owned: readonly Kind[], hints: readonly ChildHint[] = []): ReadAhead {
  const reads = new Map<string, Promise<Metadata | undefined>>()
  for (const hint of hints.slice(0, MAX_READ_AHEAD)) {
    const kind = owned.find(({ id }) => id === hint.kind)
    if (!kind) continue
    const read = run.kube.get(kind, hint).then(
      (child) => child?.metadata,
      () => undefined,
    )
    reads.set(childId(kind.id, hint), read)
  }
  return reads
}
