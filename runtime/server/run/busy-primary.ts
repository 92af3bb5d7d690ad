import type { Kind } from '../../api/kind.ts'
import { isLostRace } from '../../kube/errors.ts'
import type { KubeObject } from '../../kube/objects.ts'
import type { Run } from './run.ts'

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
  run: Run,
  kind: Kind,
  read: KubeObject,
  { write, stillHolds, merge }: PartialWrite,
): Promise<KubeObject> {
  for (let tries = 1, object = read; ; tries++) {
    try {
      const stored = await write(object)
      run.primary = object === read ? stored : merge(read, stored)
      return run.primary
    } catch (error) {
      const latest = isLostRace(error) && tries < MAX_TRIES ? await run.kube.get(kind, read.metadata) : undefined
      const { uid, deletionTimestamp } = read.metadata
      const isSameLife = latest?.metadata.uid === uid && latest.metadata.deletionTimestamp === deletionTimestamp
      if (!isSameLife || !stillHolds(latest, read)) throw error
      object = latest
    }
  }
}
