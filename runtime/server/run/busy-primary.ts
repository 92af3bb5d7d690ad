import type { Kind } from '../../api/kind.ts'
import type { KubeClient } from '../../kube/client.ts'
import { isLostRace } from '../../kube/errors.ts'
import type { KubeObject } from '../../kube/objects.ts'
import type { Primary } from './primary.ts'

const MAX_TRIES = 5

export interface PartialWrite {
  write(object: KubeObject): Promise<KubeObject>
  /** Whether the part that the write depends on is the same in the latest version as in the one that the run read. */
  stillHolds(latest: KubeObject, read: KubeObject): boolean
  /** The version that the run read, with the written part as it is stored now. */
  merge(read: KubeObject, stored: KubeObject): KubeObject
}

/**
 * Writes a part of the reconciled object, even if another part was edited during the run. An object that is edited
 * more often than a run lasts would otherwise never get its status. The edit still runs the key again, and the run
 * keeps the version that it read, so any other write of its own still conflicts.
 */
export async function writeDespiteEdits(
  kube: KubeClient,
  kind: Kind,
  primary: Primary,
  { write, stillHolds, merge }: PartialWrite,
): Promise<KubeObject> {
  const read = primary.object
  for (let tries = 1, object = read; ; tries++) {
    try {
      const stored = await write(object)
      primary.advanceTo(object === read ? stored : merge(read, stored))
      return primary.object
    } catch (error) {
      const latest = isLostRace(error) && tries < MAX_TRIES ? await kube.get(kind, read.metadata) : undefined
      const { uid, deletionTimestamp } = read.metadata
      const isSameLife = latest?.metadata.uid === uid && latest.metadata.deletionTimestamp === deletionTimestamp
      if (!isSameLife || !stillHolds(latest, read)) throw error
      object = latest
    }
  }
}
