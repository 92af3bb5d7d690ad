import type { KeyedFunction } from '../../api/functions.ts'
import { kindsFor } from '../../api/kinds-used.ts'
import type { Arrival } from '../../protocol/run-event.ts'
import { mapConcurrently } from '../../util/collections.ts'
import { clusterContext } from '../run/context.ts'
import { parseObject } from '../run/parse-object.ts'
import { getStored } from '../run/reader.ts'
import type { Run } from '../run/run.ts'

const AT_ONCE = 8

/** Whether any of the objects that entered a key's lists is worth a run. Each costs one read, until one is. */
export async function isAnyRelevant(
  run: Run,
  declaration: KeyedFunction,
  arrivals: readonly Arrival[],
): Promise<boolean> {
  if (declaration.form === 'schedule' || !declaration.isRelevant) return true
  const c = clusterContext(run)
  let isFound = false
  await mapConcurrently(arrivals, AT_ONCE, async ({ kind: id, ...ref }) => {
    const kind = kindsFor(declaration, 'read').find((each) => each.id === id)
    isFound ||= !kind
    // If one that has gone was ever kept by a run, its deletion triggers the key.
    const stored = kind && !isFound && (await getStored(run, kind, ref))
    if (!stored) return
    const result = parseObject(kind, stored)
    if (result.problem !== undefined || (await declaration.isRelevant?.(result.object, c))) isFound = true
  })
  return isFound
}
