import type { Manager } from '../bridge/leader/manager.ts'
import type { KubeClient } from '../kube/client.ts'
import { KindNotServedError } from '../kube/errors.ts'
import type { KubeObject } from '../kube/objects.ts'
import { keyFromId, keyText } from '../protocol/key.ts'

/** Throws with the reason unless the bridge has seen every change and has nothing left to run. */
export async function assertSettled(manager: Manager, kube: KubeClient): Promise<void> {
  assertIdle(manager)
  const runsBefore = manager.runs
  for (const { kind, id, index, isServed, scope } of [...manager.watches.values()].filter(
    (watch) => !watch.isPolled && (watch.hasListed || !watch.hasTried),
  )) {
    const stored = await kube.list<KubeObject>(kind, { ...scope, metadataOnly: true }).catch((error: unknown) => {
      if (error instanceof KindNotServedError) return undefined
      throw error
    })
    const isCurrent = ({ metadata }: KubeObject): boolean => index.get(metadata)?.version === metadata.resourceVersion
    if (stored ? !isServed || stored.length !== index.size || !stored.every(isCurrent) : isServed) {
      throw new Error(`the watch on ${id} is behind`)
    }
  }
  assertIdle(manager)
  if (manager.runs !== runsBefore) throw new Error('keys are still running')
}

function assertIdle(manager: Manager): void {
  const [problem] = manager.problems()
  if (problem) throw new Error(problem)
  for (const [name, controller] of manager.controllers) {
    const [key] = controller.busyKeys()
    if (key === undefined) continue
    const { state, lastError, failures } = controller.explain(key)
    const why = failures > 0 ? `keeps failing: ${lastError?.message}` : `is ${state}`
    throw new Error(`${`${name} ${keyText(keyFromId(key))}`.trim()} ${why}`)
  }
}
