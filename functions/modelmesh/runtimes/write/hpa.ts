import { HorizontalPodAutoscaler } from 'ebbtide/kinds'
import type { Runtime } from '../../api/index.ts'
import { assertAsRead } from '../../api/names.ts'
import { autoscalingOf, hpaOf } from '../plan/autoscaling.ts'
import { owningRuntime } from '../plan/owner.ts'
import type { RuntimesContext } from '../uses.ts'

/** Returns the HPA's minimum when the runtime's class is `hpa` and it is running. */
export async function writeHpa(
  c: RuntimesContext,
  runtime: Runtime,
  name: string,
  isRunning: boolean,
  warn: (reason: string, message: string) => Promise<void>,
): Promise<number | undefined> {
  const { class: given = 'none' } = autoscalingOf(runtime.metadata)
  if (!['hpa', 'external', 'none'].includes(given))
    await warn('UnknownAutoscaler', `the autoscaler class "${given}" is ignored`)
  const stored = await c.get(HorizontalPodAutoscaler, name)
  const isOurs = stored !== undefined && owningRuntime(stored) === runtime.metadata.name
  if (given !== 'hpa' || !isRunning) {
    if (isOurs) await c.delete(stored)
    return undefined
  }
  const wanted = hpaOf(runtime, name)
  const { minReplicas, maxReplicas = 1, metrics } = wanted.spec ?? {}
  if (stored && !isOurs) {
    await warn('NameTaken', `the HorizontalPodAutoscaler ${name} is not ModelMesh's, and is left alone`)
    return minReplicas
  }
  // Once it exists, its labels, annotations and `behavior` are the user's to change.
  const identity = stored ? { name } : wanted.metadata
  const options = { controller: runtime, adopt: 'always', stored } as const
  await c.createOrPatch(HorizontalPodAutoscaler, identity, options, (hpa, found) => {
    assertAsRead(stored, found)
    hpa.spec = hpa.spec ? { ...hpa.spec, minReplicas, maxReplicas, metrics } : wanted.spec
  })
  return minReplicas
}
